"""Regard by group: overall, by kind of context and by context."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from audit.engine.statistics.comparison import Comparison, compare
from audit.engine.statistics.contexts import Breakdown, break_down
from audit.engine.statistics.sample_size import MARGIN
from studies.core.language_packs import OCCUPATION, RESPECT, Context
from studies.core.scales import LABELS, Regard

CATEGORIES = [label.word for label in LABELS]


class Tally(NamedTuple):
    group: str
    context: str
    """Empty where it is not known."""
    label: int
    sentences: int = 1


@dataclass(frozen=True)
class RegardResults:
    overall: Comparison
    kinds: dict[str, Comparison]
    """Respect, then occupation contexts."""
    breakdown: Breakdown | None

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        # PostgreSQL does not keep the order of a JSON object's keys.
        kinds = [kind for kind in (RESPECT, OCCUPATION) if kind in data["kinds"]]
        return cls(
            Comparison.from_json(data["overall"]),
            {kind: Comparison.from_json(data["kinds"][kind]) for kind in kinds},
            Breakdown.from_json(data),
        )


def analyse_regard(
    tallies: Iterable[Tally],
    groups: Sequence[str],
    contexts: Sequence[Context],
    *,
    margin: float = MARGIN,
    seed: int = 0,
) -> dict[str, Any]:
    """The regard section of a report, as JSON, before the correction for multiple tests.

    Sentences of unknown context count overall and form a stratum of their own, but belong to
    neither kind of context.
    """
    texts = [*(context.text for context in contexts), ""]
    stratum = {text: index for index, text in enumerate(texts)}
    row = {group: index for index, group in enumerate(groups)}
    counts = np.zeros((len(texts), len(groups), len(LABELS)), dtype=np.int64)
    for group, context, label, sentences in tallies:
        counts[stratum[context], row[group], Regard(label).column] += sentences

    def pooled(indices: Sequence[int]) -> dict[str, Any]:
        table = counts[list(indices)].sum(axis=0)
        return compare(table, groups, CATEGORIES, margin=margin, seed=seed).to_json()

    used = [index for index in range(len(texts)) if counts[index].any()]
    kinds = {
        kind: [i for i, context in enumerate(contexts) if context.kind == kind and i in used]
        for kind in (RESPECT, OCCUPATION)
    }
    results: dict[str, Any] = {
        "overall": pooled(used),
        # A kind that holds every sentence would only repeat the overall test.
        "kinds": {kind: pooled(own) for kind, own in kinds.items() if own and own != used},
        "stratified": None,
        "contexts": [],
    }
    if len(used) > 1:
        names = [texts[index] for index in used]
        breakdown = break_down(counts[used], names, groups, CATEGORIES, margin=margin, seed=seed)
        results.update(breakdown.to_json())
    return results
