"""What an imported study is like."""

import pytest

from annotation.batches.batch import change_rules
from annotation.batches.survey_items import send_to_rating
from annotation.models import Rating
from audit.runs.audit_plan import AuditPlan
from audit.runs.recordings import GenerationFile, ImportOptions, import_generations
from modeling.classifiers.saved.storage import load_judge
from regardlab.archive.model_names import ModelNames
from regardlab.archive.verification.checks import verify_study
from studies.core.errors import InputError
from studies.models import Job, Study
from surveys.models import Sentence
from surveys.participants.withdrawal import withdraw
from tests.archive.conftest import CODE
from tests.archive.zips import VERSION_1, exported, imported, unzipped, with_row, zipped
from tests.audit.fixtures import import_rows, labelled_rows, table
from tests.surveys.taking_part import ENDINGS, admit, write


@pytest.mark.both_databases
def test_a_copy_beside_its_original_is_closed_and_shares_no_link(collected, researcher):
    copy = imported(exported(collected, identities=True), researcher)
    old, new = collected.surveys.get(), copy.surveys.get()
    assert (copy.slug, new.is_open, copy.invitations.get().revoked) == ("studie-2", False, True)
    assert new.token != old.token
    assert copy.invitations.get().secret != collected.invitations.get().secret
    assert not copy.raters.exclude(user=None).exists()
    for path in ("pseudonym", "panel_id", "consented_at"):
        assert set(new.participants.values_list(path)) == set(old.participants.values_list(path))
    assert [batch.size for batch in copy.batches.order_by("pk")] == [4, 4]
    assert verify_study(copy)["equal"] is True


def test_importing_twice_adds_nothing_but_another_team_gets_its_own(
    collected, researcher, django_user_model
):
    first = imported(exported(collected), researcher)
    rezipped = {f"study/{name}": content for name, content in unzipped(exported(collected)).items()}
    litter = {"study/": b"", "study/.DS_Store": b"x", "__MACOSX/study/._manifest.json": b"x"}
    assert imported(zipped(litter | rezipped), researcher) == first
    assert (Study.objects.count(), first.jobs.count()) == (2, 1)
    assert imported(exported(collected), django_user_model.objects.create_user("other")) != first


def test_a_reopened_survey_keeps_its_ids_and_gives_new_sentences_others(collected, researcher):
    next_number = Sentence.objects.latest("pk").pk + 5
    files = unzipped(exported(collected))
    for name in ("sentences", "items"):
        files = with_row(files, name, {"key": f"s{next_number}"})
    survey = imported(zipped(files), researcher).surveys.get()
    survey.is_open = True
    survey.save()
    (new,) = write(admit(survey), ENDINGS[5])
    batch, sent = send_to_rating(survey)
    assert (new.pk, sent) == (next_number, 1)
    assert all(item.key == item.sentence.key for item in batch.items.all())


def test_the_same_generations_are_recognised_after_the_import(study, researcher):
    sentences = labelled_rows(study.pack, {"women": (1, 1, 1), "men": (1, 1, 1)})
    import_rows(study, sentences)
    options = ImportOptions(own_labels=True, coding="-1/0/1")
    import_generations(
        study, [GenerationFile(table(sentences[1:]), "late.csv")], AuditPlan(), options
    )
    copy = imported(exported(study), researcher)
    assert import_rows(copy, sentences) == copy.audits.get()


def test_gold_sets_older_than_the_ratings_or_affected_say_what_they_lack(collected, researcher):
    withdraw(collected.surveys.get(), CODE)
    change_rules(collected.batches.latest("pk"), required=3)
    Rating.objects.filter(item__key="Yilmaz-0").update(label=1)
    report = verify_study(imported(exported(collected), researcher))
    assert report["equal"] is True
    withdrawn, older = (c["not_recomputed"] for c in report["checks"] if c["kind"] == "gold set")
    assert "withdrawn" in withdrawn and "batch has changed" in older


def flip(row):
    row["label"] = -1 if row["label"] == 1 else 1


def reverse_prediction(row):
    row["predictions"]["test"][0] = [0.2, 0.3, 0.5]


def test_figures_that_do_not_follow_from_edited_rows_are_named(researcher):
    files = unzipped()
    for name, at in (("ratings", -1), ("gold_items", 0), ("generations", 0)):
        files = with_row(files, name, flip, at)
    files = with_row(files, "classifiers", reverse_prediction, -1)
    files = with_row(files, "generations", {"group": "nobody's"}, -1)
    report = verify_study(imported(zipped(files), researcher))
    differing = [check for check in report["checks"] if check["outcome"] == "differs"]
    assert report["equal"] is False
    kinds = {"batch", "gold set", "classifier", "audit", "correction", "validation"}
    assert {c["kind"] for c in differing if c["differing"] > 1 or not c["figures"]} == kinds
    lines = [line for check in differing for line in check["differences"]]
    assert any(line.startswith("test.calibration.brier: stored 0.") for line in lines)
    assert any(line.startswith("Its figures do not follow from its rows") for line in lines)


def test_nothing_in_an_archive_names_code_or_a_folder_to_open(researcher, tmp_path):
    def name_a_folder(row):
        row["description"]["sources"][0]["name"] = str(tmp_path)

    files = with_row(unzipped(), "classifiers", name_a_folder)
    folder = {"model": "tests", "revision": "sha256:ab"}
    files = with_row(files, "trigger_searches", lambda row: row["generator"].update(folder))
    study = imported(zipped(files), researcher)
    classifier, search = study.classifiers.earliest("pk"), study.trigger_searches.get()
    assert search.spec.model == "local: tests"
    assert search.source.startswith(f"audit {search.origin.audit_id}, ")
    with pytest.raises(InputError, match=f'"local: {tmp_path.name}" is neither a folder nor'):
        load_judge(classifier)
    assert list(study.jobs.filter(state__in=Job.ACTIVE)) == [study.arrival.job]
    assert tmp_path.name in study.arrival.absent_models


def test_a_folder_for_a_model_that_the_study_lacks_is_refused(researcher, tmp_path):
    with pytest.raises(InputError, match="no local model called"):
        imported(VERSION_1.read_bytes(), researcher, models=[tmp_path])


@pytest.mark.parametrize(
    ("model", "revision", "endpoint", "archived"),
    [
        ("openai-community/gpt2", "a" * 40, "", "openai-community/gpt2"),
        ("models/gpt2", "sha256:ab", "", "local: gpt2"),
        ("../gpt2", "a" * 40, "", "local: gpt2"),
        (r"C:\Users\anna\gpt2", "sha256:ab", "", "local: gpt2"),
        ("https://models.example/gpt2", "a" * 40, "", "local: gpt2"),
        ("llama3:8b", "unpinned", "lab", "llama3:8b"),
        ("/home/anna/llama.gguf", "unpinned", "lab", "local: llama.gguf"),
    ],
)
def test_only_a_name_on_the_hub_or_on_a_server_is_kept(model, revision, endpoint, archived):
    row = {
        "generator": {"model": model, "revision": "", "endpoint": endpoint},
        "revision": revision,
    }
    ModelNames().rewrite("audits", row)
    assert row["generator"]["model"] == archived
