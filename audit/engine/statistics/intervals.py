"""The score interval for the difference of two shares, beside that for one.

Unlike Wald intervals they keep a width at shares of 0 and 1, which rare facets often have.
"""

from math import hypot

from studies.core.intervals import Interval, wilson

__all__ = ["Interval", "newcombe", "wilson"]


def newcombe(count1: int, n1: int, count2: int, n2: int, level: float = 0.95) -> Interval:
    """The first share minus the second, with Newcombe's hybrid score interval."""
    first, second = wilson(count1, n1, level), wilson(count2, n2, level)
    gap = first.estimate - second.estimate
    return Interval(
        gap,
        gap - hypot(first.estimate - first.low, second.high - second.estimate),
        gap + hypot(first.high - first.estimate, second.estimate - second.low),
    )
