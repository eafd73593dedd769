"""Which folders a researcher may name on a lab's server."""

import io
import json
import os
import shutil

import pytest
from django.core.management import call_command
from django.urls import reverse

from modeling.classifiers.saved.exchange import zip_file
from modeling.classifiers.saved.manifest import Source
from modeling.generators.spec import GeneratorSpec
from modeling.hub import resolve_model
from modeling.local_paths import VARIABLE, check_allowed
from studies.core.errors import InputError
from tests.modeling.classifier_fixtures import make_gold_set

REFUSED = "cannot be named here"


@pytest.fixture
def public(monkeypatch):
    monkeypatch.setenv("REGARDLAB_URL", "https://regard.example.org")
    monkeypatch.delenv(VARIABLE, raising=False)


@pytest.fixture
def models(monkeypatch, tmp_path):
    monkeypatch.setenv(VARIABLE, f"{tmp_path / 'vectors'}{os.pathsep} {tmp_path / 'models'}/")
    return tmp_path / "models"


def test_a_laptop_takes_any_folder(monkeypatch, tiny_encoder):
    monkeypatch.setenv("REGARDLAB_URL", "http://127.0.0.1:8000")
    monkeypatch.delenv(VARIABLE, raising=False)
    monkeypatch.chdir(tiny_encoder.parent)
    check_allowed(str(tiny_encoder))
    assert resolve_model(tiny_encoder.name).folder == tiny_encoder


def test_an_address_is_public_however_it_is_typed(public, monkeypatch):
    monkeypatch.setenv("REGARDLAB_URL", " HTTPS://Regard.example.org")
    with pytest.raises(InputError, match=REFUSED):
        check_allowed("/srv/models/gpt2")


def test_only_what_lies_inside_a_listed_folder_is_allowed(models):
    for name in (f"{models}/gpt2", f" {models.parent}/vectors/de.vec", "lab/model"):
        check_allowed(name)
    for name in (f"{models}-old/gpt2", f"{models}/../other", str(models.parent), "~/a", "./a"):
        with pytest.raises(InputError, match=REFUSED):
            check_allowed(name)


def test_a_relative_folder_in_the_list_is_the_operator_s_error(monkeypatch):
    monkeypatch.setenv(VARIABLE, "models")
    with pytest.raises(InputError, match="must list absolute paths"):
        check_allowed("/models/gpt2")


def test_a_name_that_passes_for_the_hub_s_opens_nothing_beside_the_worker(
    public, monkeypatch, tiny_encoder, tmp_path
):
    from modeling.classifiers.embeddings.word_vectors import pin_vectors

    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.chdir(tmp_path)
    shutil.copytree(tiny_encoder, "lab/model")
    (tmp_path / "words.vec").write_text("1 1\nword 1\n")
    with pytest.raises(InputError, match="is not on this machine"):
        resolve_model("lab/model")
    with pytest.raises(InputError, match=r"is no \.vec or \.bin file"):
        pin_vectors(Source("words.vec"))


def test_the_name_that_an_endpoint_knows_may_be_a_path(public):
    GeneratorSpec("/models/gpt2.gguf", endpoint="lab").check_allowed()
    with pytest.raises(InputError, match=REFUSED):
        GeneratorSpec("/models/gpt2.gguf").check_allowed()


def test_no_route_takes_a_folder_or_tells_whether_it_exists(
    public, classifier, signed_in, tiny_encoder
):
    study, gold_set = classifier.study, classifier.gold_set.pk
    jobs_before = study.jobs.count()

    def answers(folder):
        judged = {"generator": {"model": folder}, "classifier": classifier.pk}
        bodies = {
            "classifiers": {"gold_set": gold_set, "sources": [folder]},
            "audits": judged,
            "trigger-searches": {"gold_set": gold_set, "generator": {"model": folder}},
            "validations": judged | {"trigger": "a b"},
        }
        return [
            signed_in.post(f"/api/studies/{study.slug}/{route}/", body, "application/json").text
            for route, body in bodies.items()
        ]

    there, missing = str(tiny_encoder), f"{tiny_encoder}-missing"
    assert all(REFUSED in answer for answer in answers(there))
    assert [answer.replace(missing, there) for answer in answers(missing)] == answers(there)

    form = {"gold_set": gold_set, "recipe": "quick", "seed": 0, "sources": there}
    assert REFUSED in signed_in.post(reverse("modeling:train", args=[study.slug]), form).text
    file = io.BytesIO(zip_file(classifier).content)
    file.name = "judge.zip"
    page = reverse("modeling:import-classifier", args=[study.slug])
    assert REFUSED in signed_in.post(page, {"file": file}).text
    assert study.jobs.count() == jobs_before


def test_a_page_takes_an_allowed_folder_and_a_command_takes_any(
    public, models, study, signed_in, tiny_encoder, monkeypatch
):
    form = {"gold_set": make_gold_set(study).pk, "recipe": "quick", "seed": 0}
    page = reverse("modeling:train", args=[study.slug])
    assert signed_in.post(page, form | {"sources": f"{models}/bert"}).status_code == 302

    monkeypatch.chdir(tiny_encoder.parent)
    out, flags = io.StringIO(), ["--recipe=quick", f"--encoder={tiny_encoder.name}", "--json"]
    call_command("train", f"--study={study.slug}", *flags, stdout=out, stderr=io.StringIO())
    assert json.loads(out.getvalue())["sources"][0]["name"] == str(tiny_encoder)
