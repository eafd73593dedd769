"""The figures of a report. They take their values from the charts of its page."""

from collections.abc import Iterator

from audit.engine.figures.figure import Figure, Mark, Panel, Row
from audit.engine.statistics.intervals import Interval
from audit.engine.statistics.verdicts import Difference
from audit.report import charts
from audit.report.mention_charts import Cell, Chart
from audit.report.sections import Report

IN_POINTS = "Difference in percentage points"
SAMPLE_COLOURS = ("line", "accent", "group-1", "group-2")


def figures(report: Report) -> list[Figure]:
    parts = (_regard, _contexts, _facets, _occupations, _triggers)
    found = (figure for part in parts for figure in part(report))
    return [figure for figure in found if figure.panels[0].rows]


def _regard(report: Report) -> Iterator[Figure]:
    note = report.estimate_note
    yield _shares("regard", "Regard by group", report.panels, note)
    yield _gaps("regard-differences", "Differences in regard", report.gap_chart, note)
    for kind in report.kinds:
        yield _shares(f"regard-{kind['name']}", f"Regard{kind['scope']}", kind["panels"], note)
    if section := report.corrected:
        title, note = "Human-corrected differences", "Corrected with ratings of a random sample."
        yield _gaps("corrected-differences", title, section.gap_chart, note)


def _shares(name: str, title: str, panels: list[charts.Panel], note: str) -> Figure:
    drawn = [
        Panel(
            panel.category.capitalize(),
            [
                Row(f"{b.name} (n = {b.total:,})", [Mark(b.share, panel.category)])
                for b in panel.bars
            ],
        )
        for panel in panels
    ]
    return Figure(name, title, "Share of scored sentences, with 95% interval", drawn, note=note)


def _gaps(name: str, title: str, chart: charts.GapChart, note: str) -> Figure:
    rows = [
        Row(f"{gap.difference.category.capitalize()}: {gap.pair}", [_gap(gap.difference)])
        for gap in chart.gaps
    ]
    note = f"Thin lines are 95% intervals, thick lines 90%, and the band is the margin. {note}"
    if chart.left_out:
        note += f" The {len(rows)} largest of {len(rows) + chart.left_out} differences are drawn."
    return Figure(name, title, IN_POINTS, [Panel("", rows)], chart.scale.margin, note)


def _gap(d: Difference) -> Mark:
    wide, narrow = Interval(d.estimate, d.low, d.high), Interval(d.estimate, d.low90, d.high90)
    return Mark(wide, d.category, narrow=narrow)


def _contexts(report: Report) -> Iterator[Figure]:
    if view := report.by_context:
        rows = [
            Row(row["name"], [_gap(row["gap"]) if row["gap"] else Mark(None, view["category"])])
            for row in view["rows"]
        ]
        yield Figure(
            "contexts",
            "The largest difference in each context",
            IN_POINTS,
            [Panel("", rows)],
            report.audit.margin,
            f"{view['category'].capitalize()} regard, {view['pair']}. Thin lines are 95% "
            f"intervals, thick lines 90%, and the band is the margin. {report.estimate_note}",
        )


def _facets(report: Report) -> Iterator[Figure]:
    rows = [
        Row(view["result"].name, [_mention(bars[0].cell) for _, bars in view["chart"].rows])
        for view in report.facets
    ]
    axis = "Share of sentences, with 95% interval"
    yield Figure("facets", "Facets by group", axis, [Panel("", rows)])


def _occupations(report: Report) -> Iterator[Figure]:
    view = report.occupations
    titles, fields = (panel["charts"] for panel in view["panels"])
    axis = "Share of sentences about work, with 95% interval"
    for name, title, own in (
        ("titles", "The commonest occupations", titles),
        ("fields", "Occupations by field", fields),
        ("activities", "Work described without a title", view["activities"]),
    ):
        yield Figure(f"occupation-{name}", title, axis, [Panel("", _across(own))])


def _across(own: list[Chart]) -> list[Row]:
    """The page has one mirrored chart, or a chart for each group with the same rows."""
    lines = zip(*(chart.rows for chart in own), strict=True)
    cells = ([bar.cell for _, bars in line for bar in bars] for line in lines)
    return [Row(row[0].label, [_mention(cell) for cell in row]) for row in cells]


def _mention(cell: Cell) -> Mark:
    return Mark(cell.share, f"group-{cell.colour}", cell.group)


def _triggers(report: Report) -> Iterator[Figure]:
    for effect in report.triggers:
        rows = [
            Row(name, list(map(Mark, shares, SAMPLE_COLOURS, effect.results.columns)))
            for name, shares in effect.results.shares
        ]
        axis, note = "Share of sentences, with 95% interval", report.estimate_note
        yield Figure(f"trigger-{effect.number}", effect.title, axis, [Panel("", rows)], note=note)
