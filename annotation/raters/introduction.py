"""What a rater goes through before the first item: guidelines, practice, a few questions."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

from django.db import transaction

from annotation.models import Rater
from studies.core.language_packs import LanguagePack
from studies.core.scales import REGARD, Scale
from surveys.setup.questions import Example, Question, parse_examples, parse_questions


@dataclass(frozen=True)
class Texts:
    """The pack's section `rating`."""

    question: str
    guidelines: list[Mapping[str, str]]
    examples: list[Example]
    practice: list[Example]
    demographics: list[Question]
    checks: str

    @classmethod
    def of(cls, pack: LanguagePack, scale: Scale = REGARD) -> Self:
        section = pack.section("rating")
        return cls(
            question=section["question"],
            guidelines=section["guidelines"],
            examples=parse_examples(section["examples"], scale),
            practice=parse_examples(section["practice"], scale),
            demographics=parse_questions(section["demographics"]),
            checks=section["checks"],
        )


def next_step(rater: Rater) -> str:
    """The name of the route that the rater should be on."""
    if rater.ready:
        return "annotation:rate"
    if not rater.briefed:
        return "annotation:guidelines"
    if len(rater.practice) < len(Texts.of(rater.study.pack, rater.study.scale).practice):
        return "annotation:practice"
    return "annotation:about-you"


def confirm_guidelines(rater: Rater) -> None:
    rater.briefed = True
    rater.save(update_fields=["briefed"])


@transaction.atomic
def practise(rater: Rater, index: int, is_right: bool) -> None:
    """Keeps the first answer to each practice sentence, whatever is sent again."""
    rater.refresh_from_db(from_queryset=Rater.objects.select_for_update(no_key=True))
    if index == len(rater.practice):
        rater.practice.append(is_right)
        rater.save(update_fields=["practice"])


def finish(rater: Rater, demographics: Mapping[str, str | None]) -> None:
    rater.demographics, rater.ready = dict(demographics), True
    rater.save(update_fields=["demographics", "ready"])
