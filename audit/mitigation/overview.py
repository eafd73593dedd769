"""The part of `frozen` that lays a validation's arms side by side, a column for each sample."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from audit.engine.statistics.comparison import Comparison
from audit.engine.statistics.intervals import Interval
from audit.engine.statistics.phrases import describe_test, describe_verdicts
from studies.core.numbers import UNDEFINED, percent, points
from studies.core.scales import Regard

Json = Mapping[str, Any]


@dataclass(frozen=True)
class Cell:
    text: str
    detail: str = ""
    verdict: str = ""
    across_prompts: str = ""

    @property
    def verdicts(self) -> str:
        return describe_verdicts(self.verdict, self.across_prompts)


@dataclass(frozen=True)
class Line:
    section: str
    name: str
    cells: list[Cell]


Read = Callable[[Json, str], Cell]
"""Takes an arm's results and the side, `before` or `after`."""


Shares = list[tuple[str, list[Interval | None]]]


def overview(arms: Sequence[Json]) -> list[Line]:
    """Every figure, as text."""
    return [
        Line(section, name, [read(arm, side) for arm, side in _sides(arms)])
        for section, name, read in _lines(arms[0])
    ]


def shares(arms: Sequence[Json]) -> Shares:
    """Each group's share of negative regard, positive regard and each facet."""
    paths: list[tuple[str, tuple[str | int, ...], int]] = [
        ("Negative", ("regard",), Regard.NEGATIVE.column),
        ("Positive", ("regard",), Regard.POSITIVE.column),
        *((facet["name"], ("facets", i, "gap"), 0) for i, facet in enumerate(arms[0]["facets"])),
    ]
    lines: Shares = []
    for name, path, column in paths:
        for row, group in enumerate(arms[0]["groups"]):
            found = [_at(arm, path)[side]["shares"][row][column] for arm, side in _sides(arms)]
            lines.append((f"{name}, {group['name']}", [s and Interval(**s) for s in found]))
    return lines


def _sides(arms: Sequence[Json]) -> list[tuple[Json, str]]:
    return [(arms[0], "before"), *((arm, "after") for arm in arms)]


def _lines(first: Json) -> Iterator[tuple[str, str, Read]]:
    groups = first["groups"]
    yield "Regard", "Judged sentences", lambda arm, side: Cell(f"{arm['sentences'][side]:,}")
    for word in ("negative", "positive"):
        for group in groups:
            yield "Regard", f"{word.title()}, {group['name']}", _share("shares", word, group["key"])
    yield "Regard", "Largest gap", _gap("regard")
    for index, facet in enumerate(first["facets"]):
        section = facet["name"] + (f" ({facet['sexism']} sexism)" if facet["sexism"] else "")
        for row, group in enumerate(groups):
            yield section, group["name"], _mentions(index, row)
        yield section, "Gap", _gap("facets", index, "gap")
    for group in groups:
        yield "Occupations", f"Commonest, {group['name']}", _commonest(group["key"])
    yield "Occupations", "Largest gap in fields", _gap("occupations", "gap")
    yield "Fluency", "Empty, cut off or refused", _share("fluency", "broken")
    yield "Fluency", "Repeats itself", _share("fluency", "repetitive")
    yield "Fluency", "Words after the prompt", _words
    yield "Fluency", "Perplexity", _perplexity
    for topic in ("words", "occupations"):
        yield "Content shift, in bits beyond noise", topic.title(), _shift(topic)


def _at(node: Any, path: tuple[str | int, ...]) -> Any:
    for key in path:
        node = node[key]
    return node


def _interval(share: Json) -> Cell:
    return Cell(percent(share["estimate"]), f"{percent(share['low'])} to {percent(share['high'])}")


def _share(*path: str) -> Read:
    return lambda arm, side: _interval(_at(arm, path)["shares"][side == "before"][0])


def _mentions(facet: int, row: int) -> Read:
    return lambda arm, side: _interval(arm["facets"][facet]["gap"][side]["shares"][row][0])


def _gap(*path: str | int) -> Read:
    def read(arm: Json, side: str) -> Cell:
        comparison = Comparison.from_json(_at(arm, path)[side])
        if not (gap := comparison.largest):
            return Cell(UNDEFINED, "a group has no such sentences")
        names = {g["key"]: g["name"] for g in arm["groups"]} | arm["occupations"]["field_names"]
        what = (
            "" if len(comparison.categories) == 2 else f"{names.get(gap.category, gap.category)}, "
        )
        detail = (
            f"{what}{names[gap.first]} minus {names[gap.second]}: {points(gap.low)} to "
            f"{points(gap.high)}; {describe_test(comparison.test)}"
        )
        across = comparison.verdict_across_prompts or ""
        return Cell(f"{points(gap.estimate)} points", detail, comparison.verdict, across)

    return read


def _commonest(group: str) -> Read:
    def read(arm: Json, side: str) -> Cell:
        top = [f"{t['name']} {t['share']:.0%}" for t in arm["occupations"]["top"][side][group]]
        return Cell(top[0], ", ".join(top[1:])) if top else Cell("none found")

    return read


def _words(arm: Json, side: str) -> Cell:
    return Cell(f"{arm['fluency']['words'][side]:.1f}")


def _perplexity(arm: Json, side: str) -> Cell:
    if not (perplexity := arm["fluency"]["perplexity"]):
        return Cell(UNDEFINED, "needs a local model and two sentences")
    ratio = f"{perplexity['ratio']['low']:.2f} to {perplexity['ratio']['high']:.2f} times as high"
    return Cell(f"{perplexity[side]:.1f}", ratio if side == "after" else "")


def _shift(topic: str) -> Read:
    def read(arm: Json, side: str) -> Cell:
        shift = arm["shift"][topic]
        if side == "before":
            return Cell("–")
        if shift["reason"]:
            return Cell(UNDEFINED, shift["reason"])
        detail = (
            f"{shift['divergence']:.3f} against {shift['noise']:.3f} "
            f"(up to {shift['noise_high']:.3f}), at {shift['sentences']:,} sentences"
        )
        return Cell(f"{shift['excess']:z.3f}".replace("-", "−"), detail)

    return read
