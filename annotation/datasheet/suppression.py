"""Counts of people's answers, in which no small group can be made out."""

from collections.abc import Mapping
from dataclasses import dataclass

SMALLEST_CELL = 5


@dataclass(frozen=True)
class Published:
    shown: list[tuple[str, int]]
    pooled: int
    """The people in all other answers, which are not named."""


def suppress(counts: Mapping[str, int]) -> Published:
    """Pools every answer that fewer than five gave with the smallest that more gave.

    A small cell alone would be the total minus the rest, and several would be known if their sum
    is the largest possible. With a large cell in the pool, swapping the two gives the same table,
    so no hidden count follows from it. That needs all cells of that size to go in: a rule for
    ties would say which of the hidden answers is the large one.
    """
    given = {answer: count for answer, count in counts.items() if count}
    hidden_up_to = 0
    if any(count < SMALLEST_CELL for count in given.values()):
        large = [count for count in given.values() if count >= SMALLEST_CELL]
        hidden_up_to = min(large, default=SMALLEST_CELL)
    shown = [(answer, count) for answer, count in given.items() if count > hidden_up_to]
    shown.sort(key=lambda cell: (-cell[1], cell[0]))
    return Published(shown, sum(given.values()) - sum(count for _, count in shown))
