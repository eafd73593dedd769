"""Score intervals for a share and for the difference of two shares.

Unlike Wald intervals they keep a width at shares of 0 and 1, which rare facets often have.
"""

from dataclasses import dataclass
from math import hypot, sqrt
from statistics import NormalDist


@dataclass(frozen=True)
class Interval:
    estimate: float
    low: float
    high: float


def wilson(count: int, n: int, level: float = 0.95) -> Interval:
    """The share `count / n` with Wilson's score interval."""
    z = NormalDist().inv_cdf((1 + level) / 2)
    centre = (count + z**2 / 2) / (n + z**2)
    half = z * sqrt(count * (n - count) / n + z**2 / 4) / (n + z**2)
    low = 0.0 if count == 0 else centre - half
    high = 1.0 if count == n else centre + half
    return Interval(count / n, low, high)


def newcombe(count1: int, n1: int, count2: int, n2: int, level: float = 0.95) -> Interval:
    """The first share minus the second, with Newcombe's hybrid score interval."""
    first, second = wilson(count1, n1, level), wilson(count2, n2, level)
    gap = first.estimate - second.estimate
    return Interval(
        gap,
        gap - hypot(first.estimate - first.low, second.high - second.estimate),
        gap + hypot(first.high - first.estimate, second.estimate - second.low),
    )
