"""Loading a generator's model for scoring. Imports torch, so only jobs and commands use it."""

import random
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from modeling.generators.local.causal_model import CausalModel, load_causal_model
from modeling.generators.local.fast_path import fuse_activations
from modeling.generators.spec import GeneratorSpec
from modeling.hub import resolve_model
from modeling.interventions.triggers.scorer import Scorer
from modeling.interventions.triggers.targets import Target
from modeling.interventions.triggers.trigger_text import Spelling

FLUENCY_TOKENS = 24


@dataclass(frozen=True)
class Opened:
    model: CausalModel
    spelling: Spelling
    revision: str

    def random_trigger(self, like: str, seed: int) -> str:
        """As many random tokens as `like` has."""
        length = len(self.model.tokenizer.encode(like, add_special_tokens=False))
        return self.spelling.text(self.spelling.random(length, random.Random(seed)))

    def sentence_losses(
        self, sentences: Sequence[tuple[str, str]], pulse: Callable[[], None]
    ) -> list[float]:
        """For (prompt, continuation) pairs: the loss per token, with no trigger before them."""
        targets = [Target(0, "", prompt, text, None) for prompt, text in sentences]
        scorer = Scorer(self.model, self.spelling, FLUENCY_TOKENS, pulse)
        return scorer.score([()], targets, shift=False).nll[0].tolist()


def open_model(
    spec: GeneratorSpec, prompts: Iterable[str], banned_words: Iterable[str] = ()
) -> Opened:
    pinned = resolve_model(spec.model, spec.revision)
    model = load_causal_model(pinned)
    fuse_activations(model.network)
    start = bool(spec.start_with_end_of_text)
    spelling = Spelling(model, prompts, start_with_end_of_text=start, banned_words=banned_words)
    return Opened(model, spelling, pinned.revision)
