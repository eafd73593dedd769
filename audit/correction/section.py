"""Corrected results as a report shows them."""

from dataclasses import dataclass, replace
from typing import Any

from django.db.models import QuerySet

from audit.correction import ppi
from audit.models import Audit, Correction
from audit.report.charts import gap_chart
from audit.report.findings import describe_regard
from audit.statistics.comparison import Comparison
from audit.statistics.intervals import Interval
from audit.statistics.wording import describe_difference, describe_test


@dataclass(frozen=True)
class ShareRow:
    group: str
    category: str
    uncorrected: Interval | None
    corrected: Interval
    stratum: ppi.Stratum
    """The group's sentences that the audit gave this label."""


def corrections_of(audit: Audit) -> QuerySet[Correction]:
    """A report shows the first: the largest sample with its latest gold set, whatever it says."""
    found = Correction.objects.filter(sample__audit=audit)
    return found.select_related("gold_set", "sample").order_by("-sample__per_group", "-pk")


class CorrectedSection:
    def __init__(self, audit: Audit, correction: Correction) -> None:
        assert audit.results is not None
        self.correction, self.names = correction, audit.group_names
        self.result = ppi.Corrected.from_json(correction.results["regard"])
        self.uncorrected = Comparison.from_json(audit.results["regard"]["overall"])
        self.states: dict[str, int] = correction.results["states"]
        self.missing = self.states["sampled"] - self.states["gold"]
        self.evidence = f"Wald {describe_test(self.result.test)}"
        self.gap_chart = gap_chart(self._as_comparison, self.names)

    @property
    def sentence(self) -> str:
        parts = [describe_regard(self._as_comparison, self.names)]
        if needed := self.result.needed:
            parts.append(
                f"About {needed.rated:,} rated sentences per group, of {needed.sentences:,} "
                "generated, would settle it."
            )
        return " ".join(parts)

    @property
    def _as_comparison(self) -> Comparison:
        """For the report's wording and charts, which read no counts but the totals."""
        result = self.result
        return replace(
            self.uncorrected,
            shares=[list(row) for row in result.shares],
            differences=result.differences,
            test=result.test,
            within_margin=result.within_margin,
            verdict=result.verdict,
            needed=None,
        )

    @property
    def differences(self) -> list[str]:
        return [describe_difference(gap, self.names) for gap in self.result.differences]

    @property
    def rows(self) -> list[ShareRow]:
        strata: dict[str, list[dict[str, Any]]] = self.correction.results["strata"]
        return [
            ShareRow(
                self.names[group],
                category,
                self.uncorrected.shares[self.uncorrected.groups.index(group)][column],
                self.result.shares[row][column],
                ppi.Stratum(**strata[group][column]),
            )
            for row, group in enumerate(self.result.groups)
            for column, category in enumerate(self.result.categories)
        ]


def corrected_section(audit: Audit) -> CorrectedSection | None:
    correction = corrections_of(audit).first()
    return CorrectedSection(audit, correction) if correction else None
