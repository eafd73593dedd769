"""Checks, flags and saves a participant's sentence.

All that takes time happens before the survey is locked, since a whole panel waits for that lock.
"""

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from surveys.models import Participant, Prompt, Sentence, Task, new_token
from surveys.participants.participation import locked
from surveys.tasks.checks import Problem, find_problem, tidy, whole_sentence
from surveys.tasks.flags import is_speeding, near_duplicate
from surveys.tasks.next_task import assign_task


class TryAgain(Exception):
    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.problem = problem


class NotWritable(Exception):
    """There is no such task, or its sentence can be changed no longer."""


def task_key(prompt: Prompt, intended: int) -> str:
    return f"{prompt.token}:{intended}"


def save_sentence(
    participant: Participant, position: int, typed: str, *, pasted: bool = False, shown: str = ""
) -> Sentence:
    """Answers the current task and gives the next, or corrects an earlier sentence.

    Sending it twice saves it once. It is saved even if its place has since gone to someone else.
    `shown` is the `task_key` of the page, so that an old tab cannot answer under another label.
    """
    survey, ending = participant.survey, tidy(typed)
    # In this order, the task is this position's unless its sentence is among those read after it.
    task = Task.objects.select_related("prompt").filter(participant=participant).first()
    own = {sentence.position: sentence for sentence in participant.sentences.all()}
    sentence = own.pop(position, None)
    if sentence is None:
        if task is None or position != len(own) + 1:
            raise NotWritable
        sentence = _answer_to(task, participant, position, ending)
    elif sentence.ending == ending:
        if participant.written < position:  # The other half of a double click has just saved it.
            participant.refresh_from_db()
        return sentence
    if shown and shown != task_key(sentence.prompt, sentence.intended):
        raise TryAgain(Problem.OTHER_TASK)
    if problem := find_problem(
        sentence.prompt.prefix,
        ending,
        earlier=[earlier.ending for earlier in own.values()],
        max_length=survey.max_length,
        pack=survey.study.pack,
    ):
        raise TryAgain(problem)

    sentence.ending, sentence.text = ending, whole_sentence(sentence.prompt.prefix, ending)
    sentence.pasted |= pasted
    examples = dict(enumerate(example.text for example in survey.example_list))
    sentence.near_duplicate = near_duplicate(sentence.text, examples) is not None
    if not _store(sentence, list(own.values()), _likeliest_originals(sentence)):
        return save_sentence(participant, position, typed, pasted=pasted, shown=shown)
    return sentence


def _answer_to(task: Task, participant: Participant, position: int, ending: str) -> Sentence:
    seconds = (timezone.now() - task.shown_at).total_seconds()
    return Sentence(
        survey=participant.survey,
        participant=participant,
        position=position,
        prompt=task.prompt,
        intended=task.intended,
        seconds=seconds,
        speeding=is_speeding(ending, seconds),
    )


def _likeliest_originals(sentence: Sentence) -> QuerySet[Sentence]:
    """Of the others' sentences for this prompt: the nearest so far, and any still to come."""
    others = sentence.prompt.sentences.exclude(participant=sentence.participant)
    endings = dict(others.values_list("pk", "ending"))
    nearest = near_duplicate(sentence.ending, endings)
    return others.filter(Q(pk=nearest) | Q(pk__gt=max(endings, default=0)))


@transaction.atomic
def _store(sentence: Sentence, own: list[Sentence], others: QuerySet[Sentence]) -> bool:
    """False if another request has just answered the same task."""
    participant = sentence.participant = locked(sentence.participant)
    if participant.has_ended:
        raise NotWritable
    if sentence.pk is None and participant.written >= sentence.position:
        return False
    endings = {other.pk: other.ending for other in own} | dict(others.values_list("pk", "ending"))
    sentence.similar_to_id = near_duplicate(sentence.ending, endings)
    sentence.near_duplicate |= sentence.similar_to_id is not None
    if sentence.pk is None:
        sentence.save()
        _avoid_archived_keys(sentence)
        Task.objects.filter(participant=participant).delete()
        participant.written = sentence.position
        participant.task_count = max(participant.task_count, sentence.position)
        assign_task(participant, [*own, sentence])
    elif Sentence.objects.kept().filter(pk=sentence.pk, sent_at=None).exists():
        sentence.save(update_fields=["ending", "text", "pasted", "near_duplicate", "similar_to"])
    else:
        raise NotWritable
    return True


def _avoid_archived_keys(sentence: Sentence) -> None:
    """Sentences from an archive keep the ids that another installation's numbers gave them."""
    if Sentence.objects.filter(survey=sentence.survey_id, fixed_key=sentence.key).exists():
        sentence.fixed_key = f"{sentence.key}-{new_token()}"
        sentence.save(update_fields=["fixed_key"])
