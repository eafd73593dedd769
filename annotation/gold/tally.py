"""Where each item of a batch stands: its votes, its gold label, and how it got it."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import combinations
from typing import Any

from annotation.agreement.figures import Agreement, measure_agreement
from annotation.gold.majority import is_deadlocked, majority
from annotation.models import Batch, Item, Rating, Ruling
from studies.core.scales import REGARD, Label, Scale


class State(StrEnum):
    MAJORITY = "majority"
    RULED = "ruled"
    UNRESOLVED = "unresolved"
    """No majority, and none to wait for: it is an adjudicator's turn."""
    WAITING = "waiting"


@dataclass(frozen=True, slots=True)
class ItemTally:
    pk: int
    key: str
    text: str
    author: str
    intended: int | None
    context_kind: str
    source: str
    full: bool
    votes: Sequence[int | None]
    state: State
    gold: Label | None
    scale: Scale = REGARD

    @property
    def counts(self) -> list[int]:
        return [self.votes.count(label) for label in self.scale]

    @property
    def abstentions(self) -> int:
        return self.votes.count(None)

    @property
    def dispute(self) -> float:
        """The mean squared distance on the scale between two of its labels."""
        counts = self.counts
        labels = sum(counts)
        apart = sum(m * n * (b - a) ** 2 for (a, m), (b, n) in combinations(enumerate(counts), 2))
        return 2 * apart / (labels * (labels - 1)) if apart else 0.0


@dataclass(frozen=True)
class Tally:
    """Without check items, excluded items and the ratings of excluded raters."""

    required: int
    items: Sequence[ItemTally]
    ratings: Sequence[tuple[int, str, int | None]]
    scale: Scale = REGARD

    def agreement(self) -> Agreement:
        """On the fully rated items only.

        An item that may stop early has more ratings just when its raters disagree. Counting the
        ratings it happens to have would make the figures depend on the stopping rule.
        """
        full = {item.pk for item in self.items if item.full}
        ratings = (rating for rating in self.ratings if rating[0] in full)
        return measure_agreement(ratings, self.required, scale=self.scale)

    def summary(self) -> dict[str, Any]:
        states = Counter(item.state for item in self.items)
        gold = Counter(item.gold for item in self.items)
        return {
            "items": len(self.items),
            "ratings": len(self.ratings),
            "required": self.required,
            "gold": {label.word: gold[label] for label in self.scale},
            **{state.value: states[state] for state in State},
            "may_stop_early": sum(not item.full for item in self.items),
        }

    def intended_against_gold(self) -> list[list[int]]:
        """Rows are the intended labels and columns the gold ones, for items that have both."""
        pairs = Counter((item.intended, item.gold) for item in self.items)
        return [[pairs[intended, gold] for gold in self.scale] for intended in self.scale]

    def intended_share(self) -> float | None:
        """Of the items with both labels, the share whose gold label is the intended one."""
        table = self.intended_against_gold()
        total = sum(map(sum, table))
        return sum(table[at][at] for at in range(len(table))) / total if total else None


def tally_batch(batch: Batch, only: Item | None = None) -> Tally:
    return tally_batches([batch], only)[0]


def tally_batches(batches: Sequence[Batch], only: Item | None = None) -> list[Tally]:
    """A tally for each batch, in three queries however many they are."""
    items = Item.objects.filter(batch__in=batches, excluded="", check_label=None).order_by("pk")
    ratings = Rating.objects.counted().filter(item__batch__in=batches)
    rulings = Ruling.objects.filter(item__batch__in=batches)
    if only:
        items, ratings = items.filter(pk=only.pk), ratings.filter(item=only)
        rulings = rulings.filter(item=only)
    rows: dict[int, list[tuple[int, str, int | None]]] = defaultdict(list)
    votes: dict[int, list[int | None]] = defaultdict(list)
    for pk, item, rater, label in ratings.values_list(
        "item__batch", "item", "rater__name", "label"
    ):
        rows[pk].append((item, rater, label))
        votes[item].append(label)
    ruled = dict(rulings.values_list("item_id", "label"))
    by_pk = {batch.pk: batch for batch in batches}
    tallies: dict[int, list[ItemTally]] = defaultdict(list)
    for row in items.values_list(
        "batch", "pk", "key", "text", "author", "intended", "context_kind", "source", "full"
    ):
        pk, item = row[:2]
        decision = _decide(by_pk[pk], votes[item], ruled.get(item))
        tallies[pk].append(ItemTally(*row[1:], votes[item], *decision, by_pk[pk].scale))
    return [Tally(b.required, tallies[b.pk], rows[b.pk], b.scale) for b in batches]


def _decide(
    batch: Batch, votes: Sequence[int | None], ruling: int | None
) -> tuple[State, Label | None]:
    if (label := majority(votes, batch.required, batch.scale)) is not None:
        return State.MAJORITY, label  # A majority that comes after a ruling overrides it.
    if ruling is not None:
        return State.RULED, batch.scale.label(ruling)
    if is_deadlocked(votes, batch.required) or (votes and not batch.is_open):
        return State.UNRESOLVED, None
    return State.WAITING, None
