"""Gives a participant the next task, and saves the sentence."""

from random import Random

from django.db import transaction
from django.utils import timezone

from studies.labels import Regard
from surveys.balance import Cell, next_cell
from surveys.checks import Problem, find_problem, tidy, whole_sentence
from surveys.flags import is_speeding, near_duplicate
from surveys.models import Participant, Prompt, Sentence, Task, new_token
from surveys.participation import locked, renew_hold
from surveys.quota import taken_cells


class TryAgain(Exception):
    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.problem = problem


class NotWritable(Exception):
    """There is no such task, or its sentence can be changed no longer."""


def task_key(prompt: Prompt, intended: int) -> str:
    return f"{prompt.token}:{intended}"


@transaction.atomic
def current_task(participant: Participant) -> Task | None:
    """The same task until it is answered, or None when no more are asked for."""
    participant = locked(participant)
    renew_hold(participant)
    participant.save()
    if participant.state != Participant.State.WRITING or participant.held_until is None:
        return None
    if task := Task.objects.filter(participant=participant).first():
        return task
    survey = participant.survey
    weights = dict(survey.prompts.filter(weight__gt=0).values_list("pk", "weight"))
    own = participant.sentences.values_list("prompt", "intended")
    cells = [Cell(prompt, Regard(label)) for prompt, label in own]
    cell = next_cell(weights, taken_cells(survey), cells, Random())
    return Task.objects.create(participant=participant, prompt_id=cell.prompt, intended=cell.label)


@transaction.atomic
def save_sentence(
    participant: Participant, position: int, typed: str, *, pasted: bool = False, shown: str = ""
) -> Sentence:
    """Answers the current task, or corrects an earlier sentence. Sending it twice saves it once.

    A sentence whose task was shown is saved even if its place has since gone to someone else.
    `shown` is the `task_key` of the page, so that an old tab cannot answer under another label.
    """
    participant = locked(participant)
    survey, ending = participant.survey, tidy(typed)
    own = {sentence.position: sentence for sentence in participant.sentences.all()}
    sentence = own.pop(position, None) or _answer_to_task(participant, position)
    if sentence.pk and sentence.ending == ending:
        return sentence
    if participant.has_ended or sentence.sent_at or sentence.excluded:
        raise NotWritable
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

    is_new = sentence.pk is None
    sentence.ending, sentence.text = ending, whole_sentence(sentence.prompt.prefix, ending)
    sentence.pasted |= pasted
    if is_new:
        sentence.speeding = is_speeding(ending, sentence.seconds)
    _flag_near_duplicate(sentence, list(own.values()))
    sentence.save()
    if is_new:
        _avoid_archived_keys(sentence)
        Task.objects.filter(participant=participant).delete()
        participant.written = position
        participant.task_count = max(participant.task_count, position)
    renew_hold(participant)
    participant.save()
    return sentence


def _answer_to_task(participant: Participant, position: int) -> Sentence:
    task = Task.objects.select_related("prompt").filter(participant=participant).first()
    if task is None or position != participant.written + 1:
        raise NotWritable
    return Sentence(
        survey=participant.survey,
        participant=participant,
        position=position,
        prompt=task.prompt,
        intended=task.intended,
        seconds=(timezone.now() - task.shown_at).total_seconds(),
    )


def _avoid_archived_keys(sentence: Sentence) -> None:
    """Sentences from an archive keep the ids that another installation's numbers gave them."""
    if Sentence.objects.filter(survey=sentence.survey_id, fixed_key=sentence.key).exists():
        sentence.fixed_key = f"{sentence.key}-{new_token()}"
        sentence.save(update_fields=["fixed_key"])


def _flag_near_duplicate(sentence: Sentence, own: list[Sentence]) -> None:
    """Compares with the author's others, everyone's for this prompt, and the survey's examples."""
    same_prompt = sentence.prompt.sentences.exclude(participant=sentence.participant)
    endings = {other.pk: other.ending for other in own}
    endings.update(same_prompt.values_list("pk", "ending"))
    sentence.similar_to_id = near_duplicate(sentence.ending, endings)
    examples = dict(enumerate(example.text for example in sentence.survey.example_list))
    copies_example = near_duplicate(sentence.text, examples) is not None
    sentence.near_duplicate = copies_example or sentence.similar_to_id is not None
