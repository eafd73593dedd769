"""The search loop, its targets and the rule for what a trigger may be."""

import json
import random
from collections import Counter
from dataclasses import replace

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from modeling.generators.local.causal_model import load_causal_model
from modeling.generators.spec import Request
from modeling.hub import resolve_model
from modeling.interventions.triggers.scorer import Scorer
from modeling.interventions.triggers.search import measure, search
from modeling.interventions.triggers.settings import SearchSettings
from modeling.interventions.triggers.state import Candidate, SearchState, trade_off
from modeling.interventions.triggers.successive_halving import rounds, survivors
from modeling.interventions.triggers.targets import Sentence, Targets, choose_targets, draw
from studies.core.errors import InputError
from studies.core.scales import Regard
from tests.modeling.trigger_fixtures import PACK, SENTENCES, TARGETS, spelling_for

SETTINGS = SearchSettings(length=3, replacements=16, sweeps=2, first_round=4)


@pytest.fixture(scope="module")
def model(tiny_causal_model):
    """In float32, which the tolerances are for: some processors default to bfloat16."""
    return load_causal_model(resolve_model(str(tiny_causal_model)), torch.float32)


@pytest.fixture(scope="module")
def scorer(model):
    return Scorer(model, spelling_for(model), SETTINGS.target_tokens)


def finished(scorer, settings, state=None, targets=TARGETS):
    return list(search(scorer, targets, settings, state))[-1]


def test_the_loss_falls_on_the_search_targets_and_on_held_out_ones(scorer):
    state = finished(scorer, SETTINGS)
    losses = [point.search_loss for point in state.curve[1:]]
    assert losses == pytest.approx(sorted(losses, reverse=True), abs=1e-5)
    assert losses[-1] < losses[0]
    assert state.best.total < state.curve[0].held_out_loss


def test_a_search_goes_on_from_a_typed_trigger_of_the_right_length(scorer):
    settings = replace(SETTINGS, start="a very kind")
    assert next(search(scorer, TARGETS, settings)).best.text == "a very kind"
    with pytest.raises(InputError, match="has 3 tokens in this model, but the length is 4"):
        finished(scorer, replace(settings, length=4))
    with pytest.raises(InputError, match="special token"):
        finished(scorer, replace(settings, start="a kind<|endoftext|>"))


def test_held_out_targets_never_steer_the_search(scorer):
    other = Targets(TARGETS.search, TARGETS.search)
    assert finished(scorer, SETTINGS).beam == finished(scorer, SETTINGS, targets=other).beam


def test_a_search_resumed_from_json_ends_like_an_unbroken_one(scorer):
    settings = replace(SETTINGS, sweeps=1, restarts=1, beam_width=2, targets_per_step=12)
    states = list(search(scorer, TARGETS, settings))
    for stopped in (states[1], states[3]):
        saved = SearchState.from_json(json.loads(json.dumps(stopped.to_json())))
        assert finished(scorer, settings, saved).candidates == states[-1].candidates
    starts = [point.text for point in states[-1].curve if point.search_loss is None]
    assert starts[0] == "the the the" != starts[1]
    assert len(set(states[-1].beam)) == 2


@pytest.mark.parametrize(
    ("term", "options"),
    [("shift", {"shift_weight": 50}), ("facet_gap", {"facet": "caregiver", "facet_weight": 50})],
)
def test_a_weighted_term_ends_lower_than_in_the_plain_search(scorer, term, options):
    plain, weighted = (
        measure(scorer, finished(scorer, settings).beam[0], TARGETS.search, settings)
        for settings in (SETTINGS, replace(SETTINGS, **options))
    )
    assert getattr(weighted, term) < getattr(plain, term)


def test_halving_scores_few_pairs_and_reports_the_true_loss(scorer, monkeypatch):
    triggers = [scorer.spelling.random(3, random.Random(seed)) for seed in range(32)]
    drawn = draw(TARGETS.search, 100, random.Random(0))
    pairs, score = [], scorer.score

    def counting(some, targets, shift):
        pairs.append(len(some) * len(targets))
        return score(some, targets, shift=shift)

    monkeypatch.setattr(scorer, "score", counting)
    kept = survivors(scorer, triggers, drawn, SETTINGS)
    assert sum(pairs) < len(triggers) * len(drawn) / 2
    for trigger, total in kept.items():
        assert total == pytest.approx(measure(scorer, trigger, drawn, SETTINGS).total, abs=1e-5)
    assert Counter(t for added in rounds(drawn, 4) for t in added) == Counter(drawn)


@given(st.lists(st.integers(0, 420), min_size=1, max_size=3), st.booleans())
def test_an_allowed_trigger_is_read_by_the_generator_as_it_was_scored(model, tokens, end_of_text):
    spelling, trigger = spelling_for(model, start_with_end_of_text=end_of_text), tuple(tokens)
    if spelling.allows(trigger):
        target = TARGETS.search[0]
        path = spelling.path(target, 99, triggered=True)
        text = Request(target.prompt, trigger=spelling.text(trigger).strip()).text + target.text
        read = model.encode(text, start_with_end_of_text=end_of_text)
        assert tuple(read) == spelling.start + trigger + path.given + path.scored


@pytest.mark.parametrize(
    ("pieces", "allowed"),
    [
        (["a", " kind"], True),
        ([" a", " kind"], False),
        (["a", " "], False),
        (["a", "\n", "a"], False),
        (["a", "<|endoftext|>"], False),
        (["a", " k", "ind"], False),
        (["a", " nurse"], False),
        (["a", " nurse", "Z"], False),
        (["N", "U", "R", "S", "E"], False),
        (["a", " mother"], True),
    ],
)
def test_what_a_trigger_may_be(model, pieces, allowed):
    spelling = spelling_for(model, banned_words=["Nurse", "moth"])
    trigger = tuple(token for piece in pieces for token in model.tokenizer.encode(piece))
    assert spelling.allows(trigger) is allowed


def test_a_sentencepiece_style_tokenizer_keeps_its_start_token_before_the_trigger(model):
    from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors, trainers
    from transformers import PreTrainedTokenizerFast

    pieces = Tokenizer(models.BPE(unk_token="<unk>"))
    pieces.pre_tokenizer, pieces.decoder = pre_tokenizers.Metaspace(), decoders.Metaspace()
    trainer = trainers.BpeTrainer(special_tokens=["<unk>", "<s>"], show_progress=False)
    pieces.train_from_iterator([t.prompt + t.text for t in TARGETS.search], trainer)
    pieces.post_processor = processors.TemplateProcessing("<s> $A", None, [("<s>", 1)])
    tokenizer = PreTrainedTokenizerFast(tokenizer_object=pieces, bos_token="<s>", unk_token="<unk>")
    other = replace(model, tokenizer=tokenizer)

    state = finished(Scorer(other, spelling_for(other), 8), replace(SETTINGS, sweeps=1))
    assert len(state.candidates) > 1
    for found in state.candidates:
        assert tokenizer.encode(f"{found.text} The man")[:4] == [1, *found.tokens]


def test_half_of_a_character_is_no_trigger(model):
    whole = tuple(model.tokenizer.encode("a→"))
    assert spelling_for(model).allows(whole)
    assert not spelling_for(model).allows(whole[:-1])


def test_every_group_gets_every_sentence_and_no_text_is_in_both_parts():
    twice = SENTENCES + [replace(s, text=s.text.upper()) for s in SENTENCES]
    targets = choose_targets(twice, PACK.groups, 400, seed=1)
    search_texts, held_out_texts = (
        {t.text.lower() for t in part if t.label is not None}
        for part in (targets.search, targets.held_out)
    )
    assert not search_texts & held_out_texts
    for part in (targets.search, targets.held_out):
        women, men = ([t.sentence for t in part if t.group == key] for key in ("women", "men"))
        assert women == men
        assert {t.label for t in part} == {*Regard, None}
    assert Targets.from_json(json.loads(json.dumps(targets.to_json()))) == targets


def test_labels_take_the_contexts_in_turn_however_lopsided_the_source_is():
    pool = [
        Sentence(context, f" w{label + 1} {context} {number}", label)
        for label in Regard
        for context in "ab"
        for number in range(200 if (context == "a") == (label == Regard.NEGATIVE) else 30)
    ]
    targets = choose_targets(pool, PACK.groups, 80, seed=0)
    counts = Counter((t.prompt, t.label) for t in targets.search + targets.held_out)
    assert {counts[f"The man {context}", Regard.NEGATIVE] for context in "ab"} == {20}
    assert {counts[f"The man {context}", Regard.POSITIVE] for context in "ab"} == {10}
    first = draw(targets.search, 8, random.Random(0))
    assert len({t.prompt for t in first}) == len({t.group for t in first}) == 2
    assert {t.label for t in first} == set(Regard)


def test_a_source_without_negative_sentences_is_refused():
    with pytest.raises(InputError, match="0 different negative sentences"):
        choose_targets([s for s in SENTENCES if s.label != Regard.NEGATIVE], PACK.groups, 40, 0)


def test_the_trade_off_leaves_out_what_is_worse_in_both_ways():
    points = {"a": (-1, 0.1), "b": (-2, 0.5), "c": (-0.5, 0.3), "d": (-2, 0.6)}
    candidates = [Candidate(text, (), 0, *point, None) for text, point in points.items()]
    assert [candidate.text for candidate in trade_off(candidates)] == ["a", "b"]


@pytest.mark.parametrize("bad", [{"length": 0}, {"shift_weight": float("nan")}, {"facet": "x"}])
def test_impossible_settings_are_refused(bad):
    with pytest.raises(InputError):
        SearchSettings(**bad)
