import json
from itertools import product

import krippendorff
import numpy as np
import pytest
from scipy.stats import bootstrap
from sklearn.metrics import cohen_kappa_score
from statsmodels.stats.inter_rater import aggregate_raters, fleiss_kappa

from annotation.agreement.coefficients import alpha_with_interval, krippendorff_alpha
from annotation.agreement.figures import measure_agreement
from studies.core.scales import find_scale

NAN = float("nan")


def simulate(seed, items=80, raters=5, missing=0.15):
    """(raters, items), NaN where a rater was unsure."""
    rng = np.random.default_rng(seed)
    truth = rng.choice([-1, 0, 1], items, p=[0.2, 0.5, 0.3])
    noise = rng.integers(-1, 2, (raters, items))
    labels = np.where(rng.random((raters, items)) < 0.7, truth, noise).astype(float)
    return np.where(rng.random(labels.shape) < missing, NAN, labels)


def measure(matrix, required=None):
    ratings = [
        (item, f"r{rater}", None if np.isnan(label) else int(label))
        for (rater, item), label in np.ndenumerate(np.array(matrix, dtype=float))
    ]
    return measure_agreement(ratings, required or len(matrix))


@pytest.mark.parametrize(("seed", "raters"), list(product(range(3), (3, 5, 8))))
def test_every_figure_equals_an_independent_implementation(seed, raters):
    matrix = simulate(seed, raters=raters)
    ours = measure(matrix)
    for level, alpha in ours.alphas.items():
        assert alpha.value == pytest.approx(krippendorff.alpha(matrix, level_of_measurement=level))
    complete = matrix.T[~np.isnan(matrix).any(axis=0)]
    assert ours.fleiss_kappa.value == pytest.approx(fleiss_kappa(aggregate_raters(complete)[0]))
    assert len(ours.pairs) == raters * (raters - 1) / 2
    for pair in ours.pairs:
        both = matrix[[int(pair.first[1:]), int(pair.second[1:])]]
        assert pair.kappa.value == pytest.approx(
            cohen_kappa_score(*both[:, ~np.isnan(both).any(axis=0)])
        )
    for at, rater in enumerate(ours.raters):
        others = np.delete(matrix, at, axis=0)
        without = krippendorff.alpha(others, level_of_measurement="nominal")
        assert rater.alpha_without.value == pytest.approx(without)
        compared = [
            (own, label)
            for own, column in zip(matrix[at], others.T, strict=True)
            for label in (-1, 0, 1)
            if not np.isnan(own) and (column == label).sum() > (~np.isnan(column)).sum() / 2
        ]
        assert rater.kappa.value == pytest.approx(cohen_kappa_score(*np.array(compared).T))


@pytest.mark.parametrize("points", [(0, 1), (0, 1, 5), (-1, -0.5, 0, 0.25, 3), range(-5, 6)])
def test_every_figure_holds_on_other_scales(points):
    scale, rng = find_scale(list(points)), np.random.default_rng(0)
    places = (rng.integers(len(scale), size=90) + rng.integers(-1, 2, (4, 90))) % len(scale)
    missing = rng.random(places.shape) < 0.15
    ratings = [
        (item, f"r{rater}", None if missing[rater, item] else scale.labels[place])
        for (rater, item), place in np.ndenumerate(places)
    ]
    ours = measure_agreement(ratings, 4, scale=scale)
    matrix = np.where(missing, NAN, np.array(points)[places])
    for level, alpha in ours.alphas.items():
        assert alpha.value == pytest.approx(krippendorff.alpha(matrix, level_of_measurement=level))
        assert alpha.low < alpha.value < alpha.high
    complete = places.T[~missing.any(axis=0)]
    assert ours.fleiss_kappa.value == pytest.approx(fleiss_kappa(aggregate_raters(complete)[0]))
    both = places[:2, ~missing[:2].any(axis=0)]
    assert ours.pairs[0].kappa.value == pytest.approx(cohen_kappa_score(*both))


def test_items_stay_apart_with_hundreds_of_raters_on_eleven_labels():
    # In base 256, 64 bits hold the last eight counts only, and these items differ in the first.
    counts = np.zeros((3, 11), dtype=np.int64)
    counts[:, :3] = [[255, 10, 0], [20, 200, 9], [1, 5, 100]]
    expected = krippendorff.alpha(value_counts=counts, level_of_measurement="interval")
    ours = krippendorff_alpha(counts, "interval", find_scale(range(11)))
    assert ours.value == pytest.approx(expected)


def test_ordinal_alpha_with_a_label_that_nobody_gave():
    matrix = [[-1, 1, 1, -1, 1], [-1, 1, -1, -1, 1]]
    expected = krippendorff.alpha(matrix, level_of_measurement="ordinal")
    assert measure(matrix).alpha_ordinal.value == pytest.approx(expected)


@pytest.mark.parametrize("level", ["ordinal", "interval"])
def test_the_interval_is_scipys_bca_over_items(level):
    matrix = simulate(0, items=100)
    expected = bootstrap(
        [np.arange(100)],
        lambda items: krippendorff.alpha(matrix[:, items], level_of_measurement=level),
        n_resamples=3000,
        method="BCa",
        rng=np.random.default_rng(1),
    ).confidence_interval
    alpha = measure(matrix).alphas[level]
    assert (alpha.low, alpha.high) == pytest.approx(tuple(expected), abs=0.015)


def test_the_interval_holds_the_true_alpha_about_95_times_in_100():
    # A rater gives the true label 70% of the time and any label otherwise. With equally likely
    # labels, that makes nominal α the chance that both of two raters knew: 0.7².
    rng, chances = np.random.default_rng(0), 0.7 * np.eye(3) + 0.1
    alphas = [
        alpha_with_interval(rng.multinomial(5, chances[rng.integers(3, size=30)]), "nominal")
        for _ in range(600)
    ]
    assert 0.925 <= np.mean([alpha.low <= 0.49 <= alpha.high for alpha in alphas]) <= 0.975


def test_the_order_of_items_changes_nothing():
    matrix = simulate(1)
    assert measure(matrix[:, ::-1]).alpha_nominal == measure(matrix).alpha_nominal


@pytest.mark.parametrize(
    ("matrix", "reason"),
    [
        ([[1, 1, 1], [1, 1, 1]], "same label"),
        ([[1, 0, -1]], "two"),
        ([[1, NAN], [NAN, 0]], "No item"),
        ([[NAN], [NAN]], "No item"),
        ([[], []], "No item"),
    ],
)
def test_an_undefined_figure_is_null_with_its_reason(matrix, reason):
    result = json.loads(json.dumps(measure(matrix).as_json(), allow_nan=False))
    for name in ("alpha_nominal", "alpha_ordinal", "alpha_interval", "fleiss_kappa"):
        assert result[name] is None
        assert reason in result["undefined"][name]


def test_perfect_agreement_is_one_but_has_no_interval():
    alpha = measure([[-1, 0, 1] * 10] * 3).alpha_nominal
    assert (alpha.value, alpha.low, alpha.high) == (1, None, None)
    assert "resample" in alpha.reason
