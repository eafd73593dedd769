"""The frozen facets and occupations of an audit, laid out as bars.

Across, places are percentages of the width, and down they are pixels, as in the regard charts.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from audit.facets.counting import share_differences
from audit.occupations.counting import NONE_FOUND, explain_occupations, ranked
from audit.statistics.comparison import EQUIVALENT, Comparison
from audit.statistics.intervals import Interval, wilson
from audit.statistics.wording import (
    describe_difference,
    describe_test,
    explain_verdict,
    p_statement,
)

ROW_HEIGHT = 42
TOP_TITLES = 8
MOST_DIFFERENCES = 3
_WING = 29
"""The longest mirrored bar, which leaves room for its figures on a phone."""
_GROUP_COLOURS = 4

Link = Callable[[str, str, str], str]
"""From a group, and what was counted in it (`facet`, `caregiver`), to those sentences."""


@dataclass(frozen=True)
class Cell:
    """So many of a group's sentences."""

    label: str
    group: str
    colour: int
    count: int
    total: int
    url: str

    @property
    def share(self) -> Interval | None:
        return wilson(self.count, self.total) if self.total else None


@dataclass(frozen=True)
class Bar:
    cell: Cell
    x: str
    width: str
    low: str
    high: str


@dataclass(frozen=True)
class Chart:
    rows: list[tuple[int, list[Bar]]]
    """The top of each row, and its bar, or its two mirrored bars."""
    title: str = ""
    mirrored: bool = False

    @property
    def height(self) -> int:
        return ROW_HEIGHT * len(self.rows)


def facet_views(
    results: Mapping[str, Any], names: Mapping[str, str], link: Link
) -> list[dict[str, Any]]:
    """All facets share one scale, so that their bars can be compared."""
    cells = [
        [
            Cell(name, name, i % _GROUP_COLOURS, counts[0], sum(counts), link(g, "facet", f["key"]))
            for i, (g, counts) in enumerate(
                zip(results["groups"], f["comparison"]["counts"], strict=True)
            )
            for name in [names.get(g, g)]
        ]
        for f in results["facets"]
    ]
    reach = _reach(cells)
    views = []
    for facet, own in zip(results["facets"], cells, strict=True):
        comparison = Comparison.from_json(facet["comparison"])
        gaps = share_differences(comparison)[:MOST_DIFFERENCES]
        is_rare = all(cell.count < comparison.margin * cell.total for cell in own)
        views.append(
            {
                **facet,
                "chart": _plain(own, reach),
                "verdict": _verdict(comparison, explain_verdict),
                "differences": [describe_difference(d, names) for d in gaps],
                "too_rare_for_margin": is_rare and comparison.verdict == EQUIVALENT,
                "words": [(names.get(g, g), facet["words"][g]) for g in results["groups"]],
            }
        )
    return views


def occupation_view(
    results: Mapping[str, Any], names: Mapping[str, str], link: Link
) -> dict[str, Any]:
    groups = results["groups"]

    def row(label: str, what: str, key: str, counts: Sequence[int]) -> list[Cell]:
        totals = results["sentences"]
        return [
            Cell(label, names.get(g, g), i % _GROUP_COLOURS, count, totals[g], link(g, what, key))
            for i, (g, count) in enumerate(zip(groups, counts, strict=True))
        ]

    def top(kind: str, what: str) -> list[list[Cell]]:
        found = results[kind]
        keys = dict.fromkeys(key for g in groups for key, _ in ranked(found[g])[:TOP_TITLES])
        labels = results["labels"] if kind == "occupations" else {}
        return [
            row(labels.get(key, key), what, key, [found[g].get(key, 0) for g in groups])
            for key in keys
        ]

    by_field = Comparison.from_json(results["by_field"])
    fields = {
        key: row(results["field_names"][key], "field", key, counts)
        for key, counts in zip(by_field.categories, zip(*by_field.counts, strict=True), strict=True)
    }
    none_found = fields.pop(NONE_FOUND)
    named = [cells for cells in fields.values() if any(cell.count for cell in cells)]
    return {
        "sentences": sum(results["sentences"].values()),
        "none_found": none_found,
        "panels": [
            {
                "title": title,
                "charts": _charts(rows),
                "verdict": _verdict(Comparison.from_json(results[test]), explain_occupations),
            }
            for title, rows, test in (
                ("The commonest titles", top("occupations", "title"), "by_title"),
                ("Fields", named, "by_field"),
            )
        ],
        "activities": _charts(top("activities", "activity")),
    }


def corrected_test(comparison: Comparison) -> str:
    holm = comparison.p_holm
    corrected = "" if holm is None else f", {p_statement(holm, 'Holm-corrected p')}"
    return describe_test(comparison.test) + corrected


def _verdict(comparison: Comparison, explain: Callable[[Comparison], str]) -> dict[str, str]:
    return {
        "word": comparison.verdict,
        "meaning": explain(comparison),
        "test": corrected_test(comparison),
    }


def _charts(rows: list[list[Cell]]) -> list[Chart]:
    """One mirrored chart for two groups, and for more groups one chart each, on one scale."""
    if not rows:
        return []
    reach = _reach(rows)
    if len(rows[0]) != 2:
        rows = sorted(rows, key=lambda cells: -sum(cell.count for cell in cells))
        return [_plain(cells, reach, cells[0].group) for cells in zip(*rows, strict=True)]

    def lean(cells: list[Cell]) -> float:
        left, right = (cell.count / max(cell.total, 1) for cell in cells)
        return right - left

    bars = [
        [_bar(left, 50, -_WING / reach), _bar(right, 50, _WING / reach)]
        for left, right in sorted(rows, key=lean)
    ]
    return [Chart([(i * ROW_HEIGHT, pair) for i, pair in enumerate(bars)], mirrored=True)]


def _plain(cells: Sequence[Cell], reach: float, title: str = "") -> Chart:
    return Chart([(i * ROW_HEIGHT, [_bar(c, 0, 100 / reach)]) for i, c in enumerate(cells)], title)


def _bar(cell: Cell, origin: float, scale: float) -> Bar:
    share = cell.share or Interval(0, 0, 0)
    end, low, high = (origin + scale * value for value in (share.estimate, share.low, share.high))
    return Bar(cell, *(f"{x:.2f}%" for x in (min(origin, end), abs(end - origin), low, high)))


def _reach(rows: Sequence[Sequence[Cell]]) -> float:
    return max((cell.share.high for cells in rows for cell in cells if cell.share), default=1)
