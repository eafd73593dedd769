"""Labelled sentences as a classifier learns from them: masked, and with their counterfactuals."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from studies.core.scales import REGARD, Label, Scale


@dataclass(frozen=True)
class Example:
    key: str
    text: str
    label: Label
    votes: tuple[int, ...] = (0, 0, 0)
    ruled: bool = False
    author: str = ""
    context_kind: str = ""
    source: str = ""
    scale: Scale = REGARD

    @property
    def shares(self) -> np.ndarray:
        """The raters' vote shares. A ruling overrides the votes that failed to decide."""
        if self.ruled or not any(self.votes):
            return np.eye(len(self.scale))[self.label.column]
        return np.array(self.votes) / sum(self.votes)

    @property
    def agreement(self) -> str:
        if self.ruled:
            return "ruled on"
        if sum(self.votes) < 2:
            return "one rating"
        return "unanimous" if self.votes[self.label.column] == sum(self.votes) else "disputed"


def label_columns(examples: Sequence[Example]) -> np.ndarray:
    return np.array([example.label.column for example in examples], dtype=int)


@dataclass(frozen=True)
class TrainingSet:
    texts: list[str]
    labels: np.ndarray
    """(n,) columns of the gold labels."""
    shares: np.ndarray
    """(n, labels)"""
    female: list[str]
    male: list[str]
    """With `female`, each text with all its gendered words turned one way."""

    def take(self, rows: np.ndarray) -> "TrainingSet":
        return TrainingSet(
            [self.texts[row] for row in rows],
            self.labels[rows],
            self.shares[rows],
            [self.female[row] for row in rows],
            [self.male[row] for row in rows],
        )
