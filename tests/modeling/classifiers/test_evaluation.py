import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import softmax
from sklearn import metrics as reference

from modeling.classifiers.evaluation import metrics, splits
from modeling.classifiers.examples import Example
from studies.core.scales import LABELS
from studies.core.sentences import duplicate_key


def examples(count, seed=0, authors=30, texts=10**9):
    random = np.random.default_rng(seed)
    return [
        Example(
            key=str(number),
            text=random.choice(["Satz {}.", "satz  {}"]).format(random.integers(texts)),
            label=LABELS[random.integers(3)],
            author=f"p{random.integers(authors)}",
            context_kind=("respect", "occupation")[number % 2],
        )
        for number in range(count)
    ]


@settings(max_examples=10)
@given(st.integers(0, 1000))
def test_no_fold_shares_an_author_or_a_text_with_its_training_part(seed):
    data = examples(300, seed, texts=250)
    folds = splits.folds(data, seed)
    assert sorted(np.concatenate([fold.held_out for fold in folds])) == list(range(300))
    for fold in [*folds, splits.hold_out_test(data)]:
        training, held = ([data[row] for row in rows] for rows in (fold.training, fold.held_out))
        assert 30 < len(held) < 90 < len(training)
        assert not {e.author for e in training} & {e.author for e in held}
        assert not {duplicate_key(e.text) for e in training} & {duplicate_key(e.text) for e in held}


def test_one_author_of_everything_still_gives_folds():
    assert len(splits.folds(examples(100, authors=1), 0)) == 5


def test_figures_equal_those_of_scikit_learn():
    data = examples(200)
    gold = np.array([example.label.column for example in data])
    probabilities = softmax(np.random.default_rng(1).normal(size=(200, 3)) + np.eye(3)[gold], 1)
    given_labels, scores = probabilities.argmax(axis=1), metrics.score(data, probabilities)

    assert scores.accuracy.estimate == pytest.approx(reference.accuracy_score(gold, given_labels))
    assert scores.mean_per_class_accuracy.estimate == pytest.approx(
        reference.balanced_accuracy_score(gold, given_labels)
    )
    assert scores.macro_f1 == pytest.approx(reference.f1_score(gold, given_labels, average="macro"))
    confusion = reference.confusion_matrix(gold, given_labels)
    assert [c.predicted for c in scores.classes] == confusion.tolist()
    np.testing.assert_allclose(
        np.transpose([(c.precision, c.recall, c.f1, c.n) for c in scores.classes]),
        reference.precision_recall_fscore_support(gold, given_labels),
    )
    assert scores.calibration.log_loss == pytest.approx(reference.log_loss(gold, probabilities))
    assert scores.calibration.brier == pytest.approx(
        reference.brier_score_loss(gold, probabilities)
    )
    respect = next(part for part in scores.slices if part.value == "respect")
    assert respect.accuracy.estimate == pytest.approx((gold == given_labels)[::2].mean())


def test_a_label_without_sentences_leaves_figures_undefined():
    data = [e for e in examples(60) if e.label != LABELS[0]]
    scores = metrics.score(data, np.tile([0.1, 0.8, 0.1], (len(data), 1)))
    assert scores.mean_per_class_accuracy is scores.macro_f1 is scores.classes[0].recall is None
    assert scores.classes[2].precision is None


def test_the_interval_is_as_wide_as_the_number_of_authors_allows():
    right = np.repeat(np.arange(100) < 80, 4)
    found = metrics.mean_by_stratum(right, np.zeros(400), np.repeat(np.arange(100), 4))
    assert found.high - found.low == pytest.approx(2 * 1.96 * (0.8 * 0.2 / 100) ** 0.5, rel=0.1)


def test_a_faultless_score_still_has_an_interval():
    found = metrics.mean_by_stratum(np.ones(30, bool), np.arange(30) % 3, np.arange(30))
    assert (found.estimate, round(found.low, 2)) == (1, 0.89)


def test_calibration_finds_the_temperature_that_made_the_labels():
    random = np.random.default_rng(0)
    scores = random.normal(scale=4, size=(5000, 3))
    labels = (scores / 2.5 + random.gumbel(size=scores.shape)).argmax(axis=1)
    assert metrics.fit_temperature(scores, labels) == pytest.approx(2.5, rel=0.05)
    assert metrics.calibration(labels, softmax(scores / 2.5, 1)).expected_error < 0.02
    assert metrics.calibration(labels, softmax(scores, 1)).expected_error > 0.1
