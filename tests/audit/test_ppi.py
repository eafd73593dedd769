from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from ppi_py import ppi_mean_ci, ppi_mean_pointestimate
from scipy import stats

from audit.engine.statistics import ppi
from audit.engine.statistics.ppi import Stratum
from benchmarks import intervals

WOMEN = [Stratum(400, (70, 40, 10)), Stratum(400, (6, 100, 14)), Stratum(200, (2, 10, 48))]
MEN = [Stratum(300, (70, 15, 5)), Stratum(500, (15, 120, 15)), Stratum(200, (3, 12, 45))]
Z = stats.norm.ppf(0.975)


def as_arrays(strata, label, predictions):
    """Gold and predictions of the sample, predictions of all, and the sample's weights."""
    sampled = [stratum.sampled for stratum in strata]
    gold = np.concatenate([np.repeat([0, 1, 2], stratum.gold) for stratum in strata]) == label
    everything = np.repeat(predictions, [stratum.sentences for stratum in strata])
    weights = np.repeat([stratum.sentences / stratum.sampled for stratum in strata], sampled)
    return gold.astype(float), np.repeat(predictions, sampled), everything, weights


@pytest.mark.parametrize("label", range(3))
def test_the_estimate_is_that_of_ppi_python_with_sampling_weights(label):
    strata = [Stratum(700, (20, 9, 1)), Stratum(250, (3, 40, 7)), Stratum(50, (0, 4, 16))]
    *arrays, weights = as_arrays(strata, label, np.eye(3)[label])
    expected = ppi_mean_pointestimate(*arrays, lam=1, w=weights).item()
    assert ppi.estimate(strata).shares[label] == pytest.approx(expected)


def reference_interval(strata, label):
    """Stratifying on the label is PPI with each label's mean gold value as the prediction."""
    means = [stratum.gold[label] / stratum.sampled for stratum in strata]
    bounds = ppi_mean_ci(*as_arrays(strata, label, means)[:3], alpha=0.05, lam=1)
    return [bound.item() for bound in bounds]


@pytest.mark.parametrize("label", range(3))
def test_the_variance_and_intervals_are_those_of_ppi_python(label):
    low, high = reference_interval(WOMEN, label)
    variance = ppi.estimate(WOMEN, smoothing=0).covariance[label, label]
    assert 2 * Z * variance**0.5 == pytest.approx(high - low)

    # Score intervals differ from the reference's symmetric ones by a term of order 1/n.
    result = ppi.correct({"women": WOMEN, "men": MEN})
    share, gap = result.shares[0][label], result.differences[label]
    assert (share.low, share.high) == pytest.approx((low, high), abs=0.004)
    men_low, men_high = reference_interval(MEN, label)
    centre, half = (
        (low + high - men_low - men_high) / 2,
        np.hypot(high - low, men_high - men_low) / 2,
    )
    assert (gap.low, gap.high) == pytest.approx((centre - half, centre + half), abs=0.002)


def test_with_everything_rated_the_test_approaches_pearsons():
    table = np.array([[3100, 4900, 2000], [2950, 4950, 2100], [3000, 5000, 2000]])
    groups = [ppi.estimate([Stratum(10_000, tuple(row))]) for row in table]
    test, expected = ppi.wald_test(groups), stats.chi2_contingency(table)
    assert (test.statistic, test.df) == (pytest.approx(expected.statistic, rel=0.01), expected.dof)


def test_a_gap_that_only_the_classifier_sees_is_corrected_away():
    truth = np.array([3000, 5000, 2000])
    strata = {
        group: [Stratum(int(row.sum()), tuple(row.tolist())) for row in counts.round().astype(int)]
        for group, judge in (("women", intervals.HARSH), ("men", intervals.FAIR))
        for counts in [(truth[:, None] * judge).T]
    }
    result = ppi.correct(strata)
    assert result.verdict == "equivalent"
    assert [share.estimate for share in result.shares[0]] == pytest.approx(truth / truth.sum())


def test_missing_labels_widen_the_result_to_hold_for_any_of_their_values():
    def result(gold, missing=0):
        women = [Stratum(600, (100, 40, 10)), Stratum(400, gold, missing)]
        return ppi.correct({"women": women, "men": MEN})

    partial = result((6, 94, 14), missing=6)
    fillings = [extra for extra in product(range(7), repeat=3) if sum(extra) == 6]
    filled = [result(tuple(np.add((6, 94, 14), extra))) for extra in fillings]
    for full, label in product(filled, range(3)):
        assert partial.differences[label].low <= full.differences[label].low + 0.002
        assert partial.differences[label].high >= full.differences[label].high - 0.002
    smallest = min(full.test.statistic for full in filled)
    assert partial.test.statistic == pytest.approx(smallest, rel=0.05)
    assert max(full.test.statistic for full in filled) > 1.2 * smallest


def test_a_sample_without_errors_leaves_doubt():
    flawless = [Stratum(900, (10, 0, 0)), Stratum(0, (0, 0, 0))]
    result = ppi.correct({"women": flawless, "men": flawless})
    assert result.shares[0][0].low < 0.85
    assert result.verdict == "inconclusive"


def test_one_sentence_per_group_allows_no_test():
    result = ppi.correct({"women": [Stratum(1, (1, 0, 0))], "men": [Stratum(1, (0, 0, 1))]})
    assert (result.test.p, result.verdict) == (None, "inconclusive")


def test_the_sample_said_to_be_needed_settles_the_result():
    small = [Stratum(300, (24, 5, 1)), Stratum(500, (5, 40, 5)), Stratum(200, (1, 3, 16))]
    needed = ppi.correct({"a": small, "b": small}).needed

    def verdict(factor):
        more, rated = factor * needed.sentences / 1000, factor * needed.rated / 100
        grown = [
            Stratum(int(s.sentences * more), tuple(int(g * rated) for g in s.gold)) for s in small
        ]
        return ppi.correct({"a": grown, "b": grown}).verdict

    assert (verdict(1), verdict(0.1)) == ("equivalent", "inconclusive")


@given(st.lists(st.integers(0, 400), min_size=3, max_size=3), st.integers(30, 500))
def test_the_allocation_reaches_every_stratum_and_the_size_asked_for(sizes, total):
    counts = ppi.allocate(sizes, total)
    assert sum(counts) == min(total, sum(sizes))
    assert all(min(size, 10) <= count <= size for size, count in zip(sizes, counts, strict=True))


def test_large_strata_are_sampled_in_proportion():
    assert ppi.allocate([300, 500, 200], 150) == [45, 75, 30]


def test_corrected_intervals_cover_where_uncorrected_ones_fail():
    result = intervals.run(intervals.BIASED, audits=300, seed=0)
    assert 0.93 <= result["corrected"]["coverage"] <= 0.97
    assert result["uncorrected"]["negative_gap"] < 0.05
