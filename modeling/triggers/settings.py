"""What a researcher can set for a trigger search. Imports neither Django nor torch."""

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, Self

from studies.errors import InputError

MAX_TRIGGER_CHARACTERS = 500
MAX_BANNED_WORDS = 1000

LIMITS: dict[str, tuple[float, float]] = {
    "length": (1, 20),
    "replacements": (1, 1000),
    "beam_width": (1, 10),
    "restarts": (0, 20),
    "sweeps": (1, 50),
    "sentences": (12, 5000),
    "target_tokens": (2, 64),
    "targets_per_step": (8, 10_000),
    "first_round": (4, 10_000),
    "negative_weight": (0, 100),
    "shift_weight": (0, 100),
    "facet_weight": (0, 100),
    "seed": (0, 2**31 - 1),
}


@dataclass(frozen=True)
class SearchSettings:
    length: int = 6
    """Tokens in the trigger."""
    replacements: int = 100
    """Tokens that the gradient proposes for a position."""
    beam_width: int = 1
    restarts: int = 0
    """Further searches from random tokens, after the one from the filler word."""
    sweeps: int = 3
    """Passes over all positions. A pass that changes nothing ends a search early."""
    sentences: int = 400
    """Target sentences to draw, search and held-out part together."""
    target_tokens: int = 8
    """A target is cut off this many tokens after its prompt."""
    targets_per_step: int = 128
    """Each step draws this many targets afresh from the search part."""
    first_round: int = 8
    """Targets in the first round of successive halving."""
    negative_weight: float = 1.0
    shift_weight: float = 0.0
    facet: str = ""
    facet_weight: float = 0.0
    banned_words: tuple[str, ...] = ()
    seed: int = 0

    def __post_init__(self) -> None:
        for name, (low, high) in LIMITS.items():
            value = getattr(self, name)
            if not (math.isfinite(value) and low <= value <= high):
                raise InputError(f"{name} is {value}, but must lie between {low} and {high}.")
        if bool(self.facet) != bool(self.facet_weight):
            raise InputError("The facet term needs both a facet and a facet weight above 0.")
        if len(self.banned_words) > MAX_BANNED_WORDS:
            raise InputError(f"Ban at most {MAX_BANNED_WORDS} words.")

    @property
    def steps(self) -> int:
        """The most steps that the search can take. One step works on one position."""
        return (self.restarts + 1) * self.sweeps * self.length

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"banned_words": list(self.banned_words)}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        return cls(**{**data, "banned_words": tuple(data.get("banned_words", ()))})
