"""The axis that a figure's marks stand on."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import ceil, floor
from typing import Self

from audit.engine.statistics.intervals import Interval
from audit.engine.statistics.verdicts import Difference

_INSET = 5
"""The percentage of the width that stays free at each end of an axis of differences."""
_STEPS = (0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.25)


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
    value: float = 0


@dataclass(frozen=True)
class Axis:
    """Shares run from zero to `reach`. Differences run both ways, and have a margin around zero.

    Places are percentages of the width, so that a chart fills a phone without scaling its text.
    """

    reach: float
    margin: float | None = None

    @classmethod
    def fitting(cls, differences: Iterable[Difference | Interval], margin: float | None) -> Self:
        """The shortest round axis that holds these intervals, and the margin."""
        widest = max((max(-each.low, each.high) for each in differences), default=0)
        if margin is not None:
            return cls(ceil(10 * max(widest, 1.2 * margin) - 1e-9) / 10, margin)
        steps = 20 if widest > 0.1 else 100
        return cls(ceil(steps * widest - 1e-9) / steps or 1)

    def place(self, difference: float) -> str:
        part = difference / self.reach
        return f"{100 * part if self.margin is None else 50 + (50 - _INSET) * part:.2f}%"

    def whisker(self, estimate: float, low: float, high: float) -> Whisker:
        return Whisker(self.place(estimate), self.place(low), self.place(high))

    @property
    def band_start(self) -> str:
        return self.place(-(self.margin or 0))

    @property
    def band_width(self) -> str:
        return f"{2 * (50 - _INSET) * (self.margin or 0) / self.reach:.2f}%"

    @property
    def ticks(self) -> list[Tick]:
        if self.margin is not None:
            return [
                Tick(self.place(x), f"{100 * x:+.0f}".replace("-", "−") if x else "0", value=x)
                for x in (self.reach * half / 2 for half in range(-2, 3))
            ]
        step = next((step for step in _STEPS if self.reach < 4 * step), 0.5)
        values = [step * count for count in range(1, floor(self.reach / step + 1e-9) + 1)]
        return [Tick("0%", "0", "start")] + [
            Tick(self.place(x), f"{100 * x:g}%", "end" if x > 0.9 * self.reach else "middle", x)
            for x in values
        ]
