"""Where each item of a batch stands: its votes, its gold label, and how it got it."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from annotation.agreement import Agreement, measure_agreement
from annotation.majority import is_deadlocked, majority
from annotation.models import Batch, Item, Rating, Ruling
from studies.labels import LABELS, Regard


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
    items = batch.items.filter(excluded="", check_label=None).order_by("pk")
    ratings = Rating.objects.counted().filter(item__batch=batch)
    rulings = Ruling.objects.filter(item__batch=batch)
    if only:
        items, ratings = items.filter(pk=only.pk), ratings.filter(item=only)
        rulings = rulings.filter(item=only)
    rows = list(ratings.values_list("item_id", "rater__name", "label"))
    votes: dict[int, list[int | None]] = defaultdict(list)
    for item, _, label in rows:
        votes[item].append(label)
    ruled = dict(rulings.values_list("item_id", "label"))
    fields = items.values_list(
        "pk", "key", "text", "author", "intended", "context_kind", "source", "full"
    )
    tallies = [
        ItemTally(*row, votes[row[0]], *_decide(batch, votes[row[0]], ruled.get(row[0])))
        for row in fields
    ]
    return Tally(batch.required, tallies, rows)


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
