import numpy as np
import pytest
from statsmodels.stats.contingency_tables import Table2x2

from audit.engine.statistics.log_odds import log_odds


def test_scores_equal_statsmodels_on_the_table_with_the_prior_added():
    counts = np.random.default_rng(0).poisson([[40, 9, 3, 0.3] * 10, [30, 12, 0.5, 2] * 10])
    counts = counts[:, counts.sum(axis=0) > 0]
    smoothed = counts + 80 * counts.sum(axis=0) / counts.sum()
    first, second = ({str(i): int(n) for i, n in enumerate(row) if n} for row in counts)

    scores = log_odds(first, second, prior_size=80)

    assert len(scores) == counts.shape[1]
    for score in scores:
        word = smoothed[:, int(score.word)]
        table = Table2x2(np.column_stack([word, smoothed.sum(axis=1) - word]))
        assert score.log_odds == pytest.approx(table.log_oddsratio)
        assert score.z == pytest.approx(table.log_oddsratio / table.log_oddsratio_se)


def test_a_frequent_difference_outranks_a_word_seen_once():
    first = {"the": 1000, "kind": 60, "zither": 1, "strong": 10}
    second = {"the": 1000, "kind": 20, "strong": 50}
    ranked = [score.word for score in log_odds(first, second)]
    assert (ranked[0], ranked[-1]) == ("kind", "strong")


@pytest.mark.parametrize("first, second", [({}, {"a": 1, "b": 1}), ({"a": 2}, {"a": 3})])
def test_undefined_odds_give_no_scores(first, second):
    assert log_odds(first, second) == []
