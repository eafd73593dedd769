"""The three verdicts, and the differences that they rest on."""

from collections.abc import Iterable
from dataclasses import dataclass

from audit.engine.statistics.sample_size import ALPHA

DIFFERS = "differs"
EQUIVALENT = "equivalent"
INCONCLUSIVE = "inconclusive"


@dataclass(frozen=True)
class Difference:
    """The first group's share of a category minus the second's, with 95% and 90% intervals."""

    category: str
    first: str
    second: str
    estimate: float
    low: float
    high: float
    low90: float
    high90: float

    def is_within(self, margin: float) -> bool:
        return -margin < self.low90 and self.high90 < margin

    def among(self, others: Iterable["Difference"]) -> "Difference | None":
        """The one that is about the same category and groups."""
        own = self.category, self.first, self.second
        return next((d for d in others if (d.category, d.first, d.second) == own), None)


def decide(p: float | None, within_margin: bool) -> str:
    """A test that is not significant shows no equivalence: only the intervals can."""
    if p is not None and p < ALPHA:
        return DIFFERS
    return EQUIVALENT if within_margin else INCONCLUSIVE


def gravest(verdicts: Iterable[str]) -> str:
    """Several comparisons as one: they are equivalent only if each of them is."""
    return min(verdicts, key=(DIFFERS, INCONCLUSIVE, EQUIVALENT).index)
