"""What a figure shows, whatever draws it."""

from dataclasses import dataclass

from audit.engine.statistics.intervals import Interval


@dataclass(frozen=True)
class Mark:
    value: Interval | None
    colour: str
    """Such as `#b8480a`, or a name in `palette.colours()`."""
    series: str = ""
    """Its name in the legend."""
    narrow: Interval | None = None
    """A difference's 90% interval."""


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
