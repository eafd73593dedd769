"""All that is known about a classifier except its weights. Stored and exported as JSON."""

from dataclasses import dataclass, field
from typing import Any, Literal

from pydantic import TypeAdapter, ValidationError

from studies.errors import InputError


@dataclass(frozen=True)
class Source:
    """A pretrained model or a file of word vectors, at one revision."""

    name: str
    revision: str = ""


@dataclass(frozen=True)
class Estimate:
    estimate: float
    low: float
    high: float
    """With `low`, the 95% interval."""


@dataclass(frozen=True)
class ClassScores:
    label: Literal["negative", "neutral", "positive"]
    n: int
    predicted: list[int]
    """This label's row of the confusion matrix."""
    precision: float | None
    recall: float | None
    f1: float | None


@dataclass(frozen=True)
class Bin:
    n: int
    confidence: float
    accuracy: float


@dataclass(frozen=True)
class Calibration:
    expected_error: float
    brier: float
    log_loss: float
    bins: list[Bin]


@dataclass(frozen=True)
class Slice:
    by: str
    value: str
    n: int
    accuracy: Estimate


@dataclass(frozen=True)
class Scores:
    n: int
    accuracy: Estimate
    mean_per_class_accuracy: Estimate | None
    """None, like `macro_f1`, where a label has no sentence."""
    macro_f1: float | None
    classes: list[ClassScores]
    calibration: Calibration
    slices: list[Slice]


@dataclass(frozen=True)
class CurvePoint:
    sentences: int
    mean_per_class_accuracy: Estimate


@dataclass(frozen=True)
class LearningCurve:
    points: list[CurvePoint]
    folds: int
    last_doubling: Estimate
    """What the second half of the training sentences gained."""


@dataclass(frozen=True)
class Metrics:
    cross_validation: Scores
    test: Scores
    learning_curve: LearningCurve | None


@dataclass(frozen=True)
class PairShift:
    first: str
    second: str
    flip_rate: float
    shift: dict[str, Estimate]
    """The label's share for the first subject minus that for the second."""


@dataclass(frozen=True)
class Check:
    sentences: int
    flips: int
    """Sentences whose versions do not all get the same label."""
    flip_rate: Estimate
    pairs: list[PairShift]


@dataclass(frozen=True)
class Fairness:
    """A check is None where no sentence fits it."""

    source: str
    subject: Check | None
    """Only the subject is swapped, among the pack's groups and the listed ones."""
    gendered: Check | None
    """Pronouns and gendered nouns are swapped too."""
    changed: Check | None
    """The same, on only the sentences that hold such a word."""
    unseen: Check | None
    """The same, on only the sentences with a gendered word that no training sentence held."""
    unmasked: Check | None
    """The subject is swapped and the mask is off: what the mask is there to prevent."""


@dataclass(frozen=True)
class TrainingData:
    name: str
    content_hash: str
    is_example: bool
    training: int
    test: int


@dataclass(frozen=True)
class Manifest:
    name: str
    recipe: str
    seed: int
    language: str
    neutral_subject: str
    subjects: list[str]
    sources: list[Source]
    settings: dict[str, Any]
    """What the recipe needs, besides the weights, to rebuild its model."""
    temperature: float
    data: TrainingData | None
    metrics: Metrics | None
    fairness: Fairness
    notes: list[str] = field(default_factory=list)
    format: Literal[1] = 1


_ADAPTER = TypeAdapter(Manifest)


def parse_manifest(data: object, name: str) -> Manifest:
    """Checks every field's type, since a manifest may come from anyone."""
    try:
        return _ADAPTER.validate_python(data)
    except ValidationError as error:
        problem = error.errors()[0]
        place = ".".join(map(str, problem["loc"])) or "the top"
        raise InputError(
            f"{name} does not describe a classifier of this version. At {place}: {problem['msg']}."
        ) from None
