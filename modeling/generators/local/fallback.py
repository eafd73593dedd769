"""Sampling through `transformers.generate`, for architectures that the fast path does not know."""

from collections.abc import Callable, Sequence
from itertools import groupby

import torch
from transformers import StoppingCriteria, StoppingCriteriaList

from modeling.generators.local.causal_model import CausalModel
from modeling.generators.spec import Sampling

Ended = Callable[[list[int]], bool]
"""Whether these new tokens are all that is needed."""


class _WhenEnded(StoppingCriteria):
    def __init__(self, start: int, ended: Ended) -> None:
        self.start, self.ended = start, ended
        self.finished: dict[int, list[int]] = {}

    def __call__(self, input_ids: torch.Tensor, scores: object, **_: object) -> torch.Tensor:
        for row, tokens in enumerate(input_ids[:, self.start :].tolist()):
            if row not in self.finished and self.ended(tokens):
                self.finished[row] = tokens
        done = [row in self.finished for row in range(len(input_ids))]
        return torch.tensor(done, device=input_ids.device)


def sample_with_generate(
    model: CausalModel,
    prompts: Sequence[list[int]],
    sampling: Sampling,
    seed: int,
    ended: Ended,
    batch_size: int = 32,
) -> list[list[int]]:
    """New tokens for each prompt. Only equal lengths share a batch: not every model can pad."""
    written: dict[int, list[int]] = {}
    by_length = sorted(range(len(prompts)), key=lambda row: len(prompts[row]))
    with torch.random.fork_rng(), torch.inference_mode():
        torch.manual_seed(seed)
        for length, group in groupby(by_length, key=lambda row: len(prompts[row])):
            rows = list(group)
            for first in range(0, len(rows), batch_size):
                batch = rows[first : first + batch_size]
                ids = torch.tensor([prompts[row] for row in batch], device=model.network.device)
                stop = _WhenEnded(length, ended)
                output = model.network.generate(
                    ids,
                    attention_mask=torch.ones_like(ids),
                    do_sample=True,
                    temperature=sampling.temperature,
                    top_p=sampling.top_p,
                    top_k=0,  # Left out, it is 50.
                    max_new_tokens=sampling.max_new_tokens,
                    pad_token_id=min(model.stop_ids, default=0),
                    stopping_criteria=StoppingCriteriaList([stop]),
                )
                for place, row in enumerate(batch):
                    written[row] = stop.finished.get(place, output[place, length:].tolist())
    return [written[row] for row in range(len(prompts))]
