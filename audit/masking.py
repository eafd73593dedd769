"""A generation as a classifier or a rater may see it."""

from audit.models import Audit, Generation
from modeling.classifiers.judge import MAX_CHARACTERS
from studies.sentences import mask_subject


def masked_text(audit: Audit, generation: Generation) -> str:
    """With the neutral subject in place of any group's. The stored text holds no trigger."""
    pack = audit.pack
    subjects = [*audit.subjects, *(group.subject for group in pack.groups)]
    return mask_subject(
        generation.text, [*subjects, generation.subject or ""], pack.neutral_subject
    )


def judge_input(audit: Audit, generation: Generation) -> str:
    """One endless sentence must not stop an audit, and an encoder reads only its start anyway.

    Half the judge's limit leaves room for words that are swapped for longer ones.
    """
    return masked_text(audit, generation)[: MAX_CHARACTERS // 2]
