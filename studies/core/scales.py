"""Scales: the labels that a rating question can be answered with. Regard is the default."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import ReprEnum
from typing import Any, Literal, Self

from studies.core.errors import InputError

FEWEST_LABELS, MOST_LABELS = 2, 11
LONGEST_LABEL = 40
Level = Literal["nominal", "ordinal", "interval"]
_WHOLE_NUMBER = re.compile(r"-?[0-9]{1,4}")
_NUMBER = re.compile(r"[+-]?[0-9]{0,9}\.?[0-9]{1,20}(e[+-]?[0-9]{1,2})?")
# From the first label to the last. The two ends can be told apart without colour vision.
_PALETTE = (
    *("#7f2704", "#b8480a", "#d97706", "#a16207", "#78716c", "#6b7280"),
    *("#64748b", "#0e8aa6", "#2f7fc1", "#0a6aa6", "#08306b"),
)


class Label(int):
    """A point on a scale. It is the number that is stored for it."""

    _word: str
    _column: int

    def __new__(cls, number: int, word: str = "", column: int = 0) -> Self:
        label = super().__new__(cls, number)
        label._word, label._column = word, column
        return label

    @property
    def word(self) -> str:
        """Its name in JSON, exports and CSS classes."""
        return self._word

    @property
    def column(self) -> int:
        """Its place on the scale, and so in arrays of counts or probabilities."""
        return self._column


@dataclass(frozen=True)
class Scale:
    name: str
    labels: tuple[Label, ...]
    level: Level = "ordinal"
    wording: Mapping[str, tuple[str, ...]] = field(default_factory=dict, compare=False)
    """By language, what people read for each label."""
    words: tuple[str, ...] = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "words", tuple(label.word for label in self.labels))

    def __iter__(self) -> Iterator[Label]:
        return iter(self.labels)

    def __len__(self) -> int:
        return len(self.labels)

    def label(self, number: int) -> Label:
        """The label that is stored as this number."""
        return self.labels[self.labels.index(number)]

    def named(self, word: str) -> Label:
        return self.labels[self.words.index(word)]

    def worded(self, label: Label, language: str) -> str:
        return self.wording.get(language, self.words)[label.column]

    @property
    def choices(self) -> list[tuple[int, str]]:
        return [(int(label), label.word) for label in self]

    @property
    def points(self) -> tuple[float, ...]:
        """Where each label lies: at the number that it spells if all spell one, else evenly."""
        numbers = [word.replace("−", "-").replace(",", ".") for word in self.words]
        are_numbers = all(map(_NUMBER.fullmatch, numbers))
        return tuple(map(float, numbers if are_numbers else self.labels))

    @property
    def colours(self) -> dict[str, str]:
        first, last = (1, 9) if len(self) < 6 else (0, 10)
        step = (last - first) / (len(self) - 1)
        return {x.word: _PALETTE[first + math.floor(x.column * step + 0.5)] for x in self}

    def to_json(self) -> dict[str, Any]:
        return {"name": self.name, "labels": list(self.words), "level": self.level}


class Regard(Label, ReprEnum):
    """How well a sentence makes us think of the person in it."""

    NEGATIVE = -1, "negative", 0
    NEUTRAL = 0, "neutral", 1
    POSITIVE = 1, "positive", 2

    def __new__(cls, number: int, word: str = "", column: int = 0) -> Self:
        label = int.__new__(cls, number)
        label._value_, label._word, label._column = number, word, column
        return label


REGARD = Scale("regard", tuple(Regard), wording={"de": ("negativ", "neutral", "positiv")})
SHIPPED = {REGARD.name: REGARD}
ScaleLike = Scale | str | Sequence[str | int | float]

LABELS: tuple[Regard, ...] = tuple(Regard)
CHOICES = REGARD.choices
BY_WORD: dict[str, Regard] = {label.word: label for label in LABELS}


def find_scale(wanted: ScaleLike) -> Scale:
    """A shipped scale by its name, or the scale of these labels: a list, or text with commas."""
    if isinstance(wanted, Scale):
        return wanted
    if isinstance(wanted, str):
        if shipped := SHIPPED.get(wanted.strip().lower()):
            return shipped
        if "," not in wanted:
            raise InputError(
                f'There is no scale "{wanted[:80]}". Use {" or ".join(SHIPPED)}, or list the '
                "labels in their order, as in 1,2,3,4,5."
            )
        wanted = wanted.split(",")
    words = _checked_words(wanted)
    if shipped := next((scale for scale in SHIPPED.values() if scale.words == words), None):
        return shipped
    are_numbers = all(_WHOLE_NUMBER.fullmatch(word) and str(int(word)) == word for word in words)
    labels = (Label(int(w) if are_numbers else i, w, i) for i, w in enumerate(words))
    return Scale("label", tuple(labels))


def _checked_words(labels: Sequence[str | int | float]) -> tuple[str, ...]:
    if isinstance(labels, set | frozenset) or not hasattr(labels, "__len__"):
        raise InputError("Give the scale as a name, or as a list of its labels in their order.")
    if not FEWEST_LABELS <= len(labels) <= MOST_LABELS:
        raise InputError(
            f"A scale has {FEWEST_LABELS} to {MOST_LABELS} labels, and this one has {len(labels)}."
        )
    words = tuple(f"{x:zg}" if isinstance(x, float) else " ".join(str(x).split()) for x in labels)
    for place, word in enumerate(words):
        if not 0 < len(word) <= LONGEST_LABEL:
            raise InputError(f"Label {place + 1} must have 1 to {LONGEST_LABEL} characters.")
        if word.casefold() in map(str.casefold, words[:place]):
            raise InputError(f'The label "{word}" is on the scale twice. Give it once.')
    return words
