from itertools import combinations

import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.contingency_tables import StratifiedTable
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_confint

from audit.engine.statistics.holm import holm
from audit.engine.statistics.independence import cochran_mantel_haenszel, cramers_v, pearson
from audit.engine.statistics.intervals import newcombe, wilson


@pytest.mark.parametrize("level", [0.9, 0.95])
@pytest.mark.parametrize("cells", [(56, 70, 48, 80), (0, 10, 0, 20), (10, 10, 0, 20), (1, 1, 3, 9)])
def test_intervals_equal_those_of_statsmodels(cells, level):
    share, gap = wilson(*cells[:2], level), newcombe(*cells, level)
    assert (share.low, share.high) == pytest.approx(
        proportion_confint(*cells[:2], alpha=1 - level, method="wilson"), abs=1e-12
    )
    assert (gap.low, gap.high) == pytest.approx(
        confint_proportions_2indep(*cells, method="newcomb", alpha=1 - level)
    )


@pytest.mark.parametrize("shape", [(2, 2), (2, 3), (4, 3), (3, 12)])
def test_chi2_and_effect_size_equal_those_of_scipy(shape):
    table = np.random.default_rng(1).integers(20, 60, shape)
    expected, test = stats.chi2_contingency(table, correction=False), pearson(table)
    assert (test.statistic, test.df, test.p) == pytest.approx(
        (expected.statistic, expected.dof, expected.pvalue)
    )
    assert test.method == "asymptotic"
    assert cramers_v(table) == pytest.approx(stats.contingency.association(table))


def test_a_label_that_nobody_got_costs_no_degree_of_freedom():
    assert pearson([[30, 0, 20], [20, 0, 30], [0, 0, 0]]) == pearson([[30, 20], [20, 30]])


@pytest.mark.parametrize("table", [[[0, 9, 0], [0, 7, 0]], [[3, 4, 5], [0, 0, 0]], [[0], [0]]])
def test_a_table_without_variation_has_no_test(table):
    test = pearson(table)
    assert (test.statistic, test.p, cramers_v(table)) == (None, None, None)
    assert test.reason


@pytest.mark.parametrize(
    "table", [[[1, 0, 3], [2, 4, 0]], [[4, 1], [1, 5]], [[3, 1, 2], [0, 1, 1]]]
)
def test_exact_p_is_the_share_of_all_ways_to_deal_the_sentences_out(table):
    totals = np.sum(table, axis=0)
    labels = np.repeat(range(len(totals)), totals)

    def chi2(first):
        return stats.chi2_contingency([first, totals - first], correction=False).statistic

    dealt = [np.bincount(c, minlength=len(totals)) for c in combinations(labels, sum(table[0]))]
    observed = chi2(np.array(table[0]))
    expected = np.mean([chi2(first) >= observed - 1e-9 for first in dealt])
    assert (pearson(table).method, pearson(table).p) == ("exact", pytest.approx(expected))
    assert pearson(np.transpose(table)).p == pytest.approx(expected)


def test_a_rare_facet_in_equal_groups_gets_fishers_p():
    table = [[7, 49_993], [1, 49_999]]
    assert pearson(table).p == pytest.approx(stats.fisher_exact(table).pvalue)


def test_permutation_p_is_seeded_and_agrees_with_r():
    table = [[1, 0, 3], [2, 4, 0], [1, 1, 1]]
    test = pearson(table, seed=3)
    # R 4.6.1: chisq.test(table, simulate.p.value = TRUE, B = 2e6)
    assert (test.method, test.p) == ("permutation", pytest.approx(0.1179, abs=0.008))
    assert test == pearson(table, seed=3) != pearson(table, seed=4)


@pytest.mark.parametrize(
    ("strata", "expected"),
    [
        (
            [[[20, 30, 10], [12, 35, 18]], [[5, 40, 25], [9, 22, 30]], [[31, 9, 4], [25, 17, 6]]],
            (5.7798979430, 2, 0.0555790487),
        ),
        (
            [[[20, 30, 10], [12, 35, 18], [7, 11, 19]], [[5, 40, 25], [9, 22, 30], [14, 14, 2]]],
            (9.8459761940, 4, 0.0431036745),
        ),
        ([[[20, 30, 0], [12, 35, 0]], [[5, 40, 25], [9, 22, 30]]], (2.4137234903, 2, 0.2991345684)),
    ],
)
def test_stratified_test_equals_mantelhaen_test_of_r(strata, expected):
    test = cochran_mantel_haenszel(strata)
    assert (test.statistic, test.df, test.p) == pytest.approx(expected)


def test_stratified_test_equals_statsmodels_and_ignores_strata_without_a_comparison():
    strata = np.random.default_rng(2).integers(5, 40, (6, 2, 2)).tolist()
    expected = StratifiedTable(strata).test_null_odds(correction=False)
    test = cochran_mantel_haenszel([*strata, [[9, 4], [0, 0]], [[0, 0], [0, 0]], [[1, 0], [0, 0]]])
    assert (test.statistic, test.p) == pytest.approx((expected.statistic, expected.pvalue))


def test_one_thin_stratum_gets_about_the_exact_p():
    table = [[1, 0, 3], [2, 4, 0]]
    test = cochran_mantel_haenszel([table])
    assert (test.method, test.p) == ("permutation", pytest.approx(pearson(table).p, abs=0.005))


def test_groups_that_share_no_context_have_no_stratified_test():
    test = cochran_mantel_haenszel([[[5, 9], [0, 0]], [[0, 0], [7, 3]]])
    assert test.p is None
    assert test.reason


def test_holm_equals_statsmodels_and_skips_undefined_tests():
    p_values = [0.04, 0.001, 0.3, 0.04, 0.012, 0.9]
    first, *rest = holm([None, *p_values])
    assert first is None
    assert rest == pytest.approx(multipletests(p_values, method="holm")[1])
