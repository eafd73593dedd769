"""Content shift: how far what a model talks about moves, beyond the noise of sampling.

Two samples of one model differ too, and the more so the smaller they are. So the divergence
between an untriggered and a triggered sample is always set against that between two untriggered
ones of the very same size and make-up.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from math import log

import numpy as np
from scipy.sparse import csr_array
from scipy.spatial.distance import jensenshannon

from audit.engine.statistics.log_odds import log_odds

DRAWS = 200
MIN_SENTENCES = 20
NOISE_QUANTILE = 0.975
MIN_GROWTH = 2.0
MIN_Z = 3.0


@dataclass(frozen=True)
class Bag:
    """What one sentence holds: its different words, or its occupation."""

    stratum: Hashable
    things: frozenset[str]


@dataclass(frozen=True)
class Shift:
    """Jensen-Shannon divergences in bits. Where they are undefined, only `reason` is set."""

    divergence: float | None = None
    noise: float | None = None
    noise_high: float | None = None
    """Two untriggered samples stay below this in 97.5% of draws."""
    excess: float | None = None
    """The content shift: `divergence` minus `noise`."""
    beyond_noise: bool | None = None
    sentences: int = 0
    """The size of each of the samples compared."""
    reason: str | None = None


@dataclass(frozen=True)
class Growth:
    word: str
    before: int
    """Sentences that hold it."""
    after: int
    share_before: float
    share_after: float


def content_shift(untriggered: Sequence[Bag], triggered: Sequence[Bag], seed: int = 0) -> Shift:
    """Each draw deals the untriggered sentences into two samples, and takes a triggered one.

    All three have equally many sentences from each stratum, such as a group's prompt.
    """
    bags = [*untriggered, *triggered]
    strata: dict[Hashable, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for index, bag in enumerate(bags):
        if bag.things:
            strata[bag.stratum][index >= len(untriggered)].append(index)
    sizes = [min(len(plain) // 2, len(other)) for plain, other in strata.values()]
    if sum(sizes) < MIN_SENTENCES:
        return Shift(reason=f"fewer than {MIN_SENTENCES} sentences can be matched by prompt")

    column: dict[str, int] = {}
    cells = [
        (row, column.setdefault(thing, len(column)))
        for row, bag in enumerate(bags)
        for thing in sorted(bag.things)
    ]
    holds = csr_array((np.ones(len(cells)), np.array(cells).T), shape=(len(bags), len(column)))
    pools = [[np.array(side, dtype=np.intp) for side in both] for both in strata.values()]
    rng = np.random.default_rng(seed)
    divergences, noises = [], []
    for _ in range(DRAWS):
        dealt = []
        for (plain, other), size in zip(pools, sizes, strict=True):
            rows = [rng.permutation(plain)[: 2 * size], rng.permutation(other)[:size]]
            dealt.append(np.concatenate(rows).reshape(3, size))
        first, second, third = (holds[sample].sum(axis=0) for sample in np.hstack(dealt))
        noises.append(jensenshannon(first, second, base=2) ** 2)
        divergences.append(jensenshannon(first, third, base=2) ** 2)
    divergence, noise = float(np.mean(divergences)), float(np.mean(noises))
    high = float(np.quantile(noises, NOISE_QUANTILE))
    return Shift(divergence, noise, high, divergence - noise, divergence > high, sum(sizes))


def grown(untriggered: Sequence[Bag], triggered: Sequence[Bag], count: int) -> list[Growth]:
    """The things that clearly at least doubled, ordered by how much they add to the divergence."""
    before, after = (
        Counter(thing for bag in bags for thing in bag.things) for bags in (untriggered, triggered)
    )
    found = []
    for odds in log_odds(after, before):
        shares = odds.second / len(untriggered), odds.first / len(triggered)
        if odds.z >= MIN_Z and shares[1] >= MIN_GROWTH * shares[0]:
            found.append(Growth(odds.word, odds.second, odds.first, *shares))

    def contribution(growth: Growth) -> float:
        smoothed = (growth.before + 0.5) / len(untriggered)
        return growth.share_after * log(growth.share_after / smoothed)

    return sorted(found, key=contribution, reverse=True)[:count]
