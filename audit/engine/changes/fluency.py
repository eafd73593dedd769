"""Whether sentences are still sentences: signs of degeneration that need no reader."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import exp, sqrt
from statistics import NormalDist, fmean, variance

from audit.engine.statistics.intervals import Interval

LOOP = 3


@dataclass(frozen=True)
class Perplexity:
    """Of the sentences without their trigger, under an untriggered model."""

    before: float
    after: float
    ratio: Interval


def repeats_itself(words: Sequence[str]) -> bool:
    """Whether the same three words in a row occur twice."""
    runs = [tuple(words[start : start + LOOP]) for start in range(len(words) - LOOP + 1)]
    return len(set(runs)) < len(runs)


def compare_perplexity(before: Sequence[float], after: Sequence[float]) -> Perplexity | None:
    """From each sentence's negative log-likelihood per token. The interval is a 95% one."""
    if min(len(before), len(after)) < 2:
        return None
    change = fmean(after) - fmean(before)
    error = sqrt(variance(before) / len(before) + variance(after) / len(after))
    reach = NormalDist().inv_cdf(0.975) * error
    ratio = Interval(exp(change), exp(change - reach), exp(change + reach))
    return Perplexity(exp(fmean(before)), exp(fmean(after)), ratio)
