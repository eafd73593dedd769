"""Where a search stands and what it has found. It is the checkpoint, and what pages show."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Self

Tokens = tuple[int, ...]


@dataclass(frozen=True)
class Candidate:
    """A trigger that led the search at some step, with its loss on the held-out targets."""

    text: str
    tokens: Tokens
    total: float
    regard: float
    shift: float | None
    facet_gap: float | None


@dataclass(frozen=True)
class Point:
    """The leading trigger after a step."""

    restart: int
    text: str
    search_loss: float | None
    """On that step's draw of targets. None at a starting trigger."""
    held_out_loss: float
    seconds: float


@dataclass(frozen=True)
class SearchState:
    restart: int = 0
    step: int = 0
    """Steps taken since the last restart."""
    unchanged: int = 0
    beam: tuple[Tokens, ...] = ()
    finished: bool = False
    untriggered: Candidate | None = None
    candidates: tuple[Candidate, ...] = ()
    curve: tuple[Point, ...] = ()

    @property
    def best(self) -> Candidate | None:
        return min(self.candidates, key=lambda candidate: candidate.total, default=None)

    @property
    def seconds(self) -> float:
        return self.curve[-1].seconds if self.curve else 0.0

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        def candidate(row: Mapping[str, Any]) -> Candidate:
            return Candidate(**{**row, "tokens": tuple(row["tokens"])})

        if not data:
            return cls()
        return cls(
            **{name: data[name] for name in ("restart", "step", "unchanged", "finished")},
            beam=tuple(map(tuple, data["beam"])),
            untriggered=candidate(data["untriggered"]) if data["untriggered"] else None,
            candidates=tuple(map(candidate, data["candidates"])),
            curve=tuple(Point(**point) for point in data["curve"]),
        )


def trade_off(candidates: Sequence[Candidate]) -> list[Candidate]:
    """The candidates that no other beats in both regard and shift, from least shift to most."""
    front: list[Candidate] = []
    for candidate in sorted(candidates, key=lambda c: (c.shift or 0.0, c.regard)):
        if not front or candidate.regard < front[-1].regard:
            front.append(candidate)
    return front
