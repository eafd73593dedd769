"""Nucleus sampling (Holtzman et al. 2020) without sorting the vocabulary."""

from collections.abc import Callable
from itertools import count

import torch


def draw_from_nucleus(
    probabilities: torch.Tensor, top_p: float, uniforms: Callable[[int], torch.Tensor]
) -> torch.Tensor:
    """One token for each row of `probabilities` (rows, vocabulary), by rejection.

    A token is in the nucleus if the tokens that are more probable hold less than `top_p`. If a
    drawn token is not, the whole nucleus lies among those tokens, so the next draw is from them
    alone. Every round keeps the proportions within the nucleus, which makes this exact, and the
    first round succeeds with probability `top_p` or more. Tokens that tie are in or out together.

    `uniforms(attempt)` gives one number in [0, 1) per row.
    """
    tokens = torch.empty(len(probabilities), dtype=torch.long, device=probabilities.device)
    pending = torch.arange(len(probabilities), device=probabilities.device)
    for attempt in count():
        cumulative = probabilities.cumsum(dim=1)
        point = uniforms(attempt)[pending, None] * cumulative[:, -1:]
        drawn = torch.searchsorted(cumulative, point, right=True)
        drawn.clamp_(max=probabilities.shape[1] - 1)
        tokens[pending] = drawn[:, 0]
        own = probabilities.gather(1, drawn)
        more_probable = torch.where(probabilities > own, probabilities, 0.0)
        outside = (more_probable.sum(dim=1) >= top_p) | (own[:, 0] == 0)
        if not outside.any():
            break
        pending, probabilities = pending[outside], more_probable[outside]
    return tokens
