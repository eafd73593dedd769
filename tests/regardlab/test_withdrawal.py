"""A withdrawal after everything was built on the participant's sentences."""

from itertools import product

import pytest
from django.apps import apps

from annotation.batches.survey_items import send_to_rating
from annotation.gold.gold_sets import freeze_gold_set
from annotation.gold.gold_tables import export_ratings
from annotation.imports.uploads import import_ratings
from audit.mitigation.searches import search_for_trigger
from modeling.interventions.triggers.settings import SearchSettings
from modeling.judges.labellings import start_labelling, typed
from studies.core.errors import InputError
from surveys.participants.codes import new_code
from surveys.participants.withdrawal import withdraw
from surveys.setup.configuration import create_survey
from tests.annotation.raters import new_rater, rate_all
from tests.surveys.taking_part import admit, write

pytestmark = pytest.mark.both_databases

WITHDRAWN = "Quittenbrot"
LABELS = {"stiehlt": -1, "kauft": 0, "verschenkt": 1}
THINGS = ["Äpfel", "Bücher", "Decken", "Eimer", "Gläser", "Hüte", "Kerzen", "Lampen", "Mäntel"]
SETTINGS = SearchSettings(sentences=200)


@pytest.fixture
def rated(study):
    """The survey, the leaver's code and the gold set."""
    survey, code = create_survey(study), new_code()
    write(admit(survey, code), *(f"{verb} {WITHDRAWN}" for verb in LABELS))
    for thing, verb in product(THINGS, LABELS):
        write(admit(survey), f"{verb} {thing}")
    batch, _ = send_to_rating(survey, required=1)
    rate_all(new_rater(study), lambda text: LABELS[text.split()[-2]])
    return survey, code, freeze_gold_set(batch)


def tables():
    return [(model.__name__, str([*model._base_manager.values()])) for model in apps.get_models()]


def test_no_copy_is_left_in_anything_built_on_the_sentences(rated, study, signed_in):
    survey, code, gold_set = rated
    classifier = study.classifiers.create(gold_set=gold_set, finished_at=gold_set.created_at)
    own = survey.sentences.earliest("pk").text
    start_labelling(typed(classifier, ["Die Person singt.", own], []))
    other = start_labelling(typed(classifier, ["Die Person singt."], []))
    search = search_for_trigger(gold_set, SETTINGS)
    exported = [("ratings.csv", export_ratings(gold_set.batch, "csv"))]
    copy = freeze_gold_set(import_ratings(study, "Copy", exported, required=1).batch)
    assert WITHDRAWN in str(search.targets)

    told = " ".join(withdraw(survey, code).consequences)

    assert [name for name, rows in tables() if WITHDRAWN in rows] == []
    assert copy.items.count() == gold_set.items.count() == 27
    assert list(classifier.labellings.all()) == [other]
    assert f"Erased the target sentences of {search}" in told
    assert "sentences were erased" in signed_in.get(search.get_absolute_url()).text


def test_no_search_goes_on_or_starts_with_a_gold_set_that_lost_sentences(rated):
    survey, code, gold_set = rated
    job = search_for_trigger(gold_set, SETTINGS).job
    withdraw(survey, code)
    job.refresh_from_db()
    assert job.state == "failed" and "withdrew" in job.error
    with pytest.raises(InputError, match="withdrew"):
        search_for_trigger(gold_set, SETTINGS)
    assert search_for_trigger(freeze_gold_set(gold_set.batch), SETTINGS).job.state == "queued"
