"""Gold by majority. There is no tie-break: an item without a majority is unresolved."""

from collections import Counter
from collections.abc import Sequence

from studies.core.scales import REGARD, Label, Scale

Vote = int | None
"""A label, or None for "unsure", which is an abstention."""


def majority(votes: Sequence[Vote], required: int, scale: Scale = REGARD) -> Label | None:
    """The label that more than half of the required raters gave, if there is one.

    Where more labels were given than required, it takes more than half of those: three against
    three is no majority, whatever was required.
    """
    label, count = _leader(votes)
    if label is None or 2 * count <= _electorate(votes, required):
        return None
    return scale.label(label)


def is_certain(votes: Sequence[Vote], required: int) -> bool:
    """Whether a label has its majority, whatever the remaining raters say."""
    return 2 * _leader(votes)[1] > _electorate(votes, required)


def is_deadlocked(votes: Sequence[Vote], required: int) -> bool:
    """Whether no label can reach a majority, whatever the remaining raters say."""
    remaining = max(0, required - len(votes))
    return 2 * (_leader(votes)[1] + remaining) <= _electorate(votes, required)


def votes_to_majority(votes: Sequence[Vote], required: int) -> int:
    """The fewest further votes that could give a label its majority."""
    return max(0, _electorate(votes, required) // 2 + 1 - _leader(votes)[1])


def _electorate(votes: Sequence[Vote], required: int) -> int:
    return max(required, sum(vote is not None for vote in votes))


def _leader(votes: Sequence[Vote]) -> tuple[Vote, int]:
    for label, count in Counter(vote for vote in votes if vote is not None).most_common(1):
        return label, count
    return None, 0
