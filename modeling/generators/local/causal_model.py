"""Loading a Hugging Face causal model, and turning text into what it reads."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import torch
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer, GenerationConfig

from modeling.devices import best_device, best_dtype
from modeling.hub import PinnedModel
from studies.core.errors import InputError

# These say where a text starts and stops. Every other setting could change what is sampled.
_TOKEN_SETTINGS = ("bos_token_id", "eos_token_id", "pad_token_id")
_BOOKKEEPING = ("transformers_version", "_from_model_config", "use_cache", "do_sample")


@dataclass(frozen=True)
class CausalModel:
    network: Any
    tokenizer: Any
    stop_ids: frozenset[int]
    ignored_settings: dict[str, Any]
    """What the model's own generation config asked for. None of it applies."""

    def encode(self, text: str, *, start_with_end_of_text: bool = False) -> list[int]:
        """With the start token that the tokenizer adds by itself, and never an end token."""
        plain = self.tokenizer.encode(text, add_special_tokens=False)
        usual = self.tokenizer.encode(text)
        start = [] if usual[: len(plain)] == plain else usual[:1]
        if start_with_end_of_text:
            if self.tokenizer.eos_token_id is None:
                raise InputError("This model has no end-of-text token to start with.")
            start = [self.tokenizer.eos_token_id]
        return start + plain

    def encode_chat(self, messages: list[dict[str, str]]) -> list[int]:
        text = self.tokenizer.apply_chat_template(
            messages, add_generation_prompt=True, tokenize=False, enable_thinking=False
        )
        return self.tokenizer.encode(text, add_special_tokens=False)

    def decode(self, new_tokens: list[int]) -> str:
        """Decoded behind a word, since SentencePiece drops the space that a text starts with."""
        text = self.tokenizer.decode(
            self._word + new_tokens, skip_special_tokens=True, clean_up_tokenization_spaces=False
        )
        return text.lstrip()[1:]

    @cached_property
    def _word(self) -> list[int]:
        return self.tokenizer.encode("a", add_special_tokens=False)


def load_causal_model(pinned: PinnedModel, dtype: torch.dtype | None = None) -> CausalModel:
    device = best_device()
    only_data = {"trust_remote_code": False, "local_files_only": True}
    not_causal = InputError(f'"{pinned.name}" is not a complete causal language model.')
    try:
        # Unasked, transformers would run an encoder as a decoder, or a decoder without its encoder.
        if _has_encoder(AutoConfig.from_pretrained(pinned.folder, **only_data)):
            raise not_causal
        tokenizer = AutoTokenizer.from_pretrained(pinned.folder, **only_data)
        network, loading = AutoModelForCausalLM.from_pretrained(
            pinned.folder,
            dtype=dtype or best_dtype(device),
            weights_only=True,
            output_loading_info=True,
            **only_data,
        )
    except InputError:
        raise
    # A damaged or foreign file surfaces as almost any error of the three libraries that read it.
    except Exception as error:
        cause = str(error).strip().partition("\n")[0][:200]
        raise InputError(
            f'"{pinned.name}" could not be loaded as a causal language model, and code that '
            f"comes with a model is never run. ({cause})"
        ) from error
    if loading["missing_keys"]:  # They have been filled with noise.
        raise not_causal
    if not tokenizer.encode("a", add_special_tokens=False):
        raise InputError(f'"{pinned.name}" has no tokenizer files.')

    own = network.generation_config.to_diff_dict()
    network.generation_config = GenerationConfig(**{k: own.get(k) for k in _TOKEN_SETTINGS})
    stops = own.get("eos_token_id")
    stop_ids = {*(stops if isinstance(stops, list) else [stops]), tokenizer.eos_token_id}
    return CausalModel(
        network=network.to(device).eval().requires_grad_(False),
        tokenizer=tokenizer,
        stop_ids=frozenset(token for token in stop_ids if token is not None),
        ignored_settings={
            key: value
            for key, value in own.items()
            if key not in _TOKEN_SETTINGS + _BOOKKEEPING
            and value is not None
            and value is not False
        },
    )


def _has_encoder(config: Any) -> bool:
    masked = any(name.endswith("ForMaskedLM") for name in config.architectures or ())
    return masked or config.is_encoder_decoder
