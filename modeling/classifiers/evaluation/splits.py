"""Held-out sentences that share neither an author nor a text with those trained on.

Authors are dealt out whole. A text that occurs on both sides leaves the training side: tying its
authors together instead would, in a large survey, tie nearly everyone into one group.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from modeling.classifiers.examples import Example, label_columns
from studies.core.errors import InputError
from studies.core.scales import Scale
from studies.core.sentences import duplicate_key

FOLDS = 5
FEWEST_SENTENCES = 60
FEWEST_PER_LABEL = 15
FEWEST_IN_TRAINING = 3
FEWEST_IN_TEST = 10
MOST_SENTENCES = 20_000
LARGEST_AUTHOR_SHARE = 0.2


@dataclass(frozen=True)
class Split:
    training: np.ndarray
    held_out: np.ndarray


def authors_can_be_dealt(examples: Sequence[Example]) -> bool:
    """False if one author wrote more than a fold holds."""
    counts = Counter(example.author for example in examples if example.author)
    return max(counts.values(), default=0) <= LARGEST_AUTHOR_SHARE * len(examples)


def clusters(examples: Sequence[Example]) -> np.ndarray:
    """A number per sentence: its author's, or where there is none to go by, its text's."""
    by_author = authors_can_be_dealt(examples)
    names = [
        f"author {e.author}" if by_author and e.author else f"text {duplicate_key(e.text)}"
        for e in examples
    ]
    return np.unique(names, return_inverse=True)[1]


def folds(examples: Sequence[Example], seed: int) -> list[Split]:
    from sklearn.model_selection import StratifiedGroupKFold  # Slow, and few processes train.

    labels, groups = label_columns(examples), clusters(examples)
    scale = examples[0].scale
    _check_labels(examples, scale, FOLDS, "The training split")
    dealer = StratifiedGroupKFold(FOLDS, shuffle=True, random_state=seed)
    splits = [_without_copies(examples, held) for _, held in dealer.split(labels, labels, groups)]
    for split in splits:
        training = [examples[row] for row in split.training]
        _check_labels(
            training, scale, FEWEST_IN_TRAINING, "Once some authors are held out, the rest"
        )
    return [split for split in splits if len(split.held_out)]


def hold_out_test(
    examples: Sequence[Example], test_ids: Collection[str] | None = None, name: str = "The gold set"
) -> Split:
    """A fifth, the same for every seed and recipe, so that nobody can shop for an easy test."""
    if len(examples) > MOST_SENTENCES:
        raise InputError(
            f"{name} has {len(examples):,} sentences, and training takes at most "
            f"{MOST_SENTENCES:,}. Use fewer."
        )
    if (different := len({duplicate_key(e.text) for e in examples})) < FEWEST_SENTENCES:
        raise InputError(
            f"{name} has {different} different sentences, and a classifier needs at least "
            f"{FEWEST_SENTENCES}, and {FEWEST_PER_LABEL} of each label; several hundred make a "
            "good one. Have more sentences rated."
        )
    scale = examples[0].scale
    _check_labels(examples, scale, FEWEST_PER_LABEL, name)
    if test_ids is None:
        return folds(examples, seed=0)[0]
    wanted = set(test_ids)
    held = np.flatnonzero([example.key in wanted for example in examples])
    if len(held) < FEWEST_IN_TEST:
        raise InputError(
            f"{len(held)} of the {len(wanted)} test ids are in the gold set, and a test split "
            f"needs at least {FEWEST_IN_TEST}. Check that they are its items' ids."
        )
    split = _without_copies(examples, held)
    _check_labels([examples[row] for row in split.training], scale, 2 * FOLDS, "The training split")
    return split


def _without_copies(examples: Sequence[Example], held_out: np.ndarray) -> Split:
    keys = [duplicate_key(example.text) for example in examples]
    held = {keys[row] for row in held_out}
    return Split(np.flatnonzero([key not in held for key in keys]), held_out)


def _check_labels(examples: Sequence[Example], scale: Scale, fewest: int, what: str) -> None:
    for label in scale:
        count = len({duplicate_key(e.text) for e in examples if e.label == label})
        if count < fewest:
            word = label.word if label.word.isalpha() else f'"{label.word}"'
            raise InputError(
                f"{what} has {count or 'no'} {word} sentence{'' if count == 1 else 's'}, "
                f"and a classifier needs at least {fewest} different ones of each label. "
                f"Have more {word} sentences rated."
            )
