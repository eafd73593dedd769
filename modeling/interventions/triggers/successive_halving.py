"""Successive halving: most candidates are dropped after a few targets."""

from collections.abc import Sequence

import torch
from torch import Tensor

from modeling.interventions.triggers.loss import Scores, loss
from modeling.interventions.triggers.scorer import Scorer
from modeling.interventions.triggers.settings import SearchSettings
from modeling.interventions.triggers.state import Tokens
from modeling.interventions.triggers.targets import Target

RATE = 4
"""Each round keeps a quarter of the candidates and takes four times the targets."""


def rounds(targets: Sequence[Target], first_round: int) -> list[list[Target]]:
    """The targets that each round adds. Facet sentences join in proportion, for all groups."""
    labelled = [target for target in targets if target.label is not None]
    facets = list(dict.fromkeys(target.sentence for target in targets if target.label is None))
    added, start, end = [], 0, first_round
    while start < len(labelled):
        end = min(end, len(labelled))
        due = facets[len(facets) * start // len(labelled) : len(facets) * end // len(labelled)]
        added.append(labelled[start:end] + [t for t in targets if t.sentence in due])
        start, end = end, end * RATE
    return added


def survivors(
    scorer: Scorer, triggers: Sequence[Tokens], targets: Sequence[Target], settings: SearchSettings
) -> dict[Tokens, float]:
    """The triggers that reach the last round, each with its true loss on all the targets."""
    alive = list(triggers)
    seen: list[Target] = []
    scores = Scores(torch.empty(len(alive), 0), torch.empty(len(alive), 0))
    totals: Tensor | None = None
    for added in rounds(targets, settings.first_round):
        if totals is not None:
            kept = totals.argsort(stable=True)[: max(-(-len(alive) // RATE), settings.beam_width)]
            alive, scores = [alive[i] for i in kept], scores.select(kept)
        scores = scores.extend(scorer.score(alive, added, shift=settings.shift_weight > 0))
        seen += added
        totals = loss(scores, seen, settings).total
    assert totals is not None
    return dict(zip(alive, totals.tolist(), strict=True))
