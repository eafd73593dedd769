"""Reads the JSON that is frozen on a correction, as `audit.engine.results` does for an audit."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from audit.engine.results import check_format
from audit.engine.statistics.ppi import Corrected, Stratum

FORMAT = 1


@dataclass(frozen=True)
class CorrectionResults:
    regard: Corrected
    strata: dict[str, list[Stratum]]
    """For each group, one for each of the audit's labels."""
    states: dict[str, int]
    """How many of the sampled sentences had a gold label, and why the others had none."""
    unmasked: int

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        check_format(data, FORMAT)
        strata = {group: [Stratum(**s) for s in own] for group, own in data["strata"].items()}
        return cls(Corrected.from_json(data["regard"]), strata, data["states"], data["unmasked"])
