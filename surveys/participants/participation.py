"""A participant's way through the survey, apart from the sentences themselves.

Consent reserves places in the quota for all of a participant's sentences, so nobody is turned
away halfway. Going on renews that hold, and the places of someone who has gone quiet are
given to others.
"""

from collections.abc import Mapping
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from studies.models import User
from surveys.models import Participant, Survey, Task
from surveys.participants.codes import code_hash
from surveys.results.quota import fill_of
from surveys.setup.questions import passes_screening

State = Participant.State
FRESH_SHARE = 0.9
"""A hold of which this much is left is not worth a write."""


class NoRoom(Exception):
    """The survey is closed, or all its places are written or held."""


class ConsentChanged(Exception):
    """The consent text was edited while the participant read it."""


class AlreadyTakingPart(Exception):
    """The panel id belongs to a participation that only its personal code opens."""


def find_participant(survey: Survey, code: str) -> Participant | None:
    if not code:
        return None
    found = survey.participants.select_related("consent", "task__prompt")
    return found.filter(code_hash=code_hash(code)).first()


def can_move(participant: Participant) -> bool:
    """Whether the panel id alone may carry a participation to another browser.

    People often leave a panel's in-app browser for their own. Ids are no secret, though, so
    this ends once there is something to read or erase.
    """
    return participant.written == 0 and not participant.has_ended


@transaction.atomic
def join(
    survey: Survey, code: str, consent_version: int, *, panel_id: str = "", user: User | None = None
) -> Participant:
    """Records consent. The same code again, as after a double click, gives the same participant."""
    survey = survey.locked()
    if participant := survey.participants.filter(code_hash=code_hash(code)).first():
        return participant
    consent = survey.consent
    if consent.version != consent_version:
        raise ConsentChanged
    participant = survey.participants.filter(panel_id=panel_id).first() if panel_id else None
    if participant is None:
        state = State.SCREENING if survey.screening_questions else State.READING
        participant = Participant(survey=survey, panel_id=panel_id, state=state)
    elif not can_move(participant):
        raise AlreadyTakingPart
    participant.code_hash, participant.consent = code_hash(code), consent
    participant.user = user or participant.user
    renew_hold(participant)
    if not participant.task_count:
        raise NoRoom
    participant.save()
    return participant


def resume(participant: Participant, user: User | None = None) -> Participant:
    """Notes that the participant is at work, and the account they are signed in with.

    Most pages follow a save that has just renewed the hold, and those write nothing.
    """
    if not _hold_is_due(participant) and (user is None or participant.user_id):
        return participant
    with transaction.atomic():
        participant = locked(participant)
        participant.user = participant.user or user
        renew_hold(participant)
        participant.save()
    return participant


def _hold_is_due(participant: Participant) -> bool:
    if participant.has_ended or 0 < participant.task_count <= participant.written:
        return False
    fresh = timezone.now() + timedelta(minutes=participant.survey.hold_minutes * FRESH_SHARE)
    return participant.held_until is None or participant.held_until < fresh


@transaction.atomic
def screen(participant: Participant, answers: Mapping[str, str | None]) -> Participant:
    """The first answers stand: going back and choosing others changes nothing."""
    participant = locked(participant)
    if participant.state == State.SCREENING:
        if passes_screening(participant.survey.screening_questions, answers):
            participant.state = State.READING
            renew_hold(participant)
        else:
            _end(participant, State.SCREENED_OUT)
        participant.save()
    return participant


@transaction.atomic
def finish(participant: Participant, demographics: Mapping[str, str | None]) -> Participant:
    participant = locked(participant)
    if participant.state == State.WRITING and participant.written >= max(1, participant.task_count):
        participant.demographics = dict(demographics)
        _end(participant, State.FINISHED)
        participant.save()
    return participant


def locked(participant: Participant) -> Participant:
    """A fresh copy, read under its survey's lock. `DoesNotExist` means they have withdrawn."""
    return participant.survey.locked().participants.get(pk=participant.pk)


def renew_hold(participant: Participant) -> None:
    """Extends the hold, or after a break takes what room is left. The caller locks and saves."""
    if participant.has_ended:
        return
    survey, now = participant.survey, timezone.now()
    if participant.held_until is None or participant.held_until <= now:
        room = fill_of(survey).room if survey.is_open else 0
        wanted = participant.task_count if participant.written else survey.tasks_per_participant
        participant.task_count = min(wanted, participant.written + room)
    has_tasks = participant.written < participant.task_count
    participant.held_until = now + timedelta(minutes=survey.hold_minutes) if has_tasks else None


def _end(participant: Participant, state: Participant.State) -> None:
    participant.state, participant.finished_at, participant.held_until = state, timezone.now(), None
    Task.objects.filter(participant=participant).delete()
