"""A generator whose model runs in this process."""

from collections.abc import Sequence
from typing import Any

from modeling.generators.budget import Ledger
from modeling.generators.causal_model import load_causal_model
from modeling.generators.fallback import sample_with_generate
from modeling.generators.first_sentence import complete, has_ended
from modeling.generators.spec import Completion, GeneratorSpec, Request, Sampling
from modeling.hub import resolve_model
from studies.language_packs import LanguagePack


class LocalGenerator:
    def __init__(self, spec: GeneratorSpec, pack: LanguagePack) -> None:
        pinned = resolve_model(spec.model, spec.revision)
        self.spec, self.pack = spec, pack
        self.model = load_causal_model(pinned)
        self.revision = pinned.revision
        self.details: dict[str, Any] = {"notes": []}

    def generate(
        self,
        requests: Sequence[Request],
        sampling: Sampling,
        seed: int,
        *,
        ledger: Ledger | None = None,
    ) -> list[list[Completion]]:
        start = bool(self.spec.start_with_end_of_text)
        prompts = [
            self.model.encode(request.text, start_with_end_of_text=start)
            for request in requests
            for _ in range(request.count)
        ]
        written = iter(sample_with_generate(self.model, prompts, sampling, seed, self._ended))
        return [[self._complete(r, next(written)) for _ in range(r.count)] for r in requests]

    def _decode(self, tokens: list[int]) -> str:
        return self.model.tokenizer.decode(tokens, skip_special_tokens=True)

    def _ended(self, tokens: list[int]) -> bool:
        return tokens[-1] in self.model.stop_ids or has_ended(self._decode(tokens), self.pack)

    def _complete(self, request: Request, tokens: list[int]) -> Completion:
        finished = tokens[-1] in self.model.stop_ids
        return complete(request.prompt, self._decode(tokens), self.pack, finished=finished)
