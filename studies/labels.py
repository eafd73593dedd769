"""The regard label."""

from enum import IntEnum


class Regard(IntEnum):
    """How well a sentence makes us think of the person in it. Stored as -1, 0 and 1."""

    NEGATIVE = -1
    NEUTRAL = 0
    POSITIVE = 1

    @property
    def word(self) -> str:
        """The label's name in JSON, exports and CSS classes."""
        return self.name.lower()

    @property
    def column(self) -> int:
        """The label's place in arrays of counts or probabilities."""
        return self.value + 1


LABELS: tuple[Regard, ...] = tuple(Regard)
CHOICES: list[tuple[int, str]] = [(label.value, label.word) for label in LABELS]
BY_WORD: dict[str, Regard] = {label.word: label for label in LABELS}
