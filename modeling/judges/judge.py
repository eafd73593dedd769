"""What an audit needs of any judge."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from studies.core.scales import Label, Scale


@dataclass(frozen=True)
class Judgement:
    label: Label | None
    """None for an abstention."""
    probabilities: tuple[float, ...] | None = None
    """In the order of the scale, if the judge has any."""


class Judge(Protocol):
    @property
    def scale(self) -> Scale: ...

    def judge(self, texts: Sequence[str], subjects: Sequence[str] = ()) -> list[Judgement]:
        """One for each text, which is read to its end. The judge never sees the `subjects`."""
        ...


class JudgeWithProbabilities(Judge, Protocol):
    def probabilities(self, texts: Sequence[str], subjects: Sequence[str] = ()) -> np.ndarray:
        """(n, labels), in the order of the scale."""
        ...
