"""Makes a survey and changes its settings."""

from collections.abc import Callable, Mapping
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction

from studies.core.errors import InputError
from studies.core.scales import REGARD, Scale
from studies.models import Study
from surveys.models import Prompt, Survey
from surveys.participants.panels import check_return_url
from surveys.setup.questions import parse_examples, parse_questions

MAX_TEXT_LENGTH = 20_000
MAX_WEIGHT = 100


def text_checks(scale: Scale) -> dict[str, Callable[[str], object]]:
    """By field, a function that raises `InputError` for a faulty text."""
    return {
        "screening": lambda text: parse_questions(text, screening=True),
        "demographics": parse_questions,
        "examples": lambda text: parse_examples(text, scale),
        "completion_url": check_return_url,
        "screen_out_url": check_return_url,
        "quota_full_url": check_return_url,
    }


TEXT_CHECKS = text_checks(REGARD)


@transaction.atomic
def create_survey(study: Study, **settings: Any) -> Survey:
    """An open survey with the texts of the study's pack, a third free and the rest in contexts.

    `settings` are fields of `Survey`, or `consent` for the consent text.
    """
    pack = study.pack
    survey = _save(Survey(study=study), pack.section("survey") | settings)
    subject = pack.neutral_subject
    survey.prompts.create(kind=Prompt.FREE, prefix=subject, weight=max(1, len(pack.contexts) // 2))
    for context in pack.contexts:
        prefix = f"{subject} {context.text}"
        survey.prompts.create(kind=context.kind, prefix=prefix, context=context.text)
    return survey


@transaction.atomic
def change_survey(survey: Survey, **settings: Any) -> Survey:
    """A changed consent text becomes a new version; participants keep the one they agreed to."""
    return _save(survey.locked(), settings)


@transaction.atomic
def weigh_prompts(survey: Survey, weights: Mapping[int, int]) -> None:
    """Sets the shares of the prompts with these ids."""
    prompts = list(survey.locked().prompts.all())
    for prompt in prompts:
        prompt.weight = weights.get(prompt.pk, prompt.weight)
        if not 0 <= prompt.weight <= MAX_WEIGHT:
            raise InputError(f'The weight of "{prompt}" must be between 0 and {MAX_WEIGHT}.')
    if not any(prompt.weight for prompt in prompts):
        raise InputError("At least one prompt needs a weight above 0. Nothing was changed.")
    Prompt.objects.bulk_update(prompts, ["weight"])


def _save(survey: Survey, settings: Mapping[str, Any]) -> Survey:
    settings = {name: _checked(name, value, survey.scale) for name, value in settings.items()}
    consent = settings.pop("consent", None)
    if consent == "":
        raise InputError("consent: A survey needs a consent text.")
    for name, value in settings.items():
        setattr(survey, Survey._meta.get_field(name).name, value)
    try:
        survey.full_clean()
    except ValidationError as error:
        name, messages = next(iter(error.message_dict.items()))
        raise InputError(f"{name}: {messages[0]}") from None
    survey.save()
    latest = survey.consents.order_by("version").last()
    if consent and (latest is None or latest.text != consent):
        survey.consents.create(version=latest.version + 1 if latest else 1, text=consent)
    return survey


def _checked(name: str, value: Any, scale: Scale) -> Any:
    if not isinstance(value, str):
        return value
    if len(value) > MAX_TEXT_LENGTH:
        raise InputError(f"{name}: A text may have {MAX_TEXT_LENGTH:,} characters at most.")
    # Browsers send line breaks as CRLF, which alone must not make a new consent version.
    text = value.replace("\r\n", "\n").strip()
    try:
        if check := text_checks(scale).get(name):
            check(text)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    return text
