import io
import re
from importlib.resources import files
from xml.etree import ElementTree

import matplotlib
from IPython.core.formatters import DisplayFormatter

from audit.engine.figures.canvas import plot
from audit.engine.figures.figure import Figure, Mark, Panel, Row
from audit.engine.figures.palette import colours
from audit.engine.statistics.intervals import Interval

DOLLARS = r"$\oops{$ & <b>"


def one_bar(text):
    row = Row(text, [Mark(Interval(0.4, 0.3, 0.5), "#b8480a", text)])
    return Figure("bar", text, text, [Panel(text, [row])], note=text)


def texts(canvas):
    content = io.BytesIO()
    canvas.savefig(content, format="svg")
    drawn = ElementTree.fromstring(content.getvalue())
    return [each.text for each in drawn.iter("{http://www.w3.org/2000/svg}text")]


def test_figures_have_the_stylesheets_colours():
    sheet = (files("studies") / "static/studies/regardlab.css").read_text(encoding="utf-8")
    assert colours() == dict(re.findall(r"--([\w-]+): (#\w+);", sheet))


def test_a_plot_keeps_text_as_text_and_matplotlibs_settings_as_they_were():
    with matplotlib.rc_context({"text.usetex": True, "font.size": 30}):
        before = matplotlib.rcParams.copy()
        assert texts(plot(one_bar(DOLLARS))).count(DOLLARS) >= 5
        assert matplotlib.rcParams.copy() == before


def test_a_plot_shows_in_a_notebook_without_pyplot():
    canvas = plot(one_bar("women"))
    shown, _ = DisplayFormatter().format(canvas)
    assert shown["image/png"].startswith(b"\x89PNG")
    assert canvas.canvas.manager is None
