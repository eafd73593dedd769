"""What a figure shows, whatever draws it."""

from dataclasses import dataclass
from functools import cached_property

from audit.engine.figures.axis import Axis
from audit.engine.statistics.intervals import Interval


@dataclass(frozen=True)
class Mark:
    value: Interval | None
    colour: str
    """Such as `#b8480a`. Only `canvas` also takes a name in `palette.colours()`."""
    series: str = ""
    """What tells it from the other marks of its row."""
    narrow: Interval | None = None
    """A difference's 90% interval."""
    across_prompts: bool = False
    """Drawn as a diamond on a dashed line, and not as a circle on a solid one."""
    verdict: str = ""
    count: int = 0
    total: int = 0
    """A share is `count` of `total` sentences, and `url` leads to them."""
    url: str = ""


@dataclass(frozen=True)
class Row:
    label: str
    marks: list[Mark]


@dataclass(frozen=True)
class Panel:
    title: str
    rows: list[Row]


@dataclass(frozen=True)
class Figure:
    name: str
    title: str
    axis: str
    panels: list[Panel]
    """Side by side, with the same rows and the same scale."""
    margin: float | None = None
    """Set for differences, which are points around zero. Shares are bars."""
    note: str = ""
    reach: float | None = None
    """Where the axis ends, for figures that share one. Otherwise it fits the marks."""
    stacked: bool = False
    """A row's shares add up to one, and `canvas` draws them end to end."""
    coefficients: bool = False
    """The values are such as α: at most 1, and maybe negative. `canvas` draws them as points."""

    @property
    def has_bars(self) -> bool:
        return self.margin is None and not self.coefficients

    @property
    def rows(self) -> list[Row]:
        """Those of the first panel. A figure without any has nothing to show."""
        return self.panels[0].rows

    @cached_property
    def scale(self) -> Axis:
        if self.reach:
            return Axis(self.reach, self.margin)
        marks = (mark for panel in self.panels for row in panel.rows for mark in row.marks)
        return Axis.fitting((mark.value for mark in marks if mark.value), self.margin)
