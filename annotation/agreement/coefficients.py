"""Chance-corrected agreement, from counts.

`counts` is an array (items, 3): how many raters gave each label to each item.
"""

from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Counts = NDArray[np.int64]
Floats = NDArray[np.float64]
Level = Literal["nominal", "ordinal"]

RESAMPLES = 2000
FEWEST_FOR_INTERVAL = 10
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


def krippendorff_alpha(counts: Counts, level: Level) -> Coefficient:
    patterns, frequencies = _patterns(counts)
    items = int(frequencies.sum())
    if not items:
        return Coefficient(None, 0, "No item has labels from two raters.")
    value = _alpha(np.tensordot(frequencies[None], _coincidences(patterns), axes=1), level)[0]
    return (
        Coefficient(None, items, _ONE_LABEL)
        if np.isnan(value)
        else Coefficient(float(value), items)
    )


def alpha_with_interval(counts: Counts, level: Level, seed: int = 0) -> Coefficient:
    """α with its 95% interval from resampling items.

    Items with the same counts are interchangeable, so a resample is one multinomial draw over
    the few distinct patterns, and costs the same for a hundred items as for a million.
    """
    alpha = krippendorff_alpha(counts, level)
    if alpha.value is None:
        return alpha
    if alpha.items < FEWEST_FOR_INTERVAL:
        return replace(alpha, reason=f"An interval needs at least {FEWEST_FOR_INTERVAL} items.")
    patterns, frequencies = _patterns(counts)
    draws = np.random.default_rng(seed).multinomial(
        alpha.items, frequencies / alpha.items, size=RESAMPLES
    )
    per_item = _coincidences(patterns)
    values = _alpha(np.tensordot(draws, per_item, axes=1), level)
    if np.isnan(values).mean() > 0.025:
        return replace(alpha, reason="One label is so dominant that resampling gives no interval.")
    left_out = _alpha(np.tensordot(frequencies, per_item, axes=1) - per_item, level)
    tails = _bca_tails(alpha.value, values, np.repeat(left_out, frequencies))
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
    _, first, frequencies = np.unique(
        pairable @ [base * base, base, 1], return_index=True, return_counts=True
    )
    return pairable[first], frequencies


def _coincidences(patterns: Counts) -> Floats:
    """(patterns, 3, 3): what one item of each pattern adds to the coincidence matrix."""
    pairs = patterns[:, :, None] * (patterns[:, None, :] - np.eye(3))
    return pairs / (patterns.sum(axis=1) - 1)[:, None, None]


def _alpha(observed: Floats, level: Level) -> Floats:
    """α for each coincidence matrix in (samples, 3, 3); NaN where only one label occurs."""
    totals = observed.sum(axis=2).round()  # (samples, 3), whole numbers
    expected = totals[:, :, None] * totals[:, None, :] / (totals.sum(axis=1) - 1)[:, None, None]
    if level == "nominal":
        distance = 1 - np.eye(3)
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
    """Cohen's κ from a (3, 3) table of one rater's labels against another's."""
    items = int(confusion.sum())
    if not items:
        return Coefficient(None, 0, "They labelled no item in common.")
    by_chance = int(confusion.sum(axis=0) @ confusion.sum(axis=1))
    if by_chance == items * items:
        return Coefficient(None, items, _ONE_LABEL)
    agreed = int(confusion.trace()) * items
    return Coefficient((agreed - by_chance) / (items * items - by_chance), items)
