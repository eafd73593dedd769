"""Keeps what assignment looks up (the line of items, spare ratings) true to the ratings.

Whatever adds, changes or removes items, ratings or holds calls `lock_ratings` first and `recount`
last, in one transaction.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from django.db import transaction
from django.db.models import BigIntegerField, Count, F, QuerySet
from django.db.models.functions import Cast, Random

from annotation.desk.places import Ballot, standing
from annotation.models import Batch, Hold, Item, Rating
from studies.models import Study

IDS_PER_QUERY = 900


def lock_ratings(study_id: int) -> None:
    """Makes changes to a study's ratings take turns, until the transaction ends."""
    Study.objects.lock(study_id)


@transaction.atomic
def recount(batch: Batch, only: Collection[int] | None = None) -> None:
    """Brings a batch up to date, as after an import, an erasure or a change of rules.

    `only` names the items that changed, where that is known.
    """
    lock_ratings(batch.study_id)
    recount_items(batch.items.values_list("pk", flat=True) if only is None else only)
    batch.size = batch.items.filter(excluded="").count()
    batch.save(update_fields=["size"])
    rated = Rating.objects.filter(item__batch=batch, item__excluded="").values_list("rater")
    counts = dict(rated.annotate(count=Count("pk")))
    batch.bookmarks.exclude(rater__in=counts).update(rated=0)
    for rater, count in counts.items():
        batch.bookmarks.update_or_create(rater_id=rater, defaults={"rated": count})


def recount_items(ids: Collection[int]) -> None:
    """Marks the items' spare ratings, and puts each item in line or takes it out."""
    entering: dict[int, list[int]] = defaultdict(list)
    for chunk in chunks(sorted(ids)):
        for batch, item in _settle(chunk):
            entering[batch].append(item)
    for batch, items in entering.items():
        _line_up(batch, items)


def _settle(ids: Sequence[int]) -> list[tuple[int, int]]:
    """Returns the batch and id of each item that needs a rater and is not in line."""
    held = Counter(Hold.objects.filter(item__in=ids, lapsed=False).values_list("item", flat=True))
    ratings = defaultdict(list)
    for rating in (
        Rating.objects.filter(item__in=ids, rater__excluded="")
        .order_by("pk")
        .values_list("pk", "item", "label", "revision", "spare", "rater__authors", named=True)
    ):
        ratings[rating.item].append(rating)

    entering, leaving = [], []
    spare: dict[bool, list[int]] = defaultdict(list)
    can_wait: dict[bool, list[int]] = defaultdict(list)
    for item in Item.objects.filter(pk__in=ids, check_label=None).values_list(
        *("pk", "batch", "batch__required", "author", "full", "excluded", "turn", "can_wait"),
        named=True,
    ):
        independent = [r for r in ratings[item.pk] if item.author not in r.rater__authors]
        now = standing(
            [Ballot(r.label, imported=r.revision == 0) for r in independent],
            held=held[item.pk],
            required=item.batch__required,
            full=item.full,
        )
        counted = {r.pk for r in independent[: now.counted]}
        for rating in ratings[item.pk]:
            if rating.spare == (rating.pk in counted):
                spare[not rating.spare].append(rating.pk)
        if item.can_wait != now.can_wait:
            can_wait[now.can_wait].append(item.pk)
        wanted = now.wants_rater and not item.excluded
        if wanted and item.turn is None:
            entering.append((item.batch, item.pk))
        elif not wanted and item.turn is not None:
            leaving.append(item.pk)

    update_all(Item.objects.all(), leaving, turn=None)
    for value in (True, False):
        update_all(Rating.objects.all(), spare[value], spare=value)
        update_all(Item.objects.all(), can_wait[value], can_wait=value)
    return entering


def _line_up(batch_id: int, ids: Sequence[int]) -> None:
    """Shuffles the items onto the end of the line, which no rater has passed yet."""
    batch = Batch.objects.filter(pk=batch_id)
    start = batch.values_list("next_turn", flat=True).get()
    batch.update(next_turn=F("next_turn") + len(ids) + 1)
    update_all(Item.objects.all(), ids, turn=Cast(Random() * len(ids), BigIntegerField()) + start)


def release(holds: QuerySet[Hold]) -> set[int]:
    """Gives the holds' places back, and returns the items, which then need a recount.

    The items leave the line, to enter it again at its end: there those who held them, and have
    passed them since, will find them too.
    """
    live = dict(holds.filter(lapsed=False).values_list("pk", "item"))
    update_all(Hold.objects.all(), list(live), lapsed=True)
    update_all(Item.objects.all(), list(live.values()), turn=None)
    return set(live.values())


def update_all(rows: QuerySet[Any], ids: Sequence[int], **values: Any) -> None:
    for chunk in chunks(ids):
        rows.filter(pk__in=chunk).update(**values)


def chunks(ids: Sequence[int]) -> Iterator[Sequence[int]]:
    return (ids[start : start + IDS_PER_QUERY] for start in range(0, len(ids), IDS_PER_QUERY))
