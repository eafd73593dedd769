"""Erases a participant's data, here and in the apps that were built on it."""

from collections.abc import Callable, Sequence

from django.db import transaction

from surveys.models import Participant, Survey, Withdrawal
from surveys.participation import find_participant

Eraser = Callable[[Participant], Sequence[str]]
_erasers: list[Eraser] = []


def register_eraser(eraser: Eraser) -> Eraser:
    """For a higher app's `ready()`: `eraser(participant)` removes what that app has of them.

    It runs inside the withdrawal's transaction, while `participant.sentences` still exist. It
    returns English sentences that tell the researcher what changed. Those are kept, so they must
    hold nothing of the participant's.
    """
    if eraser not in _erasers:
        _erasers.append(eraser)
    return eraser


@transaction.atomic
def withdraw(survey: Survey, code: str) -> Withdrawal | None:
    """Erases all or nothing. Returns None if the code is nobody's, as it is after a withdrawal."""
    participant = find_participant(survey.locked(), code)
    if participant is None:
        return None
    withdrawal = survey.withdrawals.create(
        sentences=participant.sentences.count(),
        consequences=[line for eraser in _erasers for line in eraser(participant)],
    )
    participant.delete()
    return withdrawal
