"""The chart layouts of release 0.1.0, for programs that import them. Nothing here uses them."""

from collections.abc import Callable, Mapping
from dataclasses import astuple, dataclass

from audit.engine.figures.axis import Axis, Tick, Whisker
from audit.engine.figures.comparisons import pair, shown_differences
from audit.engine.statistics.comparison import Comparison
from audit.engine.statistics.intervals import Interval, wilson
from audit.engine.statistics.verdicts import Difference

ROW_HEIGHT, AXIS_HEIGHT, MENTION_HEIGHT = 48, 24, 42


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
class Gap:
    difference: Difference
    pair: str
    wide: Whisker
    narrow: Whisker
    top: int


@dataclass(frozen=True)
class GapChart:
    gaps: list[Gap]
    scale: Axis
    left_out: int

    @property
    def axis(self) -> int:
        return ROW_HEIGHT * len(self.gaps)

    @property
    def height(self) -> int:
        return self.axis + AXIS_HEIGHT


@dataclass(frozen=True)
class Cell:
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
class MentionBar:
    cell: Cell
    x: str
    width: str
    low: str
    high: str


@dataclass(frozen=True)
class Chart:
    rows: list[tuple[int, list[MentionBar]]]
    title: str = ""
    mirrored: bool = False

    @property
    def height(self) -> int:
        return MENTION_HEIGHT * len(self.rows)


def share_panels(
    comparison: Comparison, names: Mapping[str, str], url: Callable[[str, str], str], reach: float
) -> list[Panel]:
    half, end = Tick("50%", f"{reach / 2:.0%}"), Tick("100%", f"{reach:.0%}", "end")
    panels = [Panel(c, [], [Tick("0%", "0", "start"), half, end]) for c in comparison.categories]
    for row, (group, counts) in enumerate(zip(comparison.groups, comparison.counts, strict=True)):
        for panel, n, share in zip(panels, counts, comparison.shares[row], strict=True):
            at = Axis(reach).whisker(*astuple(share)) if share else None
            link = url(group, panel.category)
            panel.bars.append(Bar(names[group], n, sum(counts), share, at, row * ROW_HEIGHT, link))
    return panels


def gap_chart(comparison: Comparison, names: Mapping[str, str]) -> GapChart:
    shown, gaps = shown_differences(comparison), []
    scale = Axis.fitting(shown, comparison.margin)
    for row, d in enumerate(shown):
        wide = scale.whisker(d.estimate, d.low, d.high)
        narrow = scale.whisker(d.estimate, d.low90, d.high90)
        gaps.append(Gap(d, pair(d, names), wide, narrow, row * ROW_HEIGHT))
    return GapChart(gaps, scale, len(comparison.differences) - len(shown))
