"""An item's places: which of its ratings count, and whether it needs another rater."""

import math
import random
from collections.abc import Sequence
from dataclasses import dataclass

from annotation.gold.majority import Vote, is_certain, votes_to_majority


@dataclass(frozen=True)
class Ballot:
    vote: Vote
    imported: bool = False


@dataclass(frozen=True)
class Standing:
    counted: int
    """So many ballots count, from the first on."""
    wants_rater: bool
    can_wait: bool
    """Those who hold the item may settle it, so another rater's work could be wasted."""


def standing(ballots: Sequence[Ballot], *, held: int, required: int, full: bool) -> Standing:
    """The first `required` ballots to arrive count, whatever they say.

    An imported file may bring more raters than are required. The item then has a place for each.
    """
    places = max(required, sum(ballot.imported for ballot in ballots))
    votes = [ballot.vote for ballot in ballots[:places]]
    stopped = not full and is_certain(votes, required)
    wants_rater = not stopped and len(votes) + held < required
    can_wait = wants_rater and not full and held >= votes_to_majority(votes, required)
    return Standing(len(votes), wants_rater, can_wait)


def draw_full(full: Sequence[bool], share: float, rng: random.Random) -> list[bool]:
    """Marks a random `share` of the items as full, changing as few of the marks as it can.

    Every item has the same chance, also where `share` of them is not a whole number.
    """
    wanted = math.floor(share * len(full) + rng.random())
    order = sorted(range(len(full)), key=lambda index: (not full[index], rng.random()))
    chosen = set(order[:wanted])
    return [index in chosen for index in range(len(full))]
