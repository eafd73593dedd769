import numpy as np
import pytest

from modeling.classifiers.recipes import RECIPES
from modeling.classifiers.storage import load_judge

TEXTS = [f"Die Frau galt als {word}." for word in ("gemein", "still", "freundlich")]


@pytest.mark.parametrize("recipe", [name for name in RECIPES if name != "pretrained"])
def test_each_recipe_learns_and_its_stored_model_is_the_measured_one(
    study, train_classifier, recipe, monkeypatch
):
    monkeypatch.setattr("modeling.classifiers.recipes.trees.ROUNDS", 20)
    monkeypatch.setattr("modeling.classifiers.fitting.CURVE_SHARES", (0.5,))
    options = {"encoder": ""} if RECIPES[recipe].builds_on == "vectors" else {}
    classifier = train_classifier(study, recipe=recipe, **options)

    assert classifier.metrics.test.accuracy.estimate > 0.6
    texts = dict(classifier.gold_set.items.values_list("key", "text"))
    stored = load_judge(classifier).probabilities([texts[k] for k in classifier.split["test"]])
    np.testing.assert_allclose(stored, classifier.predictions["test"], atol=1e-4)
