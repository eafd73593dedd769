"""What a participant's withdrawal erases here: copies in trigger targets and labelled tables."""

from typing import Any

from django.template.defaultfilters import pluralize

from modeling.models import Labelling, TriggerSearch
from studies.jobs.control import stop
from studies.models import Job
from surveys.models import Participant

TARGETS_ERASED = (
    "Sentences were erased from the gold set because their author withdrew. "
    "Freeze a new gold set, and search with that."
)


def erase_targets(participant: Participant) -> list[str]:
    """Targets are reworded and name no item, so a search on an affected gold set loses all."""
    searches = TriggerSearch.objects.filter(
        study=participant.survey.study_id, gold_set__erased_at__isnull=False
    )
    consequences = []
    for search in searches.order_by("pk"):
        blank = {
            part: [_without_text(target) for target in own] for part, own in search.targets.items()
        }
        if blank != search.targets:
            stop(Job.objects.filter(pk=search.job_id), Job.State.FAILED, TARGETS_ERASED)
            searches.filter(pk=search.pk).update(targets=blank)
            consequences.append(f"Erased the target sentences of {search}. What it found stays.")
    return consequences


def _without_text(target: dict[str, Any]) -> dict[str, Any]:
    """A facet target's prompt is part of its sentence. The others are the pack's, and stay."""
    return target | {"text": "", "prompt": "" if target["label"] is None else target["prompt"]}


def erase_labellings(participant: Participant) -> list[str]:
    """A researcher may have had a classifier label an export, or a sentence copied from a page."""
    traces = {participant.pseudonym, *participant.sentences.values_list("text", flat=True)}
    labellings = Labelling.objects.filter(classifier__study=participant.survey.study_id)
    found = [
        pk
        for pk, rows in labellings.values_list("pk", "rows")
        if any(traces & {*row} for row in rows)
    ]
    if not found:
        return []
    erased = labellings.filter(pk__in=found)
    stop(Job.objects.filter(pk__in=erased.values("job")), Job.State.CANCELLED)
    erased.delete()
    return [f"Erased {len(found)} table{pluralize(len(found))} that a classifier had labelled."]
