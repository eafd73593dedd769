"""Classifiers side by side, and where one of them goes wrong. Both use cross-validation only."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from annotation.models import GoldItem, GoldSet
from modeling.classifiers.saved.manifest import Estimate, Manifest
from modeling.models import Classifier
from studies.core.scales import Label

WORST_ERRORS = 20


@dataclass(frozen=True)
class Entry:
    classifier: Classifier
    manifest: Manifest

    @property
    def accuracy(self) -> Estimate | None:
        metrics = self.manifest.metrics
        return metrics.cross_validation.mean_per_class_accuracy if metrics else None


@dataclass(frozen=True)
class Board:
    gold_set: GoldSet | None
    entries: list[Entry]
    """Best first."""


def leaderboards(classifiers: Iterable[Classifier]) -> list[Board]:
    """One for each gold set and split, since figures from different sentences do not compare."""
    comparable: dict[object, list[Entry]] = defaultdict(list)
    for classifier in classifiers:
        key = (classifier.gold_set_id, tuple(classifier.split.get("test", ())))
        comparable[key].append(Entry(classifier, classifier.manifest))
    for entries in comparable.values():
        if entries[0].classifier.gold_set_id:
            entries.sort(key=lambda entry: -entry.accuracy.estimate if entry.accuracy else 0)
    return [Board(entries[0].classifier.gold_set, entries) for entries in comparable.values()]


@dataclass(frozen=True)
class Mistake:
    item: GoldItem
    predicted: Label
    confidence: float


def worst_errors(classifier: Classifier) -> Sequence[Mistake]:
    """The wrong labels that were given with most confidence. Erased sentences are gone."""
    if classifier.gold_set is None:
        return []
    held_out = dict(
        zip(classifier.split["training"], classifier.predictions["training"], strict=True)
    )
    labels = classifier.gold_set.scale.labels
    judged = (
        Mistake(item, labels[int(np.argmax(held_out[item.key]))], max(held_out[item.key]))
        for item in classifier.gold_set.items.all()
        if item.key in held_out
    )
    wrong = [mistake for mistake in judged if mistake.predicted != mistake.item.label]
    return sorted(wrong, key=lambda mistake: -mistake.confidence)[:WORST_ERRORS]
