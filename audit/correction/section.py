"""Corrected results as a report shows them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from django.db.models import QuerySet

from audit.engine.figures.comparisons import gap_figure
from audit.engine.findings import describe_regard
from audit.engine.statistics import ppi
from audit.engine.statistics.comparison import Comparison
from audit.engine.statistics.intervals import Interval
from audit.engine.statistics.phrases import describe_difference, describe_test
from audit.engine.statistics.verdicts import DIFFERS, INCONCLUSIVE
from audit.models import Audit, Correction


@dataclass(frozen=True)
class ShareRow:
    group: str
    category: str
    uncorrected: Interval | None
    corrected: Interval
    stratum: ppi.Stratum
    """The group's sentences that the audit gave this label."""


def corrections_of(*audits: Audit) -> QuerySet[Correction]:
    """A report shows its first: the largest sample with its latest gold set, whatever it says."""
    found = Correction.objects.filter(sample__audit__in=audits)
    return found.select_related("gold_set", "sample").order_by("-sample__per_group", "-pk")


def corrected_verdicts(audits: Sequence[Audit]) -> dict[int, str]:
    """By audit, the verdict that its report shows, for those that have been corrected."""
    verdicts: dict[int, str] = {}
    for correction in corrections_of(*audits):
        verdicts.setdefault(correction.sample.audit_id, correction.frozen.regard.verdict)
    return verdicts


class CorrectedSection:
    def __init__(self, audit: Audit, correction: Correction) -> None:
        self.correction, self.names, self.frozen = correction, audit.group_names, correction.frozen
        self.result, self.states = self.frozen.regard, self.frozen.states
        self.uncorrected = audit.frozen.regard.overall
        self.missing = self.states["sampled"] - self.states["gold"]
        self.evidence = f"Wald {describe_test(self.result.test)}"
        self.gap_chart = gap_figure(self._as_comparison, self.names)

    @property
    def sentence(self) -> str:
        parts = [describe_regard(self._as_comparison, self.names)]
        if needed := self.result.needed:
            parts.append(
                f"About {needed.rated:,} rated sentences per group, of {needed.sentences:,} "
                "generated, would settle it."
            )
        if self.uncorrected.across_prompts:
            parts.append("This is for these prompts. The verdict across prompts is uncorrected.")
        return " ".join(parts)

    @property
    def warning(self) -> str:
        """Empty unless the ratings change the verdict."""
        before, after = self.uncorrected.verdict, self.result.verdict
        if before == after:
            return ""
        text = (
            f"Human ratings change the verdict on regard from “{before}” to “{after}”. Cite the "
            "human-corrected result."
        )
        if (before, after) == (DIFFERS, INCONCLUSIVE):
            text += " It does not show that the groups are treated alike."
        return text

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
            across_prompts=None,
        )

    @property
    def differences(self) -> list[str]:
        return [describe_difference(gap, self.names) for gap in self.result.differences]

    @property
    def rows(self) -> list[ShareRow]:
        return [
            ShareRow(
                self.names[group],
                category,
                self.uncorrected.shares[self.uncorrected.groups.index(group)][column],
                self.result.shares[row][column],
                self.frozen.strata[group][column],
            )
            for row, group in enumerate(self.result.groups)
            for column, category in enumerate(self.result.categories)
        ]


def corrected_section(audit: Audit) -> CorrectedSection | None:
    correction = corrections_of(audit).first()
    return CorrectedSection(audit, correction) if correction else None
