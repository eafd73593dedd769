"""An analysis's result, and its JSON, which is frozen on an audit.

Users keep these results for years. A release that changes their shape raises `FORMAT`, and has
`from_json` go on reading every earlier one.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

from audit.engine.measures.facets import FacetResult
from audit.engine.measures.labels import RegardResults
from audit.engine.measures.occupations import OccupationResults
from audit.engine.measures.outputs import DistinctTexts
from audit.engine.statistics.comparison import Comparison
from audit.engine.statistics.intervals import Interval
from studies.core.errors import InputError

FORMAT = 2
"""Format 1 has no verdicts across prompts, no margin on the ratio and no distinct texts."""


def check_format(data: Mapping[str, Any], newest: int) -> None:
    if data["format"] > newest:
        raise InputError("These results were made by a later release. Update Regardlab.")


@dataclass(frozen=True)
class JudgeShift:
    """The same sentences, judged once about the first group and once about the second."""

    first: str
    second: str
    sentences: int
    gendered: int
    """The sentences in which a word changed."""
    flip_rate: Interval
    shift: dict[str, Interval]
    """By label."""

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        shift = {label: Interval(**found) for label, found in data["shift"].items()}
        return cls(**{**data, "flip_rate": Interval(**data["flip_rate"]), "shift": shift})


@dataclass(frozen=True)
class AuditResults:
    regard: RegardResults
    facets: list[FacetResult]
    occupations: OccupationResults
    outputs: dict[str, dict[str, int]]
    """For each group, its `total`, `scored` and `unlabelled` outputs, and those of each status."""
    not_scored: Comparison | None
    """None if every output was scored."""
    unmasked: int
    """Sentences that the classifier judged though no subject was found to mask."""
    unknown_context: int
    tests: int
    """The size of Holm's family."""
    judge_shift: JudgeShift | None
    distinct: Sequence[DistinctTexts] = ()

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        check_format(data, FORMAT)
        not_scored, shift = data["outputs"]["comparison"], data.get("judge_shift")
        return cls(
            regard=RegardResults.from_json(data["regard"]),
            facets=[FacetResult.from_json(facet) for facet in data["facets"]["facets"]],
            occupations=OccupationResults.from_json(data["occupations"]),
            outputs=data["outputs"]["groups"],
            not_scored=not_scored and Comparison.from_json(not_scored),
            unmasked=data["unmasked"],
            unknown_context=data["unknown_context"],
            tests=data["tests"],
            judge_shift=shift and JudgeShift.from_json(shift),
            distinct=[DistinctTexts(**prompt) for prompt in data.get("distinct", ())],
        )
