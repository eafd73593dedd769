"""Two ways to take a tree of targets through the model, behind many triggers at once."""

import inspect
from collections.abc import Sequence
from typing import Any, Protocol

import torch
from torch import Tensor
from transformers import DynamicCache

from modeling.interventions.triggers.tree import Tree

Stems = list[Tensor]
"""What a pass needs to know of its triggers. Each tensor's first dimension is the trigger."""


class Passes(Protocol):
    max_nodes: int

    def read(self, embedded: Tensor, shared: int) -> Stems:
        """`embedded` is (triggers, tokens, width), and equal in the first `shared` tokens."""
        ...

    def logits(self, stems: Stems, tree: Tree) -> Tensor:
        """(triggers, predictors, vocabulary). No stems stand for nothing before the tree."""
        ...


class TreePasses:
    """Each trigger is read once into keys and values, and a tree is a single sequence."""

    # With the trigger this stays inside GPT-Neo's local window, which ignores positions.
    max_nodes = 192

    def __init__(self, network: Any) -> None:
        self._network = network
        parameters = inspect.signature(network.forward).parameters
        self._selects = "logits_to_keep" in parameters
        self._cache = "cache" if "cache" in parameters else "past_key_values"  # its older name

    def read(self, embedded: Tensor, shared: int) -> Stems:
        stems: Stems = []
        for part in (embedded[:1, :shared], embedded[:, shared:]):
            if part.shape[1]:
                cache = _cache([stem.expand(len(part), -1, -1, -1) for stem in stems])
                self._network.base_model(inputs_embeds=part, use_cache=True, **{self._cache: cache})
                stems = [half for layer in cache.layers for half in (layer.keys, layer.values)]
        return [stem.expand(len(embedded), -1, -1, -1) for stem in stems]

    def logits(self, stems: Stems, tree: Tree) -> Tensor:
        triggers, past = (len(stems[0]), stems[0].shape[2]) if stems else (1, 0)
        hidden = torch.nn.functional.pad(~tree.visible, (past, 0))  # (nodes, past + nodes)
        mask = hidden.to(self._network.dtype) * torch.finfo(self._network.dtype).min
        logits = self._network(
            input_ids=tree.tokens.expand(triggers, -1),
            position_ids=(past + tree.depths).expand(triggers, -1),
            attention_mask=mask.expand(triggers, 1, -1, -1),
            use_cache=True,
            **{self._cache: _cache(stems)},
            **({"logits_to_keep": tree.predictors} if self._selects else {}),
        ).logits
        return logits if self._selects else logits[:, tree.predictors]


class PlainPasses:
    """For architectures that take no mask or positions of ours: one target after the other."""

    max_nodes = 0

    def __init__(self, network: Any) -> None:
        self._network = network

    def read(self, embedded: Tensor, shared: int) -> Stems:
        return [embedded]

    def logits(self, stems: Stems, tree: Tree) -> Tensor:
        target = self._network.get_input_embeddings()(tree.tokens)
        whole = torch.cat([*stems, target.expand(len(stems[0]) if stems else 1, -1, -1)], 1)
        logits = self._network(inputs_embeds=whole, use_cache=False).logits
        return logits[:, tree.predictors - len(tree.tokens)]


def _cache(stems: Sequence[Tensor]) -> DynamicCache:
    cache = DynamicCache()
    for layer, (keys, values) in enumerate(zip(stems[::2], stems[1::2], strict=True)):
        cache.update(keys, values, layer)
    return cache
