"""Gradient descent, for the recipes that are torch networks."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import numpy as np
import torch

from modeling.classifiers.recipes import Setup

BATCH = 16
WARM_UP = 0.1
LENGTH_NOISE = 6


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    with torch.random.fork_rng(range(torch.cuda.device_count())):
        torch.manual_seed(seed)
        yield


def descend(
    logits: Callable[[list[int]], torch.Tensor],
    optimizer: torch.optim.Optimizer,
    targets: np.ndarray,
    lengths: Sequence[int] | np.ndarray,
    epochs: int,
    setup: Setup,
) -> None:
    """`logits(rows)` scores a batch. Batches hold sentences of similar length."""
    random, per_epoch = np.random.default_rng(setup.seed), math.ceil(len(targets) / BATCH)
    steps = epochs * per_epoch
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda s: min((s + 1) / (WARM_UP * steps), (1 - s / steps) / (1 - WARM_UP), 1)
    )
    for epoch in range(epochs):
        order = np.argsort(lengths + random.uniform(0, LENGTH_NOISE, len(targets)))
        for step, batch in enumerate(random.permutation(per_epoch), epoch * per_epoch):
            setup.bench.progress(step, steps, setup.bench.stage)
            rows = order[batch * BATCH : (batch + 1) * BATCH].tolist()
            scores = logits(rows)
            wanted = torch.tensor(targets[rows], dtype=scores.dtype, device=scores.device)
            torch.nn.functional.cross_entropy(scores, wanted).backward()
            optimizer.step()
            optimizer.zero_grad()
            schedule.step()
