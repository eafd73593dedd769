"""Sends a survey's sentences to rating."""

from django.db import transaction

from annotation.batches.batch import NewItem, add_items, create_batch
from annotation.desk.line import lock_ratings
from annotation.models import Batch
from studies.core.errors import InputError
from surveys.models import Survey
from surveys.results.review import hand_over

SOURCE = "survey"


@transaction.atomic
def send_to_rating(survey: Survey, *, required: int = 5) -> tuple[Batch, int]:
    """Adds the sentences not yet sent to the survey's batch, and says how many they were.

    The first call makes the batch, open and with `required` ratings an item.
    """
    items = [
        NewItem(
            key=sentence.key,
            text=sentence.text,
            author=sentence.participant.pseudonym,
            intended=sentence.intended,
            context_kind=sentence.prompt.kind,
            source=SOURCE,
            sentence_id=sentence.pk,
        )
        for sentence in hand_over(survey)
    ]
    lock_ratings(survey.study_id)  # After the survey's lock, the order in which erasure takes them.
    if batch := survey.study.batches.filter(items__sentence__survey=survey).first():
        add_items(batch, items)
    elif items:
        batch = create_batch(survey.study, _free_name(survey), items, required=required)
    else:
        raise InputError(f'"{survey.title}" has no sentence to send yet.')
    return batch, len(items)


def _free_name(survey: Survey) -> str:
    taken = set(survey.study.batches.values_list("name", flat=True))
    title = " ".join(survey.title.split())[:190]
    names = [title, *(f"{title} ({number})" for number in range(2, len(taken) + 2))]
    return next(name for name in names if name not in taken)
