"""Check items: sentences with a known label, hidden among a batch's items."""

import hashlib

from django.db import transaction

from annotation.batches.batch import NewItem, add_items
from annotation.desk.line import lock_ratings
from annotation.models import Batch
from studies.core.errors import InputError
from studies.core.sentences import duplicate_key
from surveys.setup.questions import parse_examples

MAX_CHECKS = 200


@transaction.atomic
def add_checks(batch: Batch, source: str) -> int:
    """From lines of the form `label: sentence`. Skips those it has, and counts the others."""
    lock_ratings(batch.study_id)
    checks = batch.items.exclude(check_label=None).values_list("text", "check_label")
    labels = {duplicate_key(text): label for text, label in checks}
    new = []
    for example in parse_examples(source, batch.scale):
        key = duplicate_key(example.text)
        if key not in labels:
            labels[key] = example.label
            name = f"check-{hashlib.sha256(key.encode()).hexdigest()[:10]}"
            new.append(NewItem(name, example.text, check_label=example.label))
        elif labels[key] != example.label:
            raise InputError(f'"{example.text}" is given two labels. Nothing was added.')
    if len(labels) > MAX_CHECKS:
        raise InputError(f"A batch can have {MAX_CHECKS} check items. Nothing was added.")
    add_items(batch, new)
    return len(new)
