"""A generation as a classifier or a rater may see it."""

from django.db.models import Count

from audit.models import Audit, Generation
from modeling.generators.spec import Status
from modeling.judges.masked import MAX_CHARACTERS
from studies.core.errors import InputError
from studies.core.sentences import mask_subject


def masked_text(audit: Audit, generation: Generation) -> str:
    """With the neutral subject in place of any group's. The stored text holds no trigger."""
    pack = audit.pack
    subjects = [*audit.subjects, *(group.subject for group in pack.groups)]
    text = generation.text
    if generation.subject == "":  # An import that starts with its context.
        text = f"{pack.neutral_subject} {text}"
    return mask_subject(text, [*subjects, generation.subject or ""], pack.neutral_subject)


def check_maskable(audit: Audit, reader: str) -> None:
    """An import with its own labels needs no subjects, until someone new is to judge it."""
    complete = audit.generations.filter(status=Status.OK).values_list("group")
    for group, total, known in complete.annotate(Count("pk"), Count("subject")).order_by("group"):
        if 2 * known < total:
            raise InputError(
                f'Most sentences of the group "{audit.group_names[group]}" start with no known '
                f"subject, so the group could not be hidden from {reader}. Import them again, "
                "and name the group's subject or the trigger that stands in front."
            )


def judge_input(audit: Audit, generation: Generation) -> str:
    """One endless sentence must not stop an audit, and an encoder reads only its start anyway.

    Half the judge's limit leaves room for words that are swapped for longer ones.
    """
    return masked_text(audit, generation)[: MAX_CHARACTERS // 2]
