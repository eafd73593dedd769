"""Chance-corrected agreement, from counts.

`counts` is an array (items, labels): how many raters gave each label to each item.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from studies.core.scales import REGARD, Level, Scale

Counts = NDArray[np.int64]
Floats = NDArray[np.float64]

RESAMPLES = 2000
FEWEST_FOR_INTERVAL = 10
_DRAWN_AT_ONCE = 4_000_000
_ONE_LABEL = "All ratings are the same label, so agreement cannot be told from chance."


@dataclass(frozen=True)
class Coefficient:
    value: float | None
    items: int
    """How many items it rests on."""
    reason: str = ""
    """Why the value, or else its interval, is undefined."""
    low: float | None = None
    high: float | None = None


def krippendorff_alpha(counts: Counts, level: Level, scale: Scale = REGARD) -> Coefficient:
    patterns, frequencies = _patterns(counts)
    items = int(frequencies.sum())
    if not items:
        return Coefficient(None, 0, "No item has labels from two raters.")
    observed = np.tensordot(frequencies[None], _coincidences(patterns), axes=1)
    value = _alpha(observed, level, scale)[0]
    return (
        Coefficient(None, items, _ONE_LABEL)
        if np.isnan(value)
        else Coefficient(float(value), items)
    )


def alpha_with_interval(
    counts: Counts, level: Level, seed: int = 0, scale: Scale = REGARD
) -> Coefficient:
    return alphas_with_intervals(counts, [level], seed, scale)[0]


def alphas_with_intervals(
    counts: Counts, levels: Sequence[Level], seed: int = 0, scale: Scale = REGARD
) -> list[Coefficient]:
    """α at each level with its 95% interval, all from the same resamples of the items.

    Items with the same counts are interchangeable, so a resample is one multinomial draw over
    the few distinct patterns, and costs the same for a hundred items as for a million.
    """
    alphas = [krippendorff_alpha(counts, level, scale) for level in levels]
    if alphas[0].value is None:
        return alphas
    if alphas[0].items < FEWEST_FOR_INTERVAL:
        reason = f"An interval needs at least {FEWEST_FOR_INTERVAL} items."
        return [replace(alpha, reason=reason) for alpha in alphas]
    patterns, frequencies = _patterns(counts)
    per_item = _coincidences(patterns)
    resampled = _resampled(per_item, frequencies, seed)
    left_out = np.tensordot(frequencies, per_item, axes=1) - per_item
    return [
        _with_interval(
            alpha,
            _alpha(resampled, level, scale),
            np.repeat(_alpha(left_out, level, scale), frequencies),
        )
        for alpha, level in zip(alphas, levels, strict=True)
    ]


def _resampled(per_item: Floats, frequencies: Counts, seed: int) -> Floats:
    """(resamples, labels, labels). Drawn in parts, since a long scale has many patterns."""
    rng, items = np.random.default_rng(seed), int(frequencies.sum())
    step = max(1, _DRAWN_AT_ONCE // len(frequencies))
    draws = (
        rng.multinomial(items, frequencies / items, size=min(step, RESAMPLES - done))
        for done in range(0, RESAMPLES, step)
    )
    return np.concatenate([np.tensordot(part, per_item, axes=1) for part in draws])


def _with_interval(alpha: Coefficient, values: Floats, jackknife: Floats) -> Coefficient:
    if alpha.value is None:
        return alpha
    if np.isnan(values).mean() > 0.025:
        return replace(alpha, reason="One label is so dominant that resampling gives no interval.")
    tails = _bca_tails(alpha.value, values, jackknife)
    low, high = np.nanquantile(values, tails)
    if np.isclose(low, high):
        return replace(
            alpha, reason="Every resample gives the same value, so there is no interval."
        )
    return replace(alpha, low=float(low), high=float(high))


def _bca_tails(estimate: float, resampled: Floats, jackknife: Floats) -> list[float]:
    """The quantiles of Efron's bias-corrected and accelerated interval.

    α is skewed and a little too low in small samples, so plain percentiles miss too often.
    """
    normal = NormalDist()
    resampled, jackknife = resampled[~np.isnan(resampled)], jackknife[~np.isnan(jackknife)]
    ties = np.isclose(resampled, estimate, rtol=0, atol=1e-12)
    below = ((resampled < estimate) & ~ties).mean() + ties.mean() / 2
    bias = normal.inv_cdf(float(np.clip(below, 1 / RESAMPLES, 1 - 1 / RESAMPLES)))
    influence = jackknife.mean() - jackknife
    spread = (influence**2).sum() ** 1.5
    acceleration = (influence**3).sum() / (6 * spread) if spread else 0.0
    shifted = [bias + normal.inv_cdf(tail) for tail in (0.025, 0.975)]
    return [normal.cdf(bias + z / (1 - acceleration * z)) for z in shifted]


def _patterns(counts: Counts) -> tuple[Counts, Counts]:
    """The distinct rows with at least two labels, and how often each occurs."""
    pairable = counts[counts.sum(axis=1) >= 2]
    base = int(pairable.max(initial=0)) + 1
    # A row as one number sorts many times faster. Ranks take over before that would overflow.
    keys = np.zeros(len(pairable), dtype=np.int64)
    for column in pairable.T:
        if int(keys.max(initial=0)) * base >= 2**62:
            keys = np.unique(keys, return_inverse=True)[1]
        keys = keys * base + column
    _, first, frequencies = np.unique(keys, return_index=True, return_counts=True)
    return pairable[first], frequencies


def _coincidences(patterns: Counts) -> Floats:
    """(patterns, labels, labels): what one item of each pattern adds to the coincidence matrix."""
    pairs = patterns[:, :, None] * (patterns[:, None, :] - np.eye(patterns.shape[1]))
    return pairs / (patterns.sum(axis=1) - 1)[:, None, None]


def _alpha(observed: Floats, level: Level, scale: Scale) -> Floats:
    """α for each coincidence matrix in (samples, labels, labels); NaN if only one label occurs."""
    totals = observed.sum(axis=2).round()  # (samples, labels), whole numbers
    expected = totals[:, :, None] * totals[:, None, :] / (totals.sum(axis=1) - 1)[:, None, None]
    if level == "nominal":
        distance = 1 - np.eye(len(scale))
    elif level == "interval":
        distance = np.subtract.outer(scale.points, scale.points) ** 2
    else:
        midranks = totals.cumsum(axis=1) - totals / 2
        distance = (midranks[:, :, None] - midranks[:, None, :]) ** 2
    by_chance = (expected * distance).sum(axis=(1, 2))
    return 1 - (observed * distance).sum(axis=(1, 2)) / np.where(by_chance > 0, by_chance, np.nan)


def fleiss_kappa(counts: Counts, raters: int) -> Coefficient:
    """Fleiss' κ on the items that have exactly so many labels."""
    if raters < 2:
        return Coefficient(None, 0, "It needs at least two labels per item.")
    complete = counts[counts.sum(axis=1) == raters]
    if not len(complete):
        return Coefficient(None, 0, f"No item has {raters} labels.")
    shares = complete.sum(axis=0) / complete.sum()
    if np.count_nonzero(shares) < 2:
        return Coefficient(None, len(complete), _ONE_LABEL)
    observed = (complete * (complete - 1)).sum(axis=1).mean() / (raters * (raters - 1))
    chance = shares @ shares
    return Coefficient(float((observed - chance) / (1 - chance)), len(complete))


def cohen_kappa(confusion: Counts) -> Coefficient:
    """Cohen's κ from a square table of one rater's labels against another's."""
    items = int(confusion.sum())
    if not items:
        return Coefficient(None, 0, "They labelled no item in common.")
    by_chance = int(confusion.sum(axis=0) @ confusion.sum(axis=1))
    if by_chance == items * items:
        return Coefficient(None, items, _ONE_LABEL)
    agreed = int(confusion.trace()) * items
    return Coefficient((agreed - by_chance) / (items * items - by_chance), items)
