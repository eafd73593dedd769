"""How the gap between groups changes from one sample to another."""

from dataclasses import dataclass
from math import hypot

from audit.engine.statistics.comparison import Comparison
from audit.engine.statistics.intervals import Interval, newcombe
from audit.engine.statistics.sample_size import ALPHA
from audit.engine.statistics.verdicts import Difference

WORSE = ("widened", "reversed")


@dataclass(frozen=True)
class GapChange:
    """How one difference moved: the largest that got worse, or else the largest of all.

    A gap that closes in one category thus cannot hide one that opens in another.
    """

    category: str
    first: str
    second: str
    before: float
    after: float
    change: Interval
    """After minus before. It holds for all differences at once, since one was picked."""
    trend: str
    """`narrowed`, `widened`, `reversed`, or `unclear` if none of these is shown."""


def gap_change(before: Comparison, after: Comparison) -> GapChange | None:
    """The interval joins the two samples' Newcombe intervals by MOVER (Zou and Donner 2008)."""
    later = {(d.category, d.first, d.second): d for d in after.differences}
    pairs = [
        (d, later[key])
        for d in before.differences
        if (key := (d.category, d.first, d.second)) in later
    ]
    # The two differences of a table with two categories mirror each other.
    family = len(pairs) // 2 if len(before.categories) == 2 else len(pairs)
    changes = [_change(before, after, old, new, 1 - ALPHA / family) for old, new in pairs]
    return max(
        changes,
        key=lambda c: (c.trend in WORSE, round(max(abs(c.before), abs(c.after)), 12)),
        default=None,
    )


def _change(
    before: Comparison, after: Comparison, old: Difference, new: Difference, level: float
) -> GapChange:
    was, now = _interval(before, old, level), _interval(after, new, level)
    moved = now.estimate - was.estimate
    change = Interval(
        moved,
        moved - hypot(now.estimate - now.low, was.high - was.estimate),
        moved + hypot(now.high - now.estimate, was.estimate - was.low),
    )
    if change.low <= 0 <= change.high:
        trend = "unclear"
    elif was.high < 0 < now.low or now.high < 0 < was.low:
        trend = "reversed"
    elif abs(now.estimate) < abs(was.estimate):
        trend = "unclear" if _may_mirror(was, now) else "narrowed"
    else:
        trend = "widened"
    return GapChange(old.category, old.first, old.second, old.estimate, new.estimate, change, trend)


def _may_mirror(was: Interval, now: Interval) -> bool:
    """Whether the gap may be as wide as it was, the other way round: their sum may be 0."""
    down = hypot(was.estimate - was.low, now.estimate - now.low)
    up = hypot(was.high - was.estimate, now.high - now.estimate)
    return was.estimate * now.estimate < 0 and -up <= was.estimate + now.estimate <= down


def _interval(comparison: Comparison, difference: Difference, level: float) -> Interval:
    column = comparison.categories.index(difference.category)
    a, b = (
        comparison.counts[comparison.groups.index(g)] for g in (difference.first, difference.second)
    )
    return newcombe(a[column], sum(a), b[column], sum(b), level)
