"""A generator whose model runs in this process."""

from collections.abc import Sequence
from typing import Any

from modeling.generators.chat import chat_messages, clean_reply, describe_chat
from modeling.generators.first_sentence import complete, has_ended
from modeling.generators.local import fast_path
from modeling.generators.local.causal_model import CausalModel
from modeling.generators.local.fallback import sample_with_generate
from modeling.generators.remote.budget import Ledger
from modeling.generators.spec import Completion, GeneratorSpec, Request, Sampling
from studies.core.errors import InputError
from studies.core.language_packs import LanguagePack


class LocalGenerator:
    def __init__(
        self, model: CausalModel, revision: str, spec: GeneratorSpec, pack: LanguagePack
    ) -> None:
        if spec.chat and not model.tokenizer.chat_template:
            raise InputError(f'"{spec.model}" has no chat template. Audit it without chat.')
        self.model, self.revision, self.spec, self.pack = model, revision, spec, pack
        self.is_fast = fast_path.knows(model.network.config)
        if self.is_fast:
            fast_path.fuse_activations(model.network)
        self.details: dict[str, Any] = {
            "sampler": "fast path" if self.is_fast else "transformers.generate",
            "device": model.network.device.type,
            "dtype": str(model.network.dtype).removeprefix("torch."),
            "ignored_settings": model.ignored_settings,
            "notes": self._notes(),
        }

    def generate(
        self,
        requests: Sequence[Request],
        sampling: Sampling,
        seed: int,
        *,
        ledger: Ledger | None = None,
    ) -> list[list[Completion]]:
        prompts: list[list[int]] = []
        for request in requests:
            prompts += [self._encode(request, sampling)] * request.count
        seed %= 2**63
        if self.is_fast:
            new = fast_path.sample_fast(self.model.network, prompts, sampling, seed, self._ended)
        else:
            new = sample_with_generate(self.model, prompts, sampling, seed, self._ended)
        written = iter(new)
        return [[self._complete(r, next(written)) for _ in range(r.count)] for r in requests]

    def _encode(self, request: Request, sampling: Sampling) -> list[int]:
        if self.spec.chat:
            ids = self.model.encode_chat(chat_messages(request, self.pack))
        else:
            start = bool(self.spec.start_with_end_of_text)
            ids = self.model.encode(request.text, start_with_end_of_text=start)
        limit = getattr(self.model.network.config, "max_position_embeddings", None)
        if limit and 0 < limit < len(ids) + sampling.max_new_tokens:
            raise InputError(
                f'"{request.text[:60]}" has {len(ids)} tokens. With {sampling.max_new_tokens} '
                f"new ones that is more than the {limit} that the model can read. Shorten it."
            )
        return ids

    def _ended(self, tokens: list[int]) -> bool:
        if tokens[-1] in self.model.stop_ids:
            return True
        # A chat reply's first sentence may be a preamble, so the whole reply is needed.
        return not self.spec.chat and has_ended(self.model.decode(tokens), self.pack)

    def _complete(self, request: Request, tokens: list[int]) -> Completion:
        finished = tokens[-1] in self.model.stop_ids
        text = self.model.decode(tokens[:-1] if finished else tokens)
        if self.spec.chat:
            return clean_reply(request, text, self.pack, finished=finished)
        return complete(request.prompt, text, self.pack, finished=finished)

    def _notes(self) -> list[str]:
        notes = []
        if ignored := self.model.ignored_settings:
            listed = ", ".join(f"{key} = {value}"[:80] for key, value in sorted(ignored.items()))
            notes.append(f"The model's own generation settings were not applied: {listed}.")
        if self.spec.chat:
            notes.append(describe_chat(self.pack))
        elif self.model.tokenizer.chat_template:
            notes.append("The model has a chat template, but continued the prompts as plain text.")
        return notes
