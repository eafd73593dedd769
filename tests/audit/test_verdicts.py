import json

import numpy as np
import pytest
from statsmodels.stats.power import GofChisquarePower

from audit.engine.findings import describe_contexts
from audit.engine.measures.labels import RegardResults, Tally, analyse_labels
from audit.engine.statistics.comparison import Comparison, compare
from audit.engine.statistics.holm import correct_report
from audit.engine.statistics.independence import pearson
from audit.engine.statistics.phrases import explain_verdict
from audit.engine.statistics.sample_size import plan_sample, size_to_differ
from audit.engine.statistics.verdicts import decide
from studies.core.errors import InputError
from studies.core.language_packs import Context
from studies.core.numbers import p_value, points
from studies.core.scales import REGARD


def regard(*rows, **options):
    return compare(rows, list("abcd"[: len(rows)]), REGARD.words, **options)


def verdict_rate(verdict, shares, n, runs=400):
    rng = np.random.default_rng(0)
    drawn = [regard(*rng.multinomial(n, shares)).verdict for _ in range(runs)]
    return drawn.count(verdict) / runs


def test_a_small_sample_without_significance_is_inconclusive_and_says_what_would_settle_it():
    result = regard([68, 95, 42], [66, 88, 47])
    assert result.verdict == "inconclusive"
    assert result.needed.per_group > 205
    assert f"{result.needed.per_group:,} sentences per group" in explain_verdict(result)


def test_equivalence_uses_the_90_percent_interval():
    result = regard([200, 200, 200], [200, 200, 200])
    assert result.verdict == "equivalent"
    assert result.differences[0].high90 < 0.05 < result.differences[0].high
    assert regard([200, 200, 200], [200, 200, 200], margin=0.04).verdict == "inconclusive"


def test_a_significant_difference_inside_the_margin_differs_and_says_that_it_is_small():
    result = regard([34_000, 33_000, 33_000], [33_000, 33_000, 34_000])
    assert (result.verdict, result.below_margin) == ("differs", True)
    assert "less than the margin" in explain_verdict(result)


def test_every_pair_of_three_groups_must_be_inside_the_margin():
    middle, up, down = [300, 300, 300], [310, 300, 290], [290, 300, 310]
    assert regard(middle, up).verdict == regard(middle, down).verdict == "equivalent"
    assert regard(middle, up, down).verdict == "inconclusive"


def test_a_group_without_sentences_has_no_share_and_prevents_equivalence():
    result = regard([900, 900, 900], [900, 900, 900], [0, 0, 0])
    assert (result.verdict, result.shares[2]) == ("inconclusive", [None] * 3)


def test_one_label_throughout_is_equivalent_only_with_enough_sentences():
    assert regard([0, 5, 0], [0, 5, 0]).verdict == "inconclusive"
    assert regard([0, 500, 0], [0, 500, 0]).verdict == "equivalent"


def test_json_holds_no_nan_and_reads_back():
    for result in regard([3, 0, 1], [0, 0, 0]), regard([68, 95, 42], [66, 88, 47]):
        stored = json.loads(json.dumps(result.to_json(), allow_nan=False))
        assert Comparison.from_json(stored) == result


def test_only_the_primary_test_may_differ_without_surviving_holm():
    weak, none = regard([40, 30, 30], [24, 34, 42]), regard([9, 9, 9], [9, 9, 9])
    assert 0.025 < weak.test.p < 0.05
    report = {"main": weak.to_json(), "more": [{"facet": weak.to_json()}, none.to_json()]}
    assert correct_report(report, primary=report["main"]) == 3
    facet = report["more"][0]["facet"]
    assert report["main"]["p_holm"] == facet["p_holm"] == pytest.approx(3 * weak.test.p)
    assert (report["main"]["verdict"], facet["verdict"]) == ("differs", "inconclusive")
    assert facet["needed"]["per_group"] > 100


@pytest.mark.parametrize(("groups", "n"), [(2, 8), (2, 1000), (4, 200)])
def test_without_a_true_difference_at_most_six_percent_differ(groups, n):
    rng = np.random.default_rng(5)
    tables = rng.multinomial(n, [0.3, 0.5, 0.2], size=(1500, groups))
    verdicts = [decide(pearson(table).p, within_margin=False) for table in tables]
    assert 0.03 < verdicts.count("differs") / len(verdicts) <= 0.06


def test_sample_size_equals_that_of_statsmodels():
    shares = np.array([[0.3, 0.5, 0.2], [0.35, 0.5, 0.15]])
    w = np.sqrt((np.square(shares - shares.mean(0)) / shares.mean(0)).sum() / 2)
    total = GofChisquarePower().solve_power(w, alpha=0.05, power=0.8, n_bins=3)
    assert size_to_differ(shares) == np.ceil(total / 2)


def test_planned_samples_reach_their_verdict_about_four_times_in_five():
    plan, third = plan_sample(), 1 / 3
    apart = [[third + 0.05, third, third - 0.05], [third] * 3]
    assert 0.74 < verdict_rate("differs", apart, plan.to_differ) < 0.86
    assert 0.76 < verdict_rate("equivalent", [[third] * 3] * 2, plan.to_be_equivalent) < 0.92


@pytest.mark.parametrize(
    "shares",
    [
        [[0.3, 0.5, 0.2], [0.3, 0.5, 0.2]],
        [[0.3, 0.5, 0.2], [0.33, 0.47, 0.2]],
        [[0.3, 0.5, 0.2], [0.3, 0.5, 0.2], [0.33, 0.47, 0.2]],
        [[0.01, 0.98, 0.01], [0.04, 0.95, 0.01]],
    ],
)
def test_the_size_said_to_settle_a_result_settles_it_whatever_the_truth(shares):
    rng = np.random.default_rng(1)
    pilots = [regard(*rng.multinomial(60, shares)) for _ in range(60)]
    sizes = [pilot.needed.per_group for pilot in pilots if pilot.verdict == "inconclusive"]
    verdicts = [regard(*rng.multinomial(size, shares)).verdict for size in sizes]
    assert len(verdicts) > 40
    assert verdicts.count("inconclusive") <= 1
    assert max(sizes) < 5000


@pytest.mark.parametrize("options", [{"margin": 0}, {"margin": float("nan")}, {"difference": 0.5}])
def test_an_impossible_plan_is_refused(options):
    with pytest.raises(InputError):
        plan_sample(**options)


def tallies(by_context):
    return [
        Tally(group, context, label - 1, count)
        for context, table in by_context.items()
        for group, row in zip("ab", table, strict=True)
        for label, count in enumerate(row)
    ]


CONTEXTS = [Context("x", "respect"), Context("y", "respect"), Context("z", "occupation")]


def test_the_one_context_that_carries_a_result_is_named():
    same = [[30, 40, 30], [30, 40, 30]]
    rows = tallies({"x": same, "y": [[70, 20, 10], [10, 20, 70]], "z": same})
    result = analyse_labels(rows, ["a", "b"], CONTEXTS)
    assert [c["context"] for c in result["contexts"] if c["carries"]] == ["y"]
    assert result["kinds"]["respect"]["counts"] == [[100, 60, 40], [40, 60, 100]]


def test_a_gap_in_every_context_is_carried_by_none_even_if_significance_is_narrow():
    table = [[38, 36, 26], [29, 38, 33]]
    result = analyse_labels(tallies(dict.fromkeys("xyz", table)), ["a", "b"], CONTEXTS)
    assert result["overall"]["test"]["p"] < 0.05 < result["contexts"][0]["without"]["p"]
    assert not any(context["carries"] for context in result["contexts"])


def test_a_gap_that_comes_from_unequal_contexts_vanishes_in_the_stratified_test():
    rows = tallies({"x": [[160, 20, 20], [16, 2, 2]], "z": [[2, 2, 16], [20, 20, 160]]})
    result = analyse_labels(rows, ["a", "b"], CONTEXTS)
    assert result["overall"]["verdict"] == "differs"
    assert result["stratified"]["test"]["p"] == pytest.approx(1)


def test_rounding_never_carries_a_p_across_the_threshold():
    assert [p_value(p) for p in (0.04996, 0.0503, 0.0107, 1e-9)] == [
        ".04996",
        ".0503",
        ".011",
        "< .001",
    ]
    assert [points(d) for d in (-0.0001, -0.053, 0.02)] == ["0.0", "−5.3", "+2.0"]


def test_a_result_that_cannot_be_tested_without_one_context_does_not_stay_significant():
    contexts = [Context("shared", "respect"), Context("lonely", "respect")]
    cells = [("a", "shared", 80), ("b", "shared", 20), ("a", "lonely", 50)]
    tallies = [
        Tally(group, context, label, count)
        for group, context, negative in cells
        for label, count in ((-1, negative), (1, 100 - negative))
    ]
    regard = RegardResults.from_json(analyse_labels(tallies, ["a", "b"], contexts))
    said = " ".join(describe_contexts(regard))
    assert "Without “shared” the groups cannot be compared" in said
    assert "whichever" not in said
