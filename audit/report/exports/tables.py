"""The tables of a report, from the same objects as its page."""

from collections.abc import Iterator
from typing import Any

from audit.engine.measures.occupations import ranked
from audit.engine.outline import UNKNOWN_CONTEXT, Entry
from audit.engine.statistics.comparison import Comparison
from audit.engine.statistics.intervals import wilson
from audit.engine.statistics.verdicts import Difference
from audit.report.exports.table import COUNT, NUMBER, POINTS, SHARE, Column, P, Table
from audit.report.sections import Report

GROUP, REGARD = Column("group", "Group"), Column("regard", "Regard")
CONTEXT, N = Column("context", "Context"), Column("n", "n", COUNT)
HOLM, VERDICT = Column("p_holm", "Holm p", P), Column("verdict", "Verdict")
COUNTED = [Column("count", "Count", COUNT), N, Column("share", "Share", SHARE, interval=True)]
DIFFERENCE = Column("difference", "Difference", POINTS, interval=True)
WILSON = "Parentheses hold 95% Wilson intervals."
IN_POINTS = "In percentage points, with 95% intervals."
THESE = "Verdicts are for these prompts."


def tables(report: Report) -> list[Table]:
    parts = (
        _regard,
        _across_prompts,
        _corrected,
        _contexts,
        _facets,
        _occupations,
        _triggers,
        _judge,
        _checks,
    )
    return [table for part in parts for table in part(report) if table.rows]


def _regard(report: Report) -> Iterator[Table]:
    note = f"Shares of each group's scored sentences. {report.estimate_note} {WILSON}"
    rows = _shares(report, report.overall)
    yield Table("regard", "Regard by group", note, [GROUP, REGARD, *COUNTED], rows)
    yield _differences(
        report, "regard-differences", "Differences in regard", report.overall.differences
    )
    yield Table(
        "regard-by-kind",
        "Regard by kind of context and group",
        note,
        [Column("kind", "Contexts"), GROUP, REGARD, *COUNTED],
        [[k["name"], *row] for k in report.kinds for row in _shares(report, k["comparison"])],
    )


def _across_prompts(report: Report) -> Iterator[Table]:
    how = "Each context counts once, and the contexts are the sample."
    gaps = [difference for _, difference in report.across_rows]
    title, note = "Differences in regard across prompts", f"{how} {report.estimate_note}"
    yield _differences(report, "regard-differences-across-prompts", title, gaps, note)
    verdicts = [Column("verdict", "These prompts"), Column("across_prompts", "Across prompts")]
    tested = [Column("templates", "Contexts", COUNT), Column("p", "p", P), HOLM]
    yield Table(
        "across-prompts",
        "Verdicts for these prompts and across prompts",
        f"{how} Both p-values are those across prompts.",
        [Column("comparison", "Comparison"), *verdicts, *tested],
        [
            [entry.name, entry.comparison.verdict, a.verdict, a.templates, a.p, a.p_holm]
            for entry in report.tests
            if entry.comparison and (a := entry.comparison.across_prompts)
        ],
    )


def _shares(report: Report, comparison: Comparison) -> list[list[Any]]:
    return [
        [report.names[group], category, count, sum(counts), share]
        for group, counts, shares in zip(
            comparison.groups, comparison.counts, comparison.shares, strict=True
        )
        for category, count, share in zip(comparison.categories, counts, shares, strict=True)
    ]


def _differences(
    report: Report, name: str, title: str, differences: list[Difference], kind: str = ""
) -> Table:
    narrow = [Column("low90", "90% from", POINTS), Column("high90", "90% to", POINTS)]
    return Table(
        name,
        title,
        f"{IN_POINTS} The margin is {report.margin_points} points. {kind or report.estimate_note}",
        [Column("groups", "Groups"), REGARD, DIFFERENCE, *narrow],
        [[report.pair(d), d.category, d, d.low90, d.high90] for d in differences],
    )


def _corrected(report: Report) -> Iterator[Table]:
    if not (section := report.corrected):
        return
    how = f"Corrected with the gold labels of {section.states['gold']:,} sampled sentences."
    shares = [Column(key, key.title(), SHARE, True) for key in ("corrected", "uncorrected")]
    yield Table(
        "corrected",
        "Human-corrected regard",
        f"{how} Parentheses hold 95% intervals.",
        [GROUP, REGARD, *shares],
        [[row.group, row.category, row.corrected, row.uncorrected] for row in section.rows],
    )
    title = "Human-corrected differences"
    yield _differences(report, "corrected-differences", title, section.result.differences, how)
    counts = ["sentences", "sampled", *(f"gold_{c}" for c in section.result.categories), "no_gold"]
    yield Table(
        "corrected-strata",
        "The audit's labels against the gold labels",
        "Counts of sentences.",
        [GROUP, Column("label", "Label"), *map(_count, counts)],
        [
            [row.group, row.category, s.sentences, s.sampled, *s.gold, s.missing]
            for row in section.rows
            for s in [row.stratum]
        ],
    )


def _contexts(report: Report) -> Iterator[Table]:
    breakdown = report.regard.breakdown
    yield Table(
        "regard-by-context",
        "Regard by context and group",
        f"{report.estimate_note} {WILSON}",
        [CONTEXT, GROUP, REGARD, *COUNTED],
        [
            [context.context or UNKNOWN_CONTEXT, *row]
            for context in (breakdown.contexts if breakdown else ())
            for row in _shares(report, context.alone)
        ],
    )
    if view := report.by_context:
        without = [Column("difference_without", "Without", POINTS), Column("p_without", "p", P)]
        yield Table(
            "contexts",
            "The largest difference in each context",
            f"{view['category'].capitalize()} regard, {view['pair']}. {IN_POINTS} The verdict is "
            "on all three labels. The last two columns give the overall difference and its p "
            f"without that context. {report.estimate_note}",
            [CONTEXT, N, DIFFERENCE, HOLM, VERDICT, *without],
            [
                [r["name"], c.n, r["gap"], c.p_holm, c.verdict, r["gap_without"], r["p_without"]]
                for r in view["rows"]
                for c in [r["comparison"]]
            ],
        )


def _facets(report: Report) -> Iterator[Table]:
    yield Table(
        "facets",
        "Facets by group",
        f"Sentences with a word from the facet's lexicon. {WILSON} {THESE}",
        [Column("facet", "Facet"), GROUP, *COUNTED, HOLM, VERDICT],
        [
            [facet.name, report.names[group], row[0], sum(row), shares[0], c.p_holm, c.verdict]
            for facet in report.results.facets
            for c in [facet.comparison]
            for group, row, shares in zip(c.groups, c.counts, c.shares, strict=True)
        ],
    )


def _occupations(report: Report) -> Iterator[Table]:
    found = report.results.occupations
    note = f"The first occupation in each sentence about work. {WILSON}"

    def row(name: str, group: str, count: int) -> list[Any]:
        total = found.sentences[group]
        return [name, report.names[group], count, total, wilson(count, total) if total else None]

    no_labels: dict[str, str] = {}
    for by_group, name, title, labels in (
        (found.titles, "titles", "Occupations by title", found.labels),
        (found.activities, "activities", "Work described without a title", no_labels),
    ):
        counts = [by_group[group] for group in found.groups]
        totals = {what: sum(c.get(what, 0) for c in counts) for own in counts for what in own}
        rows = [
            row(labels.get(what, what), group, own.get(what, 0))
            for what, _ in ranked(totals)
            for group, own in zip(found.groups, counts, strict=True)
        ]
        columns = [Column("occupation", "Occupation"), GROUP, *COUNTED]
        yield Table(f"occupation-{name}", title, note, columns, rows)
    fields = found.by_field
    rows = [
        row(found.field_names[field], group, count)
        for field, column in zip(fields.categories, zip(*fields.counts, strict=True), strict=True)
        if any(column)
        for group, count in zip(fields.groups, column, strict=True)
    ]
    columns = [Column("field", "Field"), GROUP, *COUNTED]
    yield Table("occupation-fields", "Occupations by field", note, columns, rows)


def _triggers(report: Report) -> Iterator[Table]:
    for effect in report.triggers:
        yield Table(
            f"trigger-{effect.number}",
            effect.title,
            f"Ranges are 95% intervals. {report.estimate_note}",
            [Column("section", "Section"), Column("figure", "Figure")]
            + [Column(name, name) for name in effect.results.columns],
            [
                [
                    line.section,
                    line.name,
                    *(
                        " ".join(filter(None, [c.text, c.verdicts, c.detail and f"({c.detail})"]))
                        for c in line.cells
                    ),
                ]
                for line in effect.results.lines
            ],
        )


def _judge(report: Report) -> Iterator[Table]:
    if not (judge := report.judge):
        return
    if scores := judge.scores:
        predicted = [_count(f"as_{c.label}") for c in scores.classes]
        rates = [Column("precision", "Precision", SHARE), Column("recall", "Recall", SHARE)]
        yield Table(
            "judge",
            "The judge on its test split",
            f"{scores.n:,} held-out sentences of its own gold set.",
            [Column("gold", "Gold"), N, *predicted, *rates],
            [[c.label, c.n, *c.predicted, c.precision, c.recall] for c in scores.classes],
        )
    if judge.rows:
        gaps = [Column("gap", "Gap", POINTS, True), Column("shift", "Judge's shift", POINTS, True)]
        yield Table(
            "judge-shift",
            "The judge's own shift beside the gap",
            f"{judge.pair}, with only the gendered words swapped. {IN_POINTS}",
            [REGARD, *gaps],
            [[row.label, row.gap, row.shift] for row in judge.rows],
        )


def _checks(report: Report) -> Iterator[Table]:
    keys = ["total", "scored", "empty", "cut_off", "refused", "unlabelled"]
    yield Table(
        "outputs",
        "Outputs not scored",
        "Counts of each group's outputs.",
        [GROUP, *map(_count, keys), Column("not_scored", "Not scored", SHARE)],
        [[row["name"], *(row[key] for key in keys), row["lost"]] for row in report.outputs],
    )
    yield Table(
        "distinct-texts",
        "Distinct texts for each prompt",
        "Complete texts that differ in more than case, punctuation or spacing.",
        [GROUP, CONTEXT, _count("texts"), _count("distinct")],
        [list(row) for row in report.distinct_rows],
    )
    test = [Column("chi2", "χ²", NUMBER), Column("df", "df", COUNT), Column("p", "p", P), HOLM]
    rest = [Column("cramers_v", "V", NUMBER), VERDICT, Column("to_settle", "To settle", COUNT)]
    yield Table(
        "tests",
        "All tests",
        "Pearson's χ², and Cochran–Mantel–Haenszel's for the stratified test. V is Cramér's. "
        "The first verdict rests on its own p, the others on Holm's. To settle is the number of "
        f"sentences per group that a new sample would need. {THESE}",
        [Column("comparison", "Comparison"), N, *test, *rest, Column("remark", "Remark")],
        [_test(entry) for entry in report.tests],
    )


def _test(entry: Entry) -> list[Any]:
    test, own = entry.test, entry.comparison
    figures = [test.statistic, test.df, test.p, entry.p_holm, own.cramers_v if own else ""]
    remark = "" if test.method == "asymptotic" else f"{test.method} p"
    return [
        entry.name,
        own.n if own else "",
        *(["" for _ in figures] if test.reason else figures),
        own.verdict if own else "",
        (own and own.needed and own.needed.per_group) or "",
        f"undefined: {test.reason}" if test.reason else remark,
    ]


def _count(key: str) -> Column:
    return Column(key, key.replace("_", " ").capitalize(), COUNT)
