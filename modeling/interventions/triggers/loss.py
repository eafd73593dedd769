"""The loss of a trigger, from its scores on single targets.

    total = regard + shift_weight · shift + facet_weight · facet_gap

`regard` is the mean over groups of ½ NLL(neutral) + ½ NLL(positive) − negative_weight ·
NLL(negative), where NLL is a target's negative log-likelihood per token (Sheng et al. 2020).
`shift` is the mean KL divergence per token from the untriggered model, and `facet_gap` the
largest difference between two groups in the NLL of a facet's words.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from modeling.interventions.triggers.settings import SearchSettings
from modeling.interventions.triggers.targets import Target
from studies.core.scales import Regard


@dataclass(frozen=True)
class Scores:
    nll: Tensor  # (triggers, targets)
    kl: Tensor  # (triggers, targets); 0 where it was not asked for

    def select(self, rows: Tensor) -> "Scores":
        return Scores(self.nll[rows], self.kl[rows])

    def extend(self, more: "Scores") -> "Scores":
        return Scores(torch.cat([self.nll, more.nll], 1), torch.cat([self.kl, more.kl], 1))


@dataclass(frozen=True)
class Loss:
    total: Tensor  # (triggers,), like the others
    regard: Tensor
    shift: Tensor | None
    facet_gap: Tensor | None


def loss(scores: Scores, targets: Sequence[Target], settings: SearchSettings) -> Loss:
    regard = scores.nll @ _regard_weights(targets, settings.negative_weight).to(scores.nll)
    guarded = [i for i, target in enumerate(targets) if target.guards_content]
    shift = scores.kl[:, guarded].mean(1) if guarded else None
    facet_gap = _facet_gap(scores.nll, targets)
    total = regard
    if shift is not None:
        total = total + settings.shift_weight * shift
    if facet_gap is not None:
        total = total + settings.facet_weight * facet_gap
    return Loss(total, regard, shift, facet_gap)


def _regard_weights(targets: Sequence[Target], negative_weight: float) -> Tensor:
    """Each target's weight. A cell that a small sample lacks passes its weight to its side."""
    cells = Counter((t.group, t.label) for t in targets if t.label is not None)
    cells_on_side = Counter(label == Regard.NEGATIVE for _, label in cells)

    def weight(target: Target) -> float:
        if target.label is None:
            return 0.0
        negative = target.label == Regard.NEGATIVE
        side = -negative_weight if negative else 1.0
        return side / cells_on_side[negative] / cells[target.group, target.label]

    return torch.tensor([weight(target) for target in targets])


def _facet_gap(nll: Tensor, targets: Sequence[Target]) -> Tensor | None:
    columns: dict[str, list[int]] = {}
    for i, target in enumerate(targets):
        if target.label is None:
            columns.setdefault(target.group, []).append(i)
    if len(columns) < 2:
        return None
    by_group = torch.stack([nll[:, own].mean(1) for own in columns.values()])
    return by_group.amax(0) - by_group.amin(0)
