"""The study and classifier for `regardlab audit`, from as much or little as the user names."""

from django.db import transaction

from audit.runs.classifier_choice import (
    default_classifier,
    describe_classifier,
    trained_classifiers,
)
from modeling.models import Classifier
from studies.core.errors import InputError
from studies.core.language_packs import load_pack
from studies.models import RESEARCH_ROLES, Study

LISTED = 5


def choose_classifier(wanted: str | None, study: Study | None) -> Classifier:
    """By number or name, or else the best that was trained on human ratings."""
    trained = trained_classifiers()
    listed = "; ".join(map(describe_classifier, trained[:LISTED]))
    hint = f" With --classifier NUMBER you can name one of: {listed}." if listed else ""
    if wanted:
        is_number = wanted.isdecimal() and len(wanted) < 10
        named = list(trained.filter(pk=wanted) if is_number else trained.filter(name=wanted))
        named = [classifier for classifier in named if classifier.study == study] or named
        if len(named) != 1:
            problem = "Several classifiers are" if named else "No trained classifier is"
            raise InputError(f'{problem} called "{wanted}".{hint}')
        return named[0]
    if classifier := default_classifier(trained, study):
        return classifier
    raise InputError(
        "There is no classifier trained on human ratings here. `regardlab replicate` trains one "
        f"on the thesis data in a few minutes.{hint}"
    )


@transaction.atomic
def study_for(language: str | None, classifier: Classifier | None) -> Study:
    """The classifier's study, or for another language one beside it with the same researchers."""
    if classifier is None:
        raise InputError("Name the study that is to hold the audit, with --study.")
    home = Study.objects.select_for_update(no_key=True).get(pk=classifier.study_id)
    if language in (None, home.pack.code):
        return home
    assert language
    pack, slug = load_pack(language), f"{home.slug[:50]}-{language}"
    researchers = home.memberships.filter(role__in=RESEARCH_ROLES)
    if study := Study.objects.filter(slug=slug).first():
        shared = study.memberships.filter(user__in=researchers.values("user")).exists()
        if study.pack.code != language or not shared:
            raise InputError(f'The study "{slug}" is for something else. Name one with --study.')
        return study
    study = Study.objects.create(
        slug=slug,
        name=f"{home.name[:170]} ({pack.name})",
        description=f"Audits with prompts in {pack.name}, judged by a classifier of {home.name}.",
        pack_sections=dict(pack.sections),
        is_example=home.is_example,
    )
    for member in researchers:
        study.memberships.create(user_id=member.user_id, role=member.role)
    return Study.objects.get(pk=study.pk)
