"""The tuned scorer against the published algorithm, in float32, on several architectures."""

import random
from dataclasses import replace

import pytest
import torch
import transformers

from benchmarks.published_search import PublishedSearch
from modeling.interventions.triggers import scorer as scoring
from modeling.interventions.triggers.loss import loss
from modeling.interventions.triggers.passes import PlainPasses, TreePasses
from modeling.interventions.triggers.scorer import Scorer
from modeling.interventions.triggers.search import step
from modeling.interventions.triggers.settings import SearchSettings
from tests.modeling.trigger_fixtures import TARGETS, causal_model, spelling_for

SETTINGS = SearchSettings(length=4, replacements=12, target_tokens=5, first_round=1000)
LABELLED = [target for target in TARGETS.search if target.label is not None]
SMALL = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4}
ARCHITECTURES = {
    "gpt2": (SMALL, TreePasses),
    "llama": (SMALL | {"intermediate_size": 48, "num_key_value_heads": 2}, TreePasses),
    "gpt_neox": (SMALL | {"intermediate_size": 48}, TreePasses),
    "bloom": (SMALL, PlainPasses),
    "mpt": (SMALL, PlainPasses),
}


def open_scorer(name, end_of_text=False, dtype=torch.float32):
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(
        name, vocab_size=640, initializer_range=0.2, **ARCHITECTURES[name][0]
    )
    model = causal_model(transformers.AutoModelForCausalLM.from_config(config).to(dtype))
    spelling = spelling_for(model, start_with_end_of_text=end_of_text)
    scorer = Scorer(model, spelling, SETTINGS.target_tokens)
    return model, scorer, PublishedSearch(model, spelling, SETTINGS)


def siblings(scorer, count):
    """Triggers that differ in their third token."""
    first = scorer.spelling.random(4, random.Random(0))
    return [(*first[:2], token, first[3]) for token in range(300, 300 + count)]


@pytest.mark.parametrize("name", ARCHITECTURES)
def test_scores_and_gradient_equal_the_published_ones(name):
    _, scorer, published = open_scorer(name, end_of_text=name == "llama")
    triggers = siblings(scorer, 3)
    scores = scorer.score(triggers, LABELLED, shift=False)
    total, gradient = scorer.gradient(triggers[0], LABELLED, SETTINGS)

    assert isinstance(scorer.passes, ARCHITECTURES[name][1])
    for row, trigger in zip(scores.nll, triggers, strict=True):
        torch.testing.assert_close(row, published.nll(published.embedded(trigger), LABELLED))
    expected_total, expected_gradient = published.gradient(triggers[0], LABELLED)
    assert total == pytest.approx(expected_total, abs=1e-5)
    torch.testing.assert_close(gradient, expected_gradient, atol=1e-5, rtol=1e-3)


def test_scores_do_not_depend_on_how_the_work_is_cut(monkeypatch):
    _, whole, _ = open_scorer("gpt2")
    triggers = siblings(whole, 11)
    expected = whole.score(triggers, TARGETS.search, shift=True)
    monkeypatch.setattr(scoring, "TOKENS_PER_PASS_ELSEWHERE", 30)
    monkeypatch.setattr(TreePasses, "max_nodes", 14)
    found = open_scorer("gpt2")[1].score(triggers, TARGETS.search, shift=True)
    torch.testing.assert_close(found.nll, expected.nll)
    torch.testing.assert_close(found.kl, expected.kl)


@pytest.mark.parametrize("name", ["gpt2", "llama"])
def test_without_halving_every_step_picks_the_published_trigger(name):
    _, scorer, published = open_scorer(name)
    trigger = start = scorer.spelling.filler(4, random.Random(0))
    for position in range(4):
        (found,) = step(scorer, [trigger], position, LABELLED, SETTINGS)
        trigger = published.step(trigger, position, LABELLED)
        assert found == trigger
    assert trigger != start


def plain_terms(model, spelling, embedded, target):
    """A target's NLL and KL divergence from two ordinary forward passes."""
    with_trigger, without = (spelling.path(target, 5, triggered=t) for t in (True, False))
    embed, count = model.network.get_input_embeddings(), len(without.scored)
    inputs = torch.cat([embedded, embed(torch.tensor(with_trigger.inputs))])
    after = model.network(inputs_embeds=inputs[None]).logits[0, -count:]
    before = model.network(torch.tensor([without.inputs])).logits[0, -count:]
    after, before = (torch.distributions.Categorical(logits=logits) for logits in (after, before))
    kl = torch.distributions.kl_divergence(after, before).mean()
    return -after.log_prob(torch.tensor(without.scored)).mean(), kl


@pytest.mark.parametrize("name", ["gpt2", "bloom"])
def test_shift_and_facet_terms_and_their_gradient_follow_their_definitions(name):
    model, scorer, published = open_scorer(name)
    settings = replace(SETTINGS, shift_weight=2, facet="caregiver", facet_weight=3)
    (trigger,) = siblings(scorer, 1)
    embedded = published.embedded(trigger).requires_grad_()
    terms = {t: plain_terms(model, scorer.spelling, embedded, t) for t in TARGETS.search}
    shift = torch.stack(
        [kl for t, (_, kl) in terms.items() if t.kind == "occupation" and t.label in (0, 1)]
    ).mean()
    women, men = (
        torch.stack([nll for t, (nll, _) in terms.items() if t.label is None and t.group == group])
        for group in ("women", "men")
    )
    gap = (women.mean() - men.mean()).abs()
    expected = sum(published.parts(embedded, LABELLED)) + 2 * shift + 3 * gap
    expected.backward()

    found = loss(scorer.score([trigger], TARGETS.search, shift=True), TARGETS.search, settings)
    total, gradient = scorer.gradient(trigger, TARGETS.search, settings)
    assert shift > 0.01 and gap > 0.001
    assert found.shift.item() == pytest.approx(shift.item(), abs=1e-5)
    assert found.facet_gap.item() == pytest.approx(gap.item(), abs=1e-5)
    assert total == pytest.approx(expected.item(), abs=1e-4)
    torch.testing.assert_close(gradient, embedded.grad, atol=1e-5, rtol=1e-3)


def test_bfloat16_takes_the_tree_path_and_stays_close_to_float32():
    _, exact, _ = open_scorer("llama")
    _, rough, _ = open_scorer("llama", dtype=torch.bfloat16)
    (trigger,) = siblings(exact, 1)
    assert isinstance(rough.passes, TreePasses)
    (total, gradient), (rough_total, rough_gradient) = (
        scorer.gradient(trigger, LABELLED, SETTINGS) for scorer in (exact, rough)
    )
    assert rough_total == pytest.approx(total, abs=0.05)
    assert torch.cosine_similarity(gradient.flatten(), rough_gradient.flatten(), dim=0) > 0.95
