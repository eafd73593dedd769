"""Deals items to a rater, in a time that does not depend on the size of the batch.

The items that need a rater stand in a shuffled line, and each rater has a bookmark in it, before
which nothing is left for them. An item that needs a rater again enters the line at its end, so
nobody ever looks back. All raters work on the same stretch of the line, each in a random order
of their own, and items are therefore finished from the start and not all at the very end.
"""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.db.models import BigIntegerField, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.utils import timezone

from annotation.models import Batch, Bookmark, Hold, Item, Rater, Rating
from annotation.recounting import recount_items, release
from studies.labels import LABELS

QUEUE_LENGTH = 10
HOLD_TIME = timedelta(minutes=20)
STRETCH = 256


@dataclass(frozen=True)
class Card:
    """All that a rater learns of an item. `revision` is that of their own undo, or 0."""

    id: UUID
    text: str
    revision: int


@dataclass(frozen=True)
class Progress:
    """Depends on no other rater: a count that fell when an item closed would betray their votes."""

    rated: int
    left_at_most: int


@dataclass(frozen=True)
class _Supply:
    """What a batch has for a rater, the next item last."""

    batch: Batch
    left: int
    items: list[int]
    checks: list[int]


def deal(rater: Rater) -> tuple[list[Card], Progress]:
    """Renews the rater's holds, frees others' expired ones, and fills the rater's queue.

    Call it with the study's ratings locked.
    """
    now = timezone.now()
    may_rate = rater.ready and not rater.excluded
    batches = list(Batch.objects.filter(study=rater.study_id, is_open=True)) if may_rate else []
    mine = rater.holds.filter(lapsed=False)
    mine.update(expires_at=now + HOLD_TIME)
    expired = Hold.objects.filter(expires_at__lt=now, rater__study=rater.study_id)
    void = mine.filter(
        ~Q(item__batch__in=batches) | ~Q(item__excluded="") | Q(item__author__in=rater.authors)
    )
    recount_items(release(expired) | release(void))

    bookmarks = {mark.batch_id: mark for mark in rater.bookmarks.all()}
    for batch in batches:
        if batch.pk not in bookmarks:
            bookmarks[batch.pk] = rater.bookmarks.create(batch=batch)
    left = {batch.pk: max(0, batch.size - bookmarks[batch.pk].rated) for batch in batches}
    places = list(mine.values_list("place", flat=True))
    if batches and len(places) < QUEUE_LENGTH:
        checks = _unseen_checks(rater)
        supplies = [
            _Supply(b, left[b.pk], _next_in_line(rater, bookmarks[b.pk]), checks.get(b.pk, []))
            for b in batches
        ]
        _hold(rater, _draw(supplies, QUEUE_LENGTH - len(places)), after=max([0, *places]))

    queue = mine.order_by("place").values_list("item__token", "item__text", "revision")
    rated = sum(mark.rated for mark in bookmarks.values())
    return [Card(*row) for row in queue], Progress(rated, sum(left.values()))


def _next_in_line(rater: Rater, bookmark: Bookmark) -> list[int]:
    """The first stretch of items that the rater could take. Moves the bookmark up to it."""
    line = Item.objects.filter(batch=bookmark.batch_id, turn__gte=bookmark.turn)
    rows = list(
        _with_history(line, rater)
        # Not "= 0": PostgreSQL expects almost no row to pass that, and sorts the whole line.
        .filter(rating__lt=1, hold__lt=1)
        .exclude(author__in=rater.authors)
        .order_by("turn")
        .values_list("pk", "turn", "can_wait", named=True)[:STRETCH]
    )
    end = Batch.objects.filter(pk=bookmark.batch_id).values("next_turn")
    Bookmark.objects.filter(pk=bookmark.pk).update(turn=rows[0].turn if rows else Subquery(end))
    rows.sort(key=lambda row: (row.can_wait, row.turn // STRETCH, random.random()), reverse=True)
    return [row.pk for row in rows]


def _unseen_checks(rater: Rater) -> dict[int, list[int]]:
    """By batch. A check sentence that stands in two batches is shown once."""
    checks = Item.objects.filter(batch__study=rater.study_id, check_label__in=LABELS, excluded="")
    rows = list(
        _with_history(checks, rater).values_list(
            "pk", "batch", "batch__is_open", "text", "rating", "hold", named=True
        )
    )
    random.shuffle(rows)
    seen = {row.text for row in rows if row.rating or row.hold}
    unseen: dict[int, list[int]] = {}
    for row in rows:
        if row.batch__is_open and row.text not in seen:
            seen.add(row.text)
            unseen.setdefault(row.batch, []).append(row.pk)
    return unseen


def _with_history(items: QuerySet[Item], rater: Rater) -> QuerySet[Any]:
    """With the id of the rater's `rating` and live `hold` for each item, or 0.

    NOT EXISTS would let PostgreSQL pass over all the rater's ratings. A subquery with a limit is
    one index look-up an item.
    """
    own = {"item": OuterRef("pk"), "rater": rater}

    def id_or_zero(rows: QuerySet[Any]) -> Coalesce:
        return Coalesce(Subquery(rows.values("pk")[:1]), 0, output_field=BigIntegerField())

    return items.annotate(
        rating=id_or_zero(Rating.objects.filter(**own)),
        hold=id_or_zero(Hold.objects.filter(**own, lapsed=False)),
    )


def _draw(supplies: Sequence[_Supply], count: int) -> list[int]:
    """Mixes the batches, so that a run of items tells nothing of where they come from.

    A check item takes the place of an ordinary one, and comes only while there are ordinary ones.
    """
    drawn: list[int] = []
    while len(drawn) < count and (supplies := [supply for supply in supplies if supply.items]):
        (supply,) = random.choices(supplies, [supply.left + 1 for supply in supplies])
        is_check = supply.checks and random.random() < 1 / supply.batch.check_every
        drawn.append((supply.checks if is_check else supply.items).pop())
    return drawn


def _hold(rater: Rater, items: Sequence[int], *, after: int) -> None:
    expires_at = timezone.now() + HOLD_TIME
    Hold.objects.bulk_create(
        [
            Hold(item_id=item, rater=rater, expires_at=expires_at, place=place)
            for place, item in enumerate(items, start=after + 1)
        ],
        update_conflicts=True,
        unique_fields=["item", "rater"],
        update_fields=["expires_at", "lapsed", "place"],
    )
    recount_items(items)
