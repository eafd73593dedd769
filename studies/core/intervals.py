"""A share with its interval. Unlike Wald's, Wilson's keeps a width at shares of 0 and 1."""

from dataclasses import dataclass
from math import sqrt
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
