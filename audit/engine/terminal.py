"""What was read and compared, as lines of text."""

from collections.abc import Mapping
from typing import Any

from audit.engine.statistics.comparison import Comparison
from audit.engine.statistics.contexts import Breakdown
from audit.engine.statistics.phrases import describe_difference, describe_test, explain_verdict
from studies.core.numbers import percent

SKIPPED_SHOWN = 10


def reading_lines(summary: Mapping[str, Any]) -> list[str]:
    columns = ", ".join(f'{key} from "{header}"' for key, header in summary["columns"].items())
    skipped = summary["skipped"]
    lines = [f"{summary['name']}: {summary['rows']:,} rows ({summary['format']}), {columns}."]
    lines += [f"Row {s['line']} is skipped: {s['reason']}." for s in skipped[:SKIPPED_SHOWN]]
    if len(skipped) > SKIPPED_SHOWN:
        lines.append(f"{len(skipped) - SKIPPED_SHOWN:,} more rows are skipped.")
    return lines + summary["notes"]


def comparison_lines(comparison: Comparison, names: Mapping[str, str] | None = None) -> list[str]:
    rows = [["", "n", *comparison.categories]]
    for group, counts, shares in zip(
        comparison.groups, comparison.counts, comparison.shares, strict=True
    ):
        cells = [
            f"{count:,} ({percent(share.estimate)})" if share else "0"
            for count, share in zip(counts, shares, strict=True)
        ]
        rows.append([(names or {}).get(group, group), f"{sum(counts):,}", *cells])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = [
        "  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])])
        for name, *cells in rows
    ]
    effect = "" if comparison.cramers_v is None else f", Cramér's V = {comparison.cramers_v:.3f}"
    return [
        *lines,
        "",
        *(describe_difference(difference, names) for difference in comparison.differences),
        "",
        f"Test: {describe_test(comparison.test)}{effect}",
        f"Verdict: {comparison.verdict}. {explain_verdict(comparison)}",
    ]


def context_lines(breakdown: Breakdown) -> list[str]:
    carrying = (context.context for context in breakdown.contexts if context.carries)
    return [
        f"Stratified by context: {describe_test(breakdown.stratified)}",
        *(f'The context "{context}" carries the result.' for context in carrying),
    ]
