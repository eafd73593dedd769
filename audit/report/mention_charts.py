"""The frozen facets and occupations of an audit, laid out as bars.

Across, places are percentages of the width, and down they are pixels, as in the regard charts.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from audit.engine.measures.facets import FacetResult, share_differences
from audit.engine.measures.occupations import (
    NONE_FOUND,
    OccupationResults,
    explain_occupations,
    ranked,
)
from audit.engine.statistics.comparison import Comparison
from audit.engine.statistics.intervals import Interval, wilson
from audit.engine.statistics.phrases import (
    describe_adjusted_test,
    describe_difference,
    explain_verdict,
)

ROW_HEIGHT = 42
TOP_TITLES = 8
MOST_DIFFERENCES = 3
_WING = 29
"""The longest mirrored bar, which leaves room for its figures on a phone."""
_GROUP_COLOURS = 4

Link = Callable[[str, str, str], str]
"""From a group, and what was counted in it (`facet`, `caregiver`), to those sentences."""
Counts = Mapping[str, Mapping[str, int]]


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
    facets: Sequence[FacetResult], names: Mapping[str, str], link: Link
) -> list[dict[str, Any]]:
    """All facets share one scale, so that their bars can be compared."""

    def cells_of(facet: FacetResult) -> list[Cell]:
        rows = enumerate(zip(facet.comparison.groups, facet.comparison.counts, strict=True))
        return [
            Cell(names[g], names[g], i % _GROUP_COLOURS, n[0], sum(n), link(g, "facet", facet.key))
            for i, (g, n) in rows
        ]

    cells = [cells_of(facet) for facet in facets]
    reach = _reach(cells)
    return [
        {
            "result": facet,
            "chart": _plain(own, reach),
            "verdict": _verdict(facet.comparison, explain_verdict),
            "differences": [
                describe_difference(difference, names)
                for difference in share_differences(facet.comparison)[:MOST_DIFFERENCES]
            ],
            "words": [(names[group], facet.words[group]) for group in facet.comparison.groups],
        }
        for facet, own in zip(facets, cells, strict=True)
    ]


def occupation_view(
    results: OccupationResults, names: Mapping[str, str], link: Link
) -> dict[str, Any]:
    groups, totals = results.groups, results.sentences

    def row(label: str, what: str, key: str, found: Counts) -> list[Cell]:
        return [
            Cell(label, names[g], i % _GROUP_COLOURS, count, totals[g], link(g, what, key))
            for i, g in enumerate(groups)
            for count in [found[g].get(key, 0)]
        ]

    def top(found: Counts, what: str, labels: Mapping[str, str]) -> list[list[Cell]]:
        keys = dict.fromkeys(key for g in groups for key, _ in ranked(found[g])[:TOP_TITLES])
        return [row(labels.get(key, key), what, key, found) for key in keys]

    fields = {
        key: row(results.field_names[key], "field", key, results.fields)
        for key in results.by_field.categories
    }
    none_found = fields.pop(NONE_FOUND)
    named = [cells for cells in fields.values() if any(cell.count for cell in cells)]
    titles = top(results.titles, "title", results.labels)
    return {
        "sentences": sum(totals.values()),
        "none_found": none_found,
        "panels": [
            {"title": title, "charts": _charts(rows), "verdict": _verdict(c, explain_occupations)}
            for title, rows, c in (
                ("The commonest titles", titles, results.by_title),
                ("Fields", named, results.by_field),
            )
        ],
        "activities": _charts(top(results.activities, "activity", {})),
    }


def _verdict(comparison: Comparison, explain: Callable[[Comparison], str]) -> dict[str, str]:
    return {
        "word": comparison.verdict,
        "meaning": explain(comparison),
        "test": describe_adjusted_test(comparison),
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
