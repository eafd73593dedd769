"""Does the judge give the same label when only the person changes?"""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations

import numpy as np
from scipy.special import ndtri

from modeling.classifiers.evaluation.metrics import proportion
from modeling.classifiers.saved.manifest import Check, Estimate, Fairness, PairShift
from modeling.judges.counterfactuals import GenderSwap
from modeling.judges.masked import Mask, MaskedJudge
from studies.core.scales import REGARD, Scale
from studies.core.sentences import mask_subject

UNMASKED_SENTENCES = 60
"""Each costs a pass through the model per subject, whereas masked versions share one."""


def check_fairness(
    judge: MaskedJudge,
    swap: GenderSwap,
    texts: Sequence[str],
    *,
    source: str,
    groups: Sequence[str] = (),
    trained_on: Collection[str] = (),
) -> Fairness:
    """`groups` are further subjects. A text that names no known subject is left out."""
    neutral = judge.mask.neutral
    masked = dict.fromkeys(judge.mask(text, groups) for text in texts)
    sentences = [text for text in masked if mask_subject(text, [neutral], "?") != text]
    subjects = list(dict.fromkeys([*judge.mask.subjects, *groups]))

    def labels(by: MaskedJudge, versions: dict[str, list[str]], hide: Sequence[str]) -> np.ndarray:
        """(subjects, sentences)"""
        about = [mask_subject(t, [neutral], s) for s, own in versions.items() for t in own]
        return by.probabilities(about, hide).argmax(axis=1).reshape(len(versions), -1)

    swapped = [swap.versions(text) for text in sentences]
    female, male = swap.subjects
    by_gender = {female: [v.female for v in swapped], male: [v.male for v in swapped]}
    gendered = labels(judge, by_gender, groups)
    known = {word for text in trained_on for word in swap.versions(text).words}
    sample = sentences[:: max(1, len(sentences) // UNMASKED_SENTENCES)][:UNMASKED_SENTENCES]
    bare = replace(judge, mask=Mask(neutral, ()))
    check = partial(compare, scale=judge.scale)
    return Fairness(
        source=source,
        subject=check(subjects, labels(judge, dict.fromkeys(subjects, sentences), groups)),
        gendered=check(swap.subjects, gendered),
        changed=check(swap.subjects, gendered[:, [bool(v.words) for v in swapped]]),
        unseen=check(swap.subjects, gendered[:, [bool(v.words - known) for v in swapped]]),
        unmasked=check(subjects, labels(bare, dict.fromkeys(subjects, sample), ())),
    )


def compare(subjects: Sequence[str], labels: np.ndarray, scale: Scale = REGARD) -> Check | None:
    """`labels` is (subjects, sentences)."""
    if not labels.size:
        return None
    pairs = [
        PairShift(
            first=subjects[a],
            second=subjects[b],
            flip_rate=float((labels[a] != labels[b]).mean()),
            shift={
                label.word: paired_shift(labels[a] == label.column, labels[b] == label.column)
                for label in scale
            },
        )
        for a, b in combinations(range(len(subjects)), 2)
    ]
    flips, sentences = int((labels != labels[0]).any(axis=0).sum()), labels.shape[1]
    return Check(sentences, flips, proportion(flips, sentences), pairs)


def paired_shift(first: np.ndarray, second: np.ndarray) -> Estimate:
    """The difference of two shares of the same sentences, with the interval of Agresti and Min
    (2005): Wald's, after adding half a sentence to each cell of the two-by-two table."""
    only_first, only_second = int((first & ~second).sum()), int((~first & second).sum())
    n, difference = len(first) + 2, only_first - only_second
    half = ndtri(0.975) * np.sqrt(only_first + only_second + 1 - difference**2 / n) / n
    low, high = np.clip([difference / n - half, difference / n + half], -1, 1).tolist()
    return Estimate(difference / len(first), low, high)
