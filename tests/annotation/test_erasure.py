import pytest
from django.apps import apps

from annotation.batches.batch import NewItem, create_batch
from annotation.batches.survey_items import send_to_rating
from annotation.gold.gold_sets import freeze_gold_set
from annotation.imports.uploads import import_ratings
from surveys.participants.codes import new_code
from surveys.participants.withdrawal import withdraw
from surveys.setup.configuration import create_survey
from tests.surveys.taking_part import admit, write

WITHDRAWN = "züchtet Tomaten"


@pytest.fixture
def rated_survey(study):
    survey, code = create_survey(study), new_code()
    leaver = admit(survey, code)
    write(leaver, WITHDRAWN, f"{WITHDRAWN} auf dem Dach")
    write(admit(survey), "singt im Chor")
    batch, _ = send_to_rating(survey, required=3)
    rows = "".join(f"{item.key},-1,-1,0\n" for item in batch.items.all())
    import_ratings(study, batch.name, [("a.csv", f"id,anna,ben,cem\n{rows}".encode())])
    return survey, code, leaver, batch


def whole_database():
    return str([list(model._base_manager.values()) for model in apps.get_models()])


@pytest.mark.both_databases
def test_a_withdrawal_leaves_no_copy_and_marks_the_gold_set(rated_survey, study):
    survey, code, leaver, batch = rated_survey
    gold_set = freeze_gold_set(batch)
    frozen_hash = gold_set.content_hash
    create_batch(study, "Copy", [NewItem("1", WITHDRAWN, author=leaver.pseudonym)])
    study.raters.filter(name="anna").update(authors=[leaver.pseudonym])
    assert WITHDRAWN in whole_database()

    withdrawal = withdraw(survey, code)

    assert WITHDRAWN not in whole_database()
    assert leaver.pseudonym not in whole_database()
    gold_set.refresh_from_db()
    batch.refresh_from_db()
    assert gold_set.is_affected
    assert (len(gold_set.erased_keys), gold_set.content_hash) == (2, frozen_hash)
    assert (gold_set.items.count(), batch.size, batch.items.get().ratings.count()) == (1, 1, 3)
    assert withdrawal.consequences[0] == "Erased 3 items with 6 ratings."
    again = freeze_gold_set(batch)
    assert again != gold_set
    assert not again.is_affected


def test_the_gold_sets_page_and_export_show_the_erasure(rated_survey, signed_in):
    survey, code, _, batch = rated_survey
    url = freeze_gold_set(batch).get_absolute_url()
    withdraw(survey, code)
    assert "2 items were erased" in signed_in.get(url).text
    assert "after-erasure" in signed_in.get(f"{url}export/")["Content-Disposition"]


def test_the_researcher_sees_what_was_built_on_it(rated_survey, study, signed_in):
    survey, code, _, batch = rated_survey
    gold_set = freeze_gold_set(batch)
    classifier = study.classifiers.create(name="Erster", gold_set=gold_set)
    study.classifiers.create(name="Anderer")
    told = withdraw(survey, code).consequences[1]
    assert told.endswith('Built on it, and unchanged: classifier "Erster".')
    assert classifier.get_absolute_url() in signed_in.get(gold_set.get_absolute_url()).text


def test_a_gold_set_without_their_items_is_not_affected(rated_survey):
    survey, code, leaver, batch = rated_survey
    batch.items.filter(author=leaver.pseudonym).update(excluded="Off topic")
    gold_set = freeze_gold_set(batch)
    withdraw(survey, code)
    gold_set.refresh_from_db()
    assert not gold_set.is_affected
