"""How far a survey is filled: in all, and in each cell of label and prompt."""

from collections import Counter
from dataclasses import dataclass

from django.db.models import Count, F, QuerySet, Sum

from studies.core.scales import Scale
from surveys.models import Prompt, Sentence, Survey, Task
from surveys.tasks.balance import Cell


@dataclass(frozen=True)
class Fill:
    quota: int
    written: int
    """Sentences that are not excluded."""
    held: int
    """Places kept for the participants at work."""

    @property
    def room(self) -> int:
        return max(0, self.quota - self.written - self.held)

    @property
    def is_full(self) -> bool:
        return self.written >= self.quota


@dataclass(frozen=True)
class PromptFill:
    prompt: Prompt
    target: float
    """Its share of the quota, for each label."""
    written: dict[str, int]
    """By the label's word."""


def fill_of(survey: Survey) -> Fill:
    held = survey.participants.holding().aggregate(n=Sum(F("task_count") - F("written")))["n"]
    return Fill(survey.quota, survey.sentences.kept().count(), held or 0)


def taken_cells(survey: Survey) -> Counter[Cell]:
    """Sentences written, and those being written now. A drop-out's task counts no longer."""
    in_progress = Task.objects.filter(participant__in=survey.participants.holding())
    return _by_cell(survey.sentences.kept(), survey.scale) + _by_cell(in_progress, survey.scale)


def fill_by_prompt(survey: Survey) -> list[PromptFill]:
    prompts = list(survey.prompts.all())
    per_weight = survey.quota / len(survey.scale) / sum(prompt.weight for prompt in prompts)
    written = _by_cell(survey.sentences.kept(), survey.scale)
    return [
        PromptFill(
            prompt,
            prompt.weight * per_weight,
            {label.word: written[Cell(prompt.pk, label)] for label in survey.scale},
        )
        for prompt in prompts
    ]


def _by_cell(rows: QuerySet[Sentence] | QuerySet[Task], scale: Scale) -> Counter[Cell]:
    counts = rows.values_list("prompt", "intended").annotate(n=Count("pk"))
    return Counter({Cell(prompt, scale.label(label)): n for prompt, label, n in counts})
