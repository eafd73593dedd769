"""The figures that a report offers as files: those of its page, named and with their notes."""

from collections.abc import Iterator
from dataclasses import replace

from audit.engine.figures.figure import Figure, Mark, Panel, Row
from audit.engine.figures.mentions import facet_figure, occupation_figures
from audit.engine.figures.palette import ACCENT, GRID, GROUPS
from audit.report.sections import Report

SAMPLE_COLOURS = (GRID, ACCENT, *GROUPS[1:3])


def figures(report: Report) -> list[Figure]:
    found = [
        *_regard(report),
        facet_figure(report.results.facets, report.names),
        *occupation_figures(report.results.occupations, report.names),
        *_triggers(report),
    ]
    return [figure for figure in found if figure.rows]


def _regard(report: Report) -> Iterator[Figure]:
    def named(chart: Figure, name: str, title: str, note: str = report.estimate_note) -> Figure:
        return replace(chart, name=name, title=title, note=f"{chart.note} {note}".strip())

    yield named(report.share_chart, "regard", "Regard by group")
    yield named(report.gap_chart, "regard-differences", "Differences in regard")
    for kind in report.kinds:
        yield named(kind["chart"], f"regard-{kind['name']}", f"Regard{kind['scope']}")
    if section := report.corrected:
        title, note = "Human-corrected differences", "Corrected with ratings of a random sample."
        yield named(section.gap_chart, "corrected-differences", title, note)
    if view := report.by_context:
        chart, which = view["chart"], f"{view['category'].capitalize()} regard, {view['pair']}."
        yield replace(chart, note=f"{which} {chart.note} {report.estimate_note}")


def _triggers(report: Report) -> Iterator[Figure]:
    for effect in report.triggers:
        rows = [
            Row(name, list(map(Mark, shares, SAMPLE_COLOURS, effect.results.columns)))
            for name, shares in effect.results.shares
        ]
        axis, note = "Share of sentences, with 95% interval", report.estimate_note
        yield Figure(f"trigger-{effect.number}", effect.title, axis, [Panel("", rows)], note=note)
