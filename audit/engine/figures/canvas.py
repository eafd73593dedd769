"""A figure in matplotlib, at a paper's text width: for a notebook, and as SVG or PDF."""

import io
import textwrap
import threading
import warnings
from collections.abc import Callable
from functools import cache
from typing import Any

import matplotlib
import matplotlib.figure
import matplotlib.style
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from audit.engine.figures.figure import Figure, Mark, Panel
from audit.engine.figures.glyphs import one_line, spelt_out
from audit.engine.figures.palette import colours
from studies.core.numbers import UNDEFINED, percent, points

WIDTH, LINE = 6.5, 0.15
"""In inches."""
FONT = "DejaVu Sans"
LABEL_CHARACTERS, NOTE_CHARACTERS = 34, 115
_STYLE: dict[Any, Any] = {
    "font.family": "sans-serif",
    "font.sans-serif": [FONT, "Verdana", "Arial"],
    "font.size": 8,
    "text.parse_math": False,
    "text.usetex": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "regardlab",
    "pdf.fonttype": 42,  # Many publishers refuse the default, Type 3.
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.spines.left": False,
    "hatch.linewidth": 0.5,
}
# Series differ by more than their colour, for print in grey and for more than four groups.
_HATCHES = ("", "/////", ".....", "xxxx", "\\\\\\\\\\")
_LOCK = threading.RLock()  # Matplotlib's settings and fonts are global, and the server has threads.

Write = Callable[[str, int], str]


class Canvas(matplotlib.figure.Figure):
    """Shows in a notebook without pyplot, and keeps its text selectable when it is saved."""

    def savefig(self, *args: Any, **kwargs: Any) -> None:
        with _LOCK, matplotlib.rc_context(_STYLE):
            super().savefig(*args, **kwargs)

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        content = io.BytesIO()
        self.savefig(content, format="png", dpi=220)
        return content.getvalue(), {"width": round(110 * self.get_figwidth())}


def plot(figure: Figure) -> matplotlib.figure.Figure:
    """The figure for a notebook, or for `savefig`."""
    return _plot(figure, figure.note, spell_out=False)


def draw(figure: Figure, format: str, notice: str = "") -> bytes:
    """`format` is "svg" or "pdf". The same figure always gives the same bytes."""
    content = io.BytesIO()
    undated = {"Date" if format == "svg" else "CreationDate": None}
    with _LOCK, matplotlib.style.context("default"), warnings.catch_warnings():
        # In SVG, the viewer's fonts show what ours lacks.
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        canvas = _plot(figure, f"{figure.note} {notice}", spell_out=format == "pdf")
        canvas.savefig(
            content, format=format, metadata={"Title": one_line(figure.title), **undated}
        )
    return content.getvalue()


def _plot(figure: Figure, note: str, spell_out: bool) -> Canvas:
    def write(text: str, width: int) -> str:
        line = one_line(text)
        if spell_out:
            line = "".join(c if ord(c) in _glyphs() else spelt_out(c) for c in line)
        return textwrap.fill(line, width)

    with _LOCK, matplotlib.style.context(["default", _STYLE]):
        return _canvas(figure, write, note)


@cache
def _glyphs() -> frozenset[int]:
    return frozenset(font_manager.get_font(font_manager.findfont(FONT)).get_charmap())


def _canvas(figure: Figure, write: Write, note: str) -> Canvas:
    rows = figure.panels[0].rows
    labels = [write(row.label, LABEL_CHARACTERS) for row in rows]
    series = [write(mark.series, LABEL_CHARACTERS) for mark in rows[0].marks if mark.series]
    note, legend_columns = write(note, NOTE_CHARACTERS), min(len(series), 2 + (len(series) > 4))
    row_lines = max(len(rows[0].marks), *map(_lines, labels)) + 0.7
    legend_lines = -(-len(series) // legend_columns) * max(map(_lines, series)) + 1 if series else 0
    plot = LINE * (len(rows) * row_lines + legend_lines + 3.5 + bool(figure.panels[0].title))
    foot = 0.12 * _lines(note) + 0.06 if note else 0
    canvas = Canvas(figsize=(WIDTH, plot + foot))
    below = foot / (plot + foot)
    canvas.set_layout_engine("constrained", rect=(0, below, 1, 1 - below))
    canvas.text(0.01, 0.05 / (plot + foot), note, size=6.5, va="bottom", color=colours()["muted"])

    axes = canvas.subplots(1, len(figure.panels), sharex=True, sharey=True, squeeze=False)[0]
    for own, panel in zip(axes, figure.panels, strict=True):
        _panel(own, panel, figure.margin)
    _scale(axes[0], figure)
    axes[0].set_yticks(range(len(rows)), labels)
    axes[0].set_ylim(len(rows) - 0.5, -0.5)
    axes[len(axes) // 2].set_xlabel(figure.axis)
    if series:
        keys = [Patch(**_fill(mark, place)) for place, mark in enumerate(rows[0].marks)]
        canvas.legend(keys, series, loc="outside upper right", ncols=legend_columns, frameon=False)
    return canvas


def _panel(axes: Axes, panel: Panel, margin: float | None) -> None:
    axes.set_title(panel.title, loc="left", size=8, weight="bold")
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x", color=colours()["line"], linewidth=0.5)
    axes.set_axisbelow(True)
    if margin is not None:
        axes.axvspan(-margin, margin, color=colours()["line"], alpha=0.5, linewidth=0)
    axes.axvline(0, color=colours()["muted"], linewidth=0.6)
    for index, row in enumerate(panel.rows):
        height = min(0.8 / len(row.marks), 0.6)
        for place, mark in enumerate(row.marks):
            y = index + height * (place - (len(row.marks) - 1) / 2)
            if (value := mark.value) is None:
                _label(axes, UNDEFINED, 0, y)
            elif margin is None:
                axes.barh(y, value.estimate, height, **_fill(mark, place))
                for colour, width in (("white", 2.0), (colours()["ink"], 0.9)):
                    axes.hlines(y, value.low, value.high, color=colour, linewidth=width)
                _label(axes, percent(value.estimate), value.high, y)
            else:
                colour = colours().get(mark.colour, mark.colour)
                axes.hlines(y, value.low, value.high, color=colour, linewidth=1)
                if mark.narrow:
                    axes.hlines(y, mark.narrow.low, mark.narrow.high, color=colour, linewidth=3)
                axes.plot(value.estimate, y, "o", color=colour, markerfacecolor="white", ms=4.5)
                _label(axes, points(value.estimate), value.high, y)


def _scale(axes: Axes, figure: Figure) -> None:
    values = [m.value for p in figure.panels for row in p.rows for m in row.marks if m.value]
    widest = max((max(-value.low, value.high) for value in values), default=1)
    room = 1.18 if len(figure.panels) == 1 else 1.42  # For the figure beside the longest mark.
    if figure.margin is None:
        axes.set_xlim(0, room * widest)
        locator = MaxNLocator(6 if len(figure.panels) == 1 else 3, steps=[1, 2, 5, 10])
        ticks = [x for x in locator.tick_values(0, room * widest) if x <= min(1, room * widest)]
        axes.set_xticks(ticks, [f"{100 * x:g}%" for x in ticks])
    else:
        reach = 1.1 * room * max(widest, figure.margin)
        axes.set_xlim(-reach, reach)
        axes.xaxis.set_major_locator(MaxNLocator(8, steps=[1, 2, 5, 10], symmetric=True))
        axes.xaxis.set_major_formatter(lambda x, _: f"{round(100 * x, 6):zg}".replace("-", "−"))


def _fill(mark: Mark, place: int) -> dict[str, Any]:
    hatch = _HATCHES[place % len(_HATCHES)]
    return {
        "facecolor": colours().get(mark.colour, mark.colour),
        "edgecolor": "white",
        "hatch": hatch,
        "lw": 0.4,
    }


def _label(axes: Axes, text: str, x: float, y: float) -> None:
    axes.annotate(text, (x, y), (3, 0), textcoords="offset points", va="center", size=7)


def _lines(text: str) -> int:
    return text.count("\n") + 1
