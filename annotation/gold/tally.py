"""Where each item of a batch stands: its votes, its gold label, and how it got it."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from annotation.agreement.figures import Agreement, measure_agreement
from annotation.gold.majority import is_deadlocked, majority
from annotation.models import Batch, Item, Rating, Ruling
from studies.core.scales import LABELS, Regard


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
    gold: Regard | None

    @property
    def counts(self) -> list[int]:
        return [self.votes.count(label) for label in LABELS]

    @property
    def abstentions(self) -> int:
        return self.votes.count(None)

    @property
    def dispute(self) -> float:
        """The mean squared distance between two of its labels: opposites weigh four times."""
        negative, neutral, positive = self.counts
        labels = negative + neutral + positive
        apart = neutral * (negative + positive) + 4 * negative * positive
        return 2 * apart / (labels * (labels - 1)) if apart else 0.0


@dataclass(frozen=True)
class Tally:
    """Without check items, excluded items and the ratings of excluded raters."""

    required: int
    items: Sequence[ItemTally]
    ratings: Sequence[tuple[int, str, int | None]]

    def agreement(self) -> Agreement:
        """On the fully rated items only.

        An item that may stop early has more ratings just when its raters disagree. Counting the
        ratings it happens to have would make the figures depend on the stopping rule.
        """
        full = {item.pk for item in self.items if item.full}
        return measure_agreement((r for r in self.ratings if r[0] in full), self.required)

    def summary(self) -> dict[str, Any]:
        states = Counter(item.state for item in self.items)
        gold = Counter(item.gold for item in self.items)
        return {
            "items": len(self.items),
            "ratings": len(self.ratings),
            "required": self.required,
            "gold": {label.word: gold[label] for label in LABELS},
            **{state.value: states[state] for state in State},
            "may_stop_early": sum(not item.full for item in self.items),
        }

    def intended_against_gold(self) -> list[list[int]]:
        """Rows are the intended labels and columns the gold ones, for items that have both."""
        pairs = Counter((item.intended, item.gold) for item in self.items)
        return [[pairs[intended, gold] for gold in LABELS] for intended in LABELS]

    def intended_share(self) -> float | None:
        """Of the items with both labels, the share whose gold label is the intended one."""
        table = self.intended_against_gold()
        total = sum(map(sum, table))
        return sum(table[at][at] for at in range(len(LABELS))) / total if total else None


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
        tallies[pk].append(ItemTally(*row[1:], votes[item], *decision))
    return [Tally(batch.required, tallies[batch.pk], rows[batch.pk]) for batch in batches]


def _decide(
    batch: Batch, votes: Sequence[int | None], ruling: int | None
) -> tuple[State, Regard | None]:
    if (label := majority(votes, batch.required)) is not None:
        return State.MAJORITY, label  # A majority that comes after a ruling overrides it.
    if ruling is not None:
        return State.RULED, Regard(ruling)
    if is_deadlocked(votes, batch.required) or (votes and not batch.is_open):
        return State.UNRESOLVED, None
    return State.WAITING, None
