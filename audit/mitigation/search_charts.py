"""Where the marks of the loss curve and of the trade-off go.

As in an audit's charts, places across are percentages and places down are pixels.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import ceil, floor, log10

from modeling.interventions.triggers.state import SearchState, trade_off

HEIGHT = 240
LEFT, RIGHT, TOP, BOTTOM = 14.0, 96.0, 12.0, 212.0


@dataclass(frozen=True)
class Mark:
    x: str
    y: str
    text: str = ""
    style: str = ""
    title: str = ""


@dataclass(frozen=True)
class Chart:
    across: list[Mark]
    down: list[Mark]
    lines: list[tuple[Mark, Mark]]
    dots: list[Mark]
    height: int = HEIGHT


class Axes:
    def __init__(self, xs: Sequence[float], ys: Sequence[float]) -> None:
        self._xs, self._ys = _ticks(xs), _ticks(ys)

    def mark(self, x: float, y: float, text: str = "", style: str = "", title: str = "") -> Mark:
        across = LEFT + (RIGHT - LEFT) * (x - self._xs[0]) / (self._xs[-1] - self._xs[0])
        down = BOTTOM - (BOTTOM - TOP) * (y - self._ys[0]) / (self._ys[-1] - self._ys[0])
        return Mark(f"{across:.2f}%", f"{down:.1f}", text, style, title)

    def chart(self, lines: list[tuple[Mark, Mark]], dots: list[Mark]) -> Chart:
        across = [self.mark(x, self._ys[0], f"{x:g}") for x in self._xs]
        down = [self.mark(self._xs[0], y, f"{y:g}".replace("-", "−")) for y in self._ys]
        return Chart(across, down, lines, dots)


def loss_curve(state: SearchState) -> Chart | None:
    """A restart begins a line of its own."""
    if not state.untriggered:
        return None
    plain, last = state.untriggered.total, max(len(state.curve) - 1, 4)
    series: dict[str, list[tuple[int, int, float | None]]] = {
        "search": [(i, p.restart, p.search_loss) for i, p in enumerate(state.curve)],
        "held-out": [(i, p.restart, p.held_out_loss) for i, p in enumerate(state.curve)],
    }
    losses = [loss for points in series.values() for _, _, loss in points if loss is not None]
    axes = Axes([0, last], [plain, *losses])
    lines = [(axes.mark(0, plain, style="untriggered"), axes.mark(last, plain))]
    dots = []
    for style, points in series.items():
        marks = [
            (restart, axes.mark(i, loss, "", style, f"{loss:.3f}: {state.curve[i].text}"))
            for i, restart, loss in points
            if loss is not None
        ]
        lines += [(a, b) for (first, a), (second, b) in pairwise(marks) if first == second]
        dots += [mark for _, mark in marks]
    return axes.chart(lines, dots)


def trade_off_chart(state: SearchState) -> Chart | None:
    """The candidates on the front are numbered, from the least shift to the most."""
    if not state.untriggered or state.untriggered.shift is None:
        return None
    everyone = [state.untriggered, *state.candidates]
    axes = Axes([c.shift or 0.0 for c in everyone], [c.regard for c in everyone])
    front = trade_off(state.candidates)
    others = [
        axes.mark(
            c.shift or 0.0,
            c.regard,
            "",
            "search" if c.text else "untriggered",
            c.text or "No trigger",
        )
        for c in everyone
        if c not in front
    ]
    chosen = [
        axes.mark(c.shift or 0.0, c.regard, str(number), "held-out", c.text)
        for number, c in enumerate(front, 1)
    ]
    return axes.chart(list(pairwise(chosen)), others + chosen)


def _ticks(values: Sequence[float]) -> list[float]:
    """A few round numbers that enclose the values."""
    low, high = min(values), max(max(values), min(values) + 1e-3)
    power = 10.0 ** floor(log10((high - low) / 4))
    step = next(m * power for m in (1, 2, 5, 10) if m * power * 4 >= (high - low) * (1 - 1e-9))
    return [round(i * step, 10) + 0.0 for i in range(floor(low / step), ceil(high / step) + 1)]
