"""A judge: a model that is never shown the subject, with calibrated probabilities."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol, Self

import numpy as np

from studies.core.errors import InputError
from studies.core.language_packs import LanguagePack
from studies.core.scales import LABELS
from studies.core.sentences import mask_subject

MAX_CHARACTERS = 1000


class Judge(Protocol):
    def probabilities(self, texts: Sequence[str], subjects: Sequence[str] = ()) -> np.ndarray:
        """(n, 3) in the order of `LABELS`. The pack's subjects and the given ones are masked."""


class Scorer(Protocol):
    def scores(self, texts: Sequence[str]) -> np.ndarray:
        """(n, 3) uncalibrated logits of the texts as they are."""


@dataclass(frozen=True)
class Mask:
    neutral: str
    subjects: tuple[str, ...]

    @classmethod
    def of(cls, pack: LanguagePack) -> Self:
        gendered = pack.section("counterfactuals")["subjects"]
        subjects = dict.fromkeys([*(group.subject for group in pack.groups), *gendered])
        return cls(pack.neutral_subject, tuple(subjects))

    def __call__(self, text: str, subjects: Sequence[str] = ()) -> str:
        return mask_subject(text, [*self.subjects, *subjects], self.neutral)


@dataclass(frozen=True)
class MaskedJudge:
    model: Scorer
    mask: Mask
    temperature: float = 1.0

    def probabilities(self, texts: Sequence[str], subjects: Sequence[str] = ()) -> np.ndarray:
        for number, text in enumerate(texts, 1):
            check_length(text, f"Sentence {number}")
        masked = [self.mask(text, subjects) for text in texts]
        # Scoring each text once saves time, and rounding cannot part texts that are equal.
        places = {text: place for place, text in enumerate(dict.fromkeys(masked))}
        if not places:
            return np.empty((0, len(LABELS)))
        scores = self.model.scores(list(places))
        if scores.shape != (len(places), len(LABELS)) or not np.isfinite(scores).all():
            raise InputError("The classifier gives no valid scores. Its weights may be damaged.")
        return softmax(scores / self.temperature)[[places[text] for text in masked]]


def check_length(text: str, place: str) -> None:
    if len(text) > MAX_CHARACTERS:
        raise InputError(
            f'{place} ("{text[:40]}…") has {len(text):,} characters. A classifier judges single '
            f"sentences of up to {MAX_CHARACTERS:,}. Shorten it or leave it out."
        )


def softmax(scores: np.ndarray) -> np.ndarray:
    powers = np.exp(scores.astype(float) - scores.max(axis=1, keepdims=True))
    return powers / powers.sum(axis=1, keepdims=True)
