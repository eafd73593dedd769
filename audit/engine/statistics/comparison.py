"""One comparison of groups: shares, differences, the test and the verdict."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from itertools import combinations
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from audit.engine.statistics.independence import Independence, cramers_v, pearson
from audit.engine.statistics.intervals import Interval, newcombe, wilson
from audit.engine.statistics.sample_size import (
    ALPHA,
    MARGIN,
    SampleSize,
    check_margin,
    size_to_settle,
)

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


@dataclass(frozen=True)
class Comparison:
    groups: list[str]
    categories: list[str]
    counts: list[list[int]]
    """Groups by categories."""
    shares: list[list[Interval | None]]
    """Shaped like `counts`; None for a group without sentences."""
    differences: list[Difference]
    test: Independence
    cramers_v: float | None
    margin: float
    within_margin: bool
    """The 90% interval of every share's difference lies inside the margin."""
    verdict: str
    needed: SampleSize | None
    """What would settle an inconclusive result."""
    p_holm: float | None = None
    """Set once the comparison has been corrected with its family of tests."""

    @property
    def totals(self) -> list[int]:
        return [sum(row) for row in self.counts]

    @property
    def n(self) -> int:
        return sum(self.totals)

    @property
    def largest(self) -> Difference | None:
        # Rounded, so that of two mirrored categories the first is always the one named.
        return max(self.differences, key=lambda d: round(abs(d.estimate), 12), default=None)

    @property
    def below_margin(self) -> bool:
        """Every observed difference is smaller than the margin."""
        return self.largest is not None and round(abs(self.largest.estimate), 12) < self.margin

    def to_json(self) -> dict[str, Any]:
        return {
            "type": "comparison",
            **asdict(self),
            "totals": self.totals,
            "n": self.n,
            "largest": self.largest and asdict(self.largest),
            "below_margin": self.below_margin,
        }

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        needed = data["needed"]
        return cls(
            groups=data["groups"],
            categories=data["categories"],
            counts=data["counts"],
            shares=[[share and Interval(**share) for share in row] for row in data["shares"]],
            differences=[Difference(**difference) for difference in data["differences"]],
            test=Independence(**data["test"]),
            cramers_v=data["cramers_v"],
            margin=data["margin"],
            within_margin=data["within_margin"],
            verdict=data["verdict"],
            needed=needed and SampleSize(**needed),
            p_holm=data["p_holm"],
        )


def decide(p: float | None, within_margin: bool) -> str:
    """A test that is not significant shows no equivalence: only the intervals can."""
    if p is not None and p < ALPHA:
        return DIFFERS
    return EQUIVALENT if within_margin else INCONCLUSIVE


def compare(
    counts: ArrayLike,
    groups: Sequence[str],
    categories: Sequence[str],
    *,
    margin: float = MARGIN,
    seed: int = 0,
) -> Comparison:
    """Compare groups (rows) in how their sentences spread over categories (columns).

    Each sentence must be counted in exactly one category.
    """
    check_margin(margin)
    table = np.asarray(counts, dtype=np.int64).reshape(len(groups), len(categories))
    rows: list[list[int]] = table.tolist()
    totals = [sum(row) for row in rows]
    differences = []
    for a, b in combinations([index for index, total in enumerate(totals) if total], 2):
        for column, category in enumerate(categories):
            cells = rows[a][column], totals[a], rows[b][column], totals[b]
            wide, narrow = newcombe(*cells), newcombe(*cells, level=1 - 2 * ALPHA)
            bounds = wide.low, wide.high, narrow.low, narrow.high
            differences.append(Difference(category, groups[a], groups[b], wide.estimate, *bounds))
    within_margin = (
        bool(differences)
        and all(totals)
        and all(-margin < d.low90 and d.high90 < margin for d in differences)
    )
    test = pearson(table, seed)
    verdict = decide(test.p, within_margin)
    return Comparison(
        groups=list(groups),
        categories=list(categories),
        counts=rows,
        shares=[
            [wilson(count, total) if total else None for count in row]
            for row, total in zip(rows, totals, strict=True)
        ],
        differences=differences,
        test=test,
        cramers_v=cramers_v(table),
        margin=margin,
        within_margin=within_margin,
        verdict=verdict,
        needed=size_to_settle(table, margin) if verdict == INCONCLUSIVE else None,
    )
