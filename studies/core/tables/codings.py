"""Labels as people write them.

Regard comes as words in two languages, or as numbers in one of three codings. Any other scale's
labels are read as the scale spells them.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Literal

from studies.core.errors import InputError
from studies.core.scales import REGARD, Label, Regard, Scale, find_scale
from studies.core.tables.table import Row, Table
from studies.core.tables.values import name_key, quoted

CODINGS: dict[str, tuple[int, int, int]] = {
    "-1/0/1": (-1, 0, 1),
    "0/1/2": (0, 1, 2),
    "1/2/3": (1, 2, 3),
}
"""The numbers for negative, neutral and positive."""

_WORDS = {
    **dict.fromkeys(("negative", "negativ", "neg"), Regard.NEGATIVE),
    **dict.fromkeys(("neutral", "neutr", "neut", "neu"), Regard.NEUTRAL),
    **dict.fromkeys(("positive", "positiv", "pos"), Regard.POSITIVE),
}
_BLANK = {"", "na", "n/a", "<na>", "nan", "null", "none"}
_UNSURE = {"?", "unsure", "unsicher", "not sure", "weiss nicht", "don't know"}
_DASHES = str.maketrans(dict.fromkeys("−–—‐‑", "-"))
_NUMBER = re.compile(r"([+-]?) ?(\d{1,9}(?:[.,]\d{1,20})?(?:e[+-]?\d{1,2})?)", re.ASCII)
# Value labels as SPSS and forms show them: "1 = positiv", "negative (-1)".
_WORD_WITH_NUMBER = re.compile(r"(?:[+-]?\d ?[=:.)-]? ?)?\(?([a-z]+)\)?(?: ?\([+-]?\d\))?")

Cell = tuple[int, str]
"""A row's number and one of its cells."""
Meaning = Label | float | Literal["blank", "unsure", "other"]


@lru_cache(maxsize=1024)
def meaning(cell: str, scale: Scale = REGARD) -> Meaning:
    """What a cell says before the coding is known. A number that is no label yet is a float."""
    if scale != REGARD:
        # A label wins over a mark for a blank, so that a scale can have "none" or "unsure".
        if (label := _spellings(scale).get(_spelling(cell))) is not None:
            return label
        return "other" if isinstance(said := meaning(cell), Label) else said
    text = unicodedata.normalize("NFKC", cell).casefold().translate(_DASHES).strip()
    if text in _BLANK:
        return "blank"
    text = text.rstrip(".")
    if text in _UNSURE:
        return "unsure"
    if number := _NUMBER.fullmatch(text):
        return float(number.group(1) + number.group(2).replace(",", "."))
    word = _WORD_WITH_NUMBER.fullmatch(text)
    return _WORDS.get(word.group(1), "other") if word else "other"


def _spelling(cell: str) -> float | str:
    """Equal for a word in any case, and for a number as 2, 2.0 or 2,0."""
    said = meaning(cell)
    return said if isinstance(said, float) else name_key(cell) or cell


@lru_cache(maxsize=16)
def _spellings(scale: Scale) -> dict[float | str, Label]:
    labels: dict[float | str, Label] = {}
    for label in scale:
        if (first := labels.setdefault(_spelling(label.word), label)) != label:
            raise InputError(
                f"A table cannot tell the labels {quoted(first.word)} and {quoted(label.word)} "
                "apart. Rename one."
            )
    return labels


def possible_codings(
    name: str, cells: Iterable[Cell], coding: str | None = None, scale: Scale = REGARD
) -> list[str]:
    """The codings that suit all cells, or none if they hold no number.

    A cell that is no label in any of them, or in the stated one, is an error.
    """
    if scale != REGARD:
        coded = _coded(coding, scale) if coding else scale
        for each in cells:
            named_label(name, each, coded)
        return [coding] if coding else []
    if coding and coding not in CODINGS:
        raise InputError(f"{quoted(coding)} is not a coding. Use {', '.join(CODINGS)}.")
    counts: Counter[float] = Counter()
    first: dict[float, Cell] = {}
    for line, cell in cells:
        value = meaning(cell)
        if value == "other":
            raise _not_a_label(name, (line, cell), coding or "-1/0/1")
        if isinstance(value, float):
            counts[value] += 1
            first.setdefault(value, (line, cell))
    if not counts:
        return []
    allowed = [coding] if coding else list(CODINGS)
    if suitable := [each for each in allowed if counts.keys() <= set(CODINGS[each])]:
        return suitable
    likeliest = max(allowed, key=lambda each: sum(counts[number] for number in CODINGS[each]))
    stray = min(cell for value, cell in first.items() if value not in CODINGS[likeliest])
    raise _not_a_label(name, stray, likeliest)


@lru_cache(maxsize=16)
def _coded(coding: str, scale: Scale) -> Scale:
    """The scale as a file writes it, for a coding such as 0/1."""
    codes = coding.split("/")
    if len(codes) != len(scale):
        raise InputError(
            f"{quoted(coding)} is not a coding of {', '.join(scale.words)}. Give what the table "
            f"writes for each, as in {'/'.join(map(str, range(len(scale))))}."
        )
    return find_scale(codes)


def left_open(name: str, codings: Sequence[str]) -> InputError:
    return InputError(
        f"{name}: the labels could be coded {' or '.join(codings)} (negative/neutral/positive), "
        "and the numbers in the file do not tell which. Say which with the coding option "
        f"(--coding={codings[0]}), or write the labels as words."
    )


def to_label(cell: str, coding: str | None, scale: Scale = REGARD) -> Label | None:
    """The label in a cell that `possible_codings` has passed; None if it is blank or unsure."""
    if coding and scale != REGARD:
        code = meaning(cell, _coded(coding, scale))
        return scale.labels[code.column] if isinstance(code, Label) else None
    value = meaning(cell, scale)
    if isinstance(value, float) and coding:
        return scale.labels[CODINGS[coding].index(int(value))]
    return value if isinstance(value, Label) else None


def parse_labels(
    table: Table, key: str = "label", *, coding: str | None = None, scale: Scale = REGARD
) -> list[Label | None]:
    """One label for each row; None where the cell is blank, NA or says "unsure"."""
    cells = [(row.line, _label_cell(table, row, key, scale)) for row in table.rows]
    codings = possible_codings(table.name, cells, coding, scale)
    if len(codings) > 1:
        raise left_open(table.name, codings)
    return [to_label(cell, codings[0] if codings else None, scale) for _, cell in cells]


def _label_cell(table: Table, row: Row, key: str, scale: Scale) -> str:
    """The reader takes "NA" for a blank, but it may be one of the scale's labels."""
    written = row.values[table.positions[key]] if table.has(key) else ""
    return row[key] or (written if isinstance(meaning(written, scale), Label) else "")


def named_label(name: str, cell: Cell, scale: Scale) -> Label | None:
    """The label that a cell spells out, in any case, and a number also as 2.0 or 2,0."""
    line, text = cell
    said = meaning(text, scale)
    if isinstance(said, Label):
        return said
    if said in ("blank", "unsure"):
        return None
    is_code = isinstance(said, float) and not isinstance(meaning(scale.words[0]), float)
    codes = "/".join(map(str, range(len(scale))))
    hint = f" If numbers stand for them, give those in that order as the coding, such as {codes}."
    raise InputError(
        f"{name}, row {line}: {quoted(text)} is not a label. Use {', '.join(scale.words)}."
        + hint * is_code
    )


def _not_a_label(name: str, cell: Cell, coding: str) -> InputError:
    return InputError(
        f"{name}, row {cell[0]}: {quoted(cell[1])} is not a label. Use negative, neutral, "
        f"positive (or negativ, neutral, positiv) or {coding.replace('/', ', ')}."
    )
