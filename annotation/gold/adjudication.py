"""Rulings on items that the raters left without a majority."""

from django.db import transaction

from annotation.desk.line import lock_ratings
from annotation.gold.tally import State, tally_batch
from annotation.models import Batch, Item, Ruling
from studies.core.errors import InputError
from studies.core.scales import Label
from studies.models import User

MAX_REASON_LENGTH = 2000
_NOT_UNRESOLVED = {
    State.MAJORITY: "has a majority, which a ruling cannot overturn",
    State.WAITING: "is still being rated",
}


@transaction.atomic
def rule(item: Item, label: Label, *, reason: str = "", by: User | None = None) -> Ruling:
    """Give an unresolved item its label. To change a ruling, withdraw it first."""
    lock_ratings(item.batch.study_id)
    batch = Batch.objects.get(pk=item.batch_id)
    tallies = tally_batch(batch, only=item).items
    if not tallies:
        raise InputError(f"Item {item.key} is excluded or a check item, so it gets no gold label.")
    if tallies[0].state in _NOT_UNRESOLVED:
        raise InputError(f"Item {item.key} {_NOT_UNRESOLVED[tallies[0].state]}.")
    ruling, _ = Ruling.objects.get_or_create(
        item=item, defaults={"label": label, "reason": reason, "by": by}
    )
    if ruling.label != label:
        raise InputError(
            f"Item {item.key} has just been ruled {batch.scale.label(ruling.label).word}. "
            "Withdraw that ruling to give another."
        )
    return ruling


def withdraw_ruling(item: Item) -> None:
    """Gold sets that were frozen with the ruling keep it."""
    Ruling.objects.filter(item=item).delete()
