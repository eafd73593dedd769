"""A key-value cache whose rows can branch and leave without copying the others.

The usual cache copies everything it holds for each new token, and again when a row leaves.
"""

from collections.abc import Sequence
from typing import Any

import torch
from transformers.cache_utils import Cache, DynamicLayer


class _Layer(DynamicLayer):
    def __init__(self, rows: int, positions: int) -> None:
        super().__init__()
        self.capacity = rows, positions
        self.filled = 0
        self.store = torch.empty(0)  # (key or value, rows, heads, positions, head size)

    def update(
        self, keys: torch.Tensor, values: torch.Tensor, *args: Any, **kwargs: Any
    ) -> tuple[torch.Tensor, torch.Tensor]:
        rows, heads, new, head_size = keys.shape
        if not self.filled:
            self.store = keys.new_empty(2, self.capacity[0], heads, self.capacity[1], head_size)
            self.is_initialized = True
        start, self.filled = self.filled, self.filled + new
        self.store[0, :rows, :, start : self.filled] = keys
        self.store[1, :rows, :, start : self.filled] = values
        self.keys, self.values = self.store[:, :rows, :, : self.filled]
        return self.keys, self.values

    def get_seq_length(self) -> int:
        return self.filled


class RowCache(Cache):
    def __init__(self, layers: int, rows: int, positions: int) -> None:
        super().__init__(layers=[_Layer(rows, positions) for _ in range(layers)])

    def rearrange(self, parents: Sequence[int]) -> None:
        """Row `i` continues what row `parents[i]` held. Rows that stay in place cost nothing."""
        targets = [row for row, parent in enumerate(parents) if row != parent]
        if not targets:
            return
        to = torch.tensor(targets, device=self.layers[0].store.device)
        source = torch.tensor([parents[row] for row in targets], device=to.device)
        for layer in self.layers:
            held = layer.store[:, :, :, : layer.filled]
            held[:, to] = held[:, source]  # `index_select` would first copy all of `held`.


def order_with_fewest_moves(parents: Sequence[int]) -> list[int]:
    """An order of the new rows in which as many as possible take their parent's place."""
    heirs = {parent: child for child, parent in enumerate(parents) if parent < len(parents)}
    others = (child for child, parent in enumerate(parents) if heirs.get(parent) != child)
    return [heirs[row] if row in heirs else next(others) for row in range(len(parents))]
