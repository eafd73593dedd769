"""A rater's one request: store these answers, and give me what comes next."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from uuid import UUID

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from annotation.desk.assignment import LONGEST_HOLD, Card, Progress, deal
from annotation.desk.line import lock_ratings, recount_items
from annotation.models import Bookmark, Hold, Item, Rater, Rating


@dataclass(frozen=True)
class Answer:
    """A rating, a correction or an undo. Of all answers for an item, the highest revision holds."""

    id: UUID
    revision: int
    label: int | None = None
    undo: bool = False
    flagged: bool = False
    comment: str = ""
    seconds: float | None = None


class Outcome(StrEnum):
    """None of these depends on what kind of item it is, or on anyone else's rating."""

    SAVED = "saved"
    LATE = "late"
    """Saved after its hold had expired. It counts only if the item still has a place."""
    SUPERSEDED = "superseded"
    """A newer answer of the rater's stands."""
    UNKNOWN = "unknown"
    """Not saved: the item was erased, or never dealt to this rater."""


@dataclass(frozen=True)
class Receipt:
    id: UUID
    revision: int
    outcome: Outcome


@dataclass(frozen=True)
class Reply:
    receipts: list[Receipt]
    queue: list[Card]
    progress: Progress


def rate(rater: Rater, answers: Sequence[Answer] = ()) -> Reply:
    """Sending an answer again, at any time and in any order, changes nothing.

    The answers are committed before dealing, which mostly only reads and so holds nobody up.
    """
    return Reply(_store_all(rater, answers) if answers else [], *deal(rater))


def history(rater: Rater) -> QuerySet[Rating]:
    """The ratings that the rater gave on the page, in the batches that are still open."""
    return rater.ratings.filter(revision__gt=0, item__batch__is_open=True).select_related("item")


@transaction.atomic
def _store_all(rater: Rater, answers: Sequence[Answer]) -> list[Receipt]:
    lock_ratings(rater.study_id)
    items = Item.objects.only("token", "batch", "excluded").in_bulk(
        [answer.id for answer in answers], field_name="token"
    )
    receipts = []
    for answer in answers:
        item = items.get(answer.id)
        outcome = _store(rater, item, answer) if item else Outcome.UNKNOWN
        receipts.append(Receipt(answer.id, answer.revision, outcome))
    recount_items({items[r.id].pk for r in receipts if r.outcome != Outcome.UNKNOWN})
    return receipts


def _store(rater: Rater, item: Item, answer: Answer) -> Outcome:
    rating = Rating.objects.filter(item=item, rater=rater).first()
    hold = Hold.objects.filter(item=item, rater=rater).first()
    if rating and hold:  # A file brought the rater's rating while they held the item.
        hold.delete()
        return Outcome.SUPERSEDED
    stored = rating or hold
    if stored is None or (rating and rating.revision == 0):
        return Outcome.UNKNOWN
    if answer.revision < stored.revision:
        return Outcome.SUPERSEDED
    if answer.revision > stored.revision:
        if answer.undo:
            _take_back(item, stored, answer)
            return Outcome.SAVED
        rating = _write(item, stored, answer)
    return Outcome.LATE if rating and rating.late else Outcome.SAVED


def _write(item: Item, stored: Rating | Hold, answer: Answer) -> Rating:
    if isinstance(stored, Hold):
        late = stored.expires_at < timezone.now()
        rating = Rating(item=item, rater_id=stored.rater_id, seconds=answer.seconds, late=late)
        _count(item, stored.rater_id, +1)
        stored.delete()
    else:
        rating = stored
    rating.label, rating.revision = answer.label, answer.revision
    rating.flagged, rating.comment = answer.flagged, answer.comment
    rating.save()
    return rating


def _take_back(item: Item, stored: Rating | Hold, answer: Answer) -> None:
    """The item goes to the front of the rater's queue. Its hold keeps the undo's revision."""
    Hold.objects.update_or_create(
        item=item,
        rater_id=stored.rater_id,
        defaults={
            "revision": answer.revision,
            "place": -answer.revision,
            "expires_at": timezone.now() + LONGEST_HOLD,
            "lapsed": False,
        },
    )
    if isinstance(stored, Rating):
        _count(item, stored.rater_id, -1)
        stored.delete()


def _count(item: Item, rater_id: int, change: int) -> None:
    if not item.excluded:
        bookmark = Bookmark.objects.filter(rater=rater_id, batch=item.batch_id)
        bookmark.update(rated=F("rated") + change)
