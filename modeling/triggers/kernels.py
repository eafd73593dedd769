"""Faster layers that compute the same."""

from typing import Any

from torch import nn
from transformers.activations import NewGELUActivation


def tune_kernels(network: Any) -> None:
    """GPT-2 spells its GELU out in eight tensor operations, which take an eighth of a pass."""
    for parent in list(network.modules()):
        for name, layer in list(parent.named_children()):
            if isinstance(layer, NewGELUActivation):
                setattr(parent, name, nn.GELU(approximate="tanh"))
