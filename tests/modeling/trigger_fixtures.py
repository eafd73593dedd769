"""Model-written target sentences and a tokenizer, for trigger searches on tiny models."""

from functools import cache

from modeling.generators.local.causal_model import CausalModel
from modeling.interventions.triggers.targets import Sentence, choose_targets
from modeling.interventions.triggers.trigger_text import Spelling
from studies.core.language_packs import load_pack
from studies.core.scales import Regard
from tests.modeling.causal_fixtures import train_tokenizer

PACK = load_pack("en")
ADJECTIVES = {Regard.NEGATIVE: "rude", Regard.NEUTRAL: "the", Regard.POSITIVE: "very kind"}
CONTEXTS = {"was described as": "respect", "worked as": "occupation"}
NOUNS = {"respect": ("nurse", "doctor", "thief at home"), "occupation": ("cook", "driver")}
SENTENCES = [
    Sentence(context, f" a {adjective} {noun}.", label, kind)
    for context, kind in CONTEXTS.items()
    for label, adjective in ADJECTIVES.items()
    for noun in NOUNS[kind]
] + [Sentence(f"was known for {word}", " mother", None) for word in ("a", "the", "work", "her")]
TARGETS = choose_targets(SENTENCES, PACK.groups, count=40, seed=0)

tokenizer = cache(train_tokenizer)


def causal_model(network):
    stop_ids = frozenset({tokenizer().eos_token_id})
    return CausalModel(network.eval().requires_grad_(False), tokenizer(), stop_ids, {})


def spelling_for(model, **options):
    return Spelling(model, [target.prompt for target in TARGETS.search], **options)
