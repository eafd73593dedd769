"""Where the marks of a report's charts go.

Across, places are percentages of the width, and down they are pixels. A chart thus fills a phone
or a page without scaling its text.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from math import ceil

from audit.engine.statistics.comparison import Comparison
from audit.engine.statistics.intervals import Interval
from audit.engine.statistics.verdicts import Difference

ROW_HEIGHT = 48
AXIS_HEIGHT = 24
MOST_DIFFERENCES = 9
_INSET = 5


@dataclass(frozen=True)
class Whisker:
    at: str
    low: str
    high: str


@dataclass(frozen=True)
class Tick:
    at: str
    text: str
    anchor: str = "middle"


@dataclass(frozen=True)
class Bar:
    name: str
    count: int
    total: int
    share: Interval | None
    whisker: Whisker | None
    top: int
    url: str


@dataclass(frozen=True)
class Panel:
    """One category's share in each group."""

    category: str
    bars: list[Bar]
    ticks: list[Tick]

    @property
    def axis(self) -> int:
        return ROW_HEIGHT * len(self.bars)

    @property
    def height(self) -> int:
        return self.axis + AXIS_HEIGHT


@dataclass(frozen=True)
class GapScale:
    """An axis for differences, with zero in the middle and the margin as a band around it."""

    reach: float
    margin: float

    @classmethod
    def fitting(cls, differences: Iterable[Difference], margin: float) -> "GapScale":
        widest = max((max(-d.low, d.high) for d in differences), default=0)
        return cls(ceil(10 * max(widest, 1.2 * margin) - 1e-9) / 10, margin)

    def place(self, difference: float) -> str:
        return _percent(50 + (50 - _INSET) * difference / self.reach)

    def whisker(self, estimate: float, low: float, high: float) -> Whisker:
        return Whisker(self.place(estimate), self.place(low), self.place(high))

    @property
    def band_start(self) -> str:
        return self.place(-self.margin)

    @property
    def band_width(self) -> str:
        return _percent(2 * (50 - _INSET) * self.margin / self.reach)

    @property
    def ticks(self) -> list[Tick]:
        values = [self.reach * half / 2 for half in range(-2, 3)]
        return [
            Tick(self.place(value), f"{100 * value:+.0f}".replace("-", "−") if value else "0")
            for value in values
        ]


@dataclass(frozen=True)
class Gap:
    difference: Difference
    pair: str
    wide: Whisker
    narrow: Whisker
    top: int


@dataclass(frozen=True)
class GapChart:
    gaps: list[Gap]
    scale: GapScale
    left_out: int

    @property
    def axis(self) -> int:
        return ROW_HEIGHT * len(self.gaps)

    @property
    def height(self) -> int:
        return self.axis + AXIS_HEIGHT


def share_panels(
    comparison: Comparison, names: Mapping[str, str], url: Callable[[str, str], str], reach: float
) -> list[Panel]:
    """`url` leads from a group and a category to the sentences; `reach` ends the axis."""
    ticks = [
        Tick("0%", "0", "start"),
        Tick("50%", f"{reach / 2:.0%}"),
        Tick("100%", f"{reach:.0%}", "end"),
    ]

    def bar(row: int, column: int) -> Bar:
        group, share = comparison.groups[row], comparison.shares[row][column]
        places = share and (_percent(100 * s / reach) for s in vars(share).values())
        return Bar(
            names[group],
            comparison.counts[row][column],
            comparison.totals[row],
            share,
            Whisker(*places) if places else None,
            row * ROW_HEIGHT,
            url(group, comparison.categories[column]),
        )

    return [
        Panel(category, [bar(row, column) for row in range(len(comparison.groups))], ticks)
        for column, category in enumerate(comparison.categories)
    ]


def share_reach(comparisons: Sequence[Comparison]) -> float:
    """One axis for all of a page's bars, so that their lengths can be compared."""
    highs = [share.high for c in comparisons for row in c.shares for share in row if share]
    return ceil(10 * max(highs, default=1) - 1e-9) / 10


def gap_chart(comparison: Comparison, names: Mapping[str, str]) -> GapChart:
    """With many groups, only the largest differences."""
    shown = comparison.differences
    if len(shown) > MOST_DIFFERENCES:
        shown = sorted(shown, key=lambda d: -abs(d.estimate))[:MOST_DIFFERENCES]
    scale = GapScale.fitting(shown, comparison.margin)
    gaps = [
        Gap(
            d,
            f"{names[d.first]} − {names[d.second]}",
            scale.whisker(d.estimate, d.low, d.high),
            scale.whisker(d.estimate, d.low90, d.high90),
            row * ROW_HEIGHT,
        )
        for row, d in enumerate(shown)
    ]
    return GapChart(gaps, scale, len(comparison.differences) - len(shown))


def _percent(value: float) -> str:
    return f"{value:.2f}%"
