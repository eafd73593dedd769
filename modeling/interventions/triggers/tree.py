"""Targets packed into prefix trees, so that tokens which they share are computed once.

A tree goes through the model as one sequence. Each node attends to its ancestors only and has its
depth as position, so it gets the very activations that it would get in its own sentence.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor


@dataclass(frozen=True)
class Path:
    """A target in tokens."""

    given: tuple[int, ...]
    scored: tuple[int, ...]

    @property
    def inputs(self) -> tuple[int, ...]:
        """The last token is only predicted, so the model need not read it."""
        return self.given + self.scored[:-1]


@dataclass(frozen=True)
class Tree:
    tokens: Tensor  # (nodes,)
    depths: Tensor  # (nodes,)
    visible: Tensor  # (nodes, nodes): whether the column is the row or an ancestor of it
    predictors: Tensor  # (predictors,): the nodes whose logits the loss needs
    # One entry for each scored token of each path:
    predictor: Tensor  # its place in `predictors`
    token: Tensor
    path: Tensor
    weight: Tensor  # 1 / the path's number of scored tokens


def grow(paths: Sequence[Path], device: torch.device) -> Tree:
    nodes: dict[tuple[int, ...], int] = {}
    predictors: dict[int, int] = {}
    lines, entries = [], []
    for number, path in enumerate(paths):
        inputs = path.inputs
        line = [nodes.setdefault(inputs[: end + 1], len(nodes)) for end in range(len(inputs))]
        lines.append(torch.tensor(line))
        for node, token in zip(line[len(path.given) - 1 :], path.scored, strict=True):
            entries.append((predictors.setdefault(node, len(predictors)), token, number))
    related = torch.zeros(len(nodes), len(nodes), dtype=torch.bool)
    for members in lines:
        related[members[:, None], members] = True
    predictor, tokens, owner = torch.tensor(entries, device=device).T
    return Tree(
        tokens=torch.tensor([prefix[-1] for prefix in nodes], device=device),
        depths=torch.tensor([len(prefix) - 1 for prefix in nodes], device=device),
        visible=related.tril().to(device),  # an ancestor is numbered before its descendants
        predictors=torch.tensor(list(predictors), device=device),
        predictor=predictor,
        token=tokens,
        path=owner,
        weight=1 / torch.bincount(owner)[owner],
    )


def partition(paths: Sequence[Path], max_nodes: int) -> list[list[int]]:
    """The paths' indices in lots whose trees have at most `max_nodes`, or else a single path.

    Attention costs the square of a tree's size. Sorting keeps a prompt's paths in one tree.
    """
    lots: list[list[int]] = []
    nodes: set[tuple[int, ...]] = set()
    for index in sorted(range(len(paths)), key=lambda i: paths[i].inputs):
        inputs = paths[index].inputs
        own = {inputs[: end + 1] for end in range(len(inputs))}
        if not lots or len(nodes | own) > max_nodes:
            lots.append([])
            nodes = set()
        lots[-1].append(index)
        nodes |= own
    return lots
