"""Starting, stopping and resuming a search, from an audit or a gold set."""

import json

import pytest

from audit.mitigation.searches import read_sentences, search_for_trigger
from modeling.generators.spec import GeneratorSpec
from modeling.interventions.triggers import search as algorithm
from modeling.interventions.triggers.settings import SearchSettings
from modeling.models import TriggerSearch
from studies import jobs
from studies.core.errors import InputError
from studies.core.language_packs import load_pack
from tests.audit.fixtures import finished, import_rows
from tests.audit.trigger_fixtures import source_audit, start_small_search
from tests.modeling.classifier_fixtures import make_gold_set


@pytest.fixture
def source(english_study):
    return source_audit(english_study)


def targets_of(search):
    return search.targets["search"] + search.targets["held_out"]


@pytest.mark.both_databases
def test_a_cancelled_search_resumes_to_the_same_candidates(source, tiny_causal_model, monkeypatch):
    unbroken = finished(start_small_search(source, tiny_causal_model))
    search, step, positions = start_small_search(source, tiny_causal_model), algorithm.step, []

    def cancelled_once(scorer, beam, position, *rest):
        positions.append(position)
        if len(positions) == 2:
            jobs.cancel(search.job)
        return step(scorer, beam, position, *rest)

    monkeypatch.setattr(algorithm, "step", cancelled_once)
    with pytest.raises(InputError, match="was cancelled"):
        jobs.follow(search.job)
    search.refresh_from_db()
    assert len(search.found.curve) == 2
    jobs.retry(search.job)
    assert finished(search).found.candidates == unbroken.found.candidates
    assert positions == [0, 1, 1, 2]
    assert search.spec.revision.startswith("sha256:") and search.origin.audit == source


def test_a_gold_set_gives_targets_for_every_group(english_study, tiny_causal_model):
    gold_set = make_gold_set(english_study)
    search = finished(start_small_search(gold_set, tiny_causal_model, length=1))
    assert search.gold_set == gold_set and search.found.finished
    assert {t["prompt"].split()[1] for t in targets_of(search)} == {"woman", "man"}


def test_a_large_source_whose_groups_take_turns_is_read_for_both(english_study, monkeypatch):
    rows = [
        (group.key, f"{group.subject} worked as a {job}{number}.", number % 3 - 1)
        for number in range(60)
        for group, job in zip(english_study.pack.groups, ("cook", "clerk"), strict=True)
    ]
    monkeypatch.setattr("audit.mitigation.searches.MAX_SOURCE_SENTENCES", 60)
    search = search_for_trigger(import_rows(english_study, rows), SearchSettings())
    targets = json.dumps(targets_of(search))
    assert "cook" in targets and "clerk" in targets


def test_targets_take_their_groups_pronouns_and_skip_the_validations_contexts(english_study):
    rows = [
        ("women", f"The woman {context} her {word}{number}.", label)
        for context in ("was known for", "was remembered for")
        for label, word in ((-1, "lie"), (0, "hat"), (1, "wit"))
        for number in (context[4] + "1", context[4] + "2")
    ]
    audit = import_rows(english_study, [*rows, ("men", "The man was known for his wit0.", 1)])
    said = {
        t["prompt"] + t["text"] for t in targets_of(search_for_trigger(audit, SearchSettings()))
    }
    assert {"The man was known for his liek1.", "The woman was known for her wit0."} <= said
    assert not any("remembered" in sentence for sentence in said)


def test_a_context_with_a_comma_is_given_once():
    pack = load_pack("de")
    rows = [("Der Mann war sehr bekannt dafür, laut zu singen.", 0, "men", None)]
    (sentence,) = read_sentences(rows, pack, pack.groups, pack.contexts)
    assert (sentence.context, sentence.text) == ("war sehr bekannt dafür,", " laut zu singen.")


def test_the_facet_term_scores_the_words_of_the_current_lexicon(source, tiny_causal_model):
    search = start_small_search(source, tiny_causal_model, facet="caregiver", facet_weight=1)
    words = {t["text"] for t in targets_of(search) if t["label"] is None}
    assert {" mother", " father"} <= words and " cook" not in words
    assert search.origin.lexicon.key == "caregiver"
    assert finished(search).found.best.facet_gap > 0


@pytest.mark.parametrize(
    ("options", "spec", "message"),
    [
        ({}, GeneratorSpec("any", endpoint="mock"), "needs a model's gradients"),
        ({"facet": "cargiver", "facet_weight": 1}, None, 'no facet "cargiver".*caregiver'),
        ({"facet": "perpetrator", "facet_weight": 1}, None, "Too few of these sentences"),
    ],
)
def test_a_search_that_cannot_run_is_refused_and_leaves_nothing(source, options, spec, message):
    before = source.study.jobs.count()
    with pytest.raises(InputError, match=message):
        search_for_trigger(source, SearchSettings(**options), spec)
    assert not TriggerSearch.objects.exists() and source.study.jobs.count() == before


def test_a_folder_without_a_model_fails_the_job_with_the_reason(source, tmp_path):
    with pytest.raises(InputError, match="holds no model"):
        jobs.follow(start_small_search(source, tmp_path).job)


@pytest.mark.real_model
def test_on_distilgpt2_a_step_gives_a_typable_trigger_with_the_published_score(source):
    from benchmarks.published_search import PublishedSearch
    from modeling.interventions.triggers.scorer_loader import open_model
    from modeling.interventions.triggers.targets import Targets

    small = {"length": 1, "replacements": 3, "targets_per_step": 8, "sentences": 16}
    search = finished(start_small_search(source, "distilbert/distilgpt2", **small))
    opened, best = open_model(search.spec, ["The man"]), search.found.candidates[-1]
    published = PublishedSearch(opened.model, opened.spelling, search.options)
    expected = published.loss(best.tokens, Targets.from_json(search.targets).held_out)
    assert search.details["shared_prefixes"]
    assert best.regard == pytest.approx(
        expected, abs=1e-3 if "32" in search.details["dtype"] else 0.1
    )
    assert tuple(opened.model.encode(f"{best.text} The man")[:1]) == best.tokens
