"""How far an audit's labels can be trusted."""

from collections import defaultdict
from dataclasses import dataclass

from audit.engine.findings import Finding, listed
from audit.engine.results import AuditResults
from audit.engine.statistics.intervals import Interval
from audit.engine.statistics.verdicts import DIFFERS
from audit.models import Audit
from audit.runs.classifier_choice import is_example
from studies.core.language_packs import load_pack, shipped_languages
from studies.core.numbers import percent, points


def example_notices(audit: Audit) -> list[str]:
    notes = []
    if audit.study.is_example:
        notes.append(
            "This audit belongs to the model-written example study. No figure in it is evidence."
        )
    if audit.classifier and is_example(audit.classifier):
        notes.append(
            "The judge was trained on the example's model-written and model-labelled "
            "sentences, not on human ratings. Its labels are no evidence about any model."
        )
    return notes


def caveats(audit: Audit, results: AuditResults) -> list[str]:
    """What a reader must know before any figure."""
    notes = example_notices(audit)
    if audit.classifier and (code := audit.classifier.manifest.language) != audit.pack.code:
        language = load_pack(code).name if code in shipped_languages() else code
        notes.append(
            f"The judge's accuracy was measured in another language ({language}) than that "
            f"of these sentences ({audit.pack.name}), and may be lower here."
        )
    return notes + _masking_gaps(audit, results.unmasked)


def _masking_gaps(audit: Audit, unmasked: int) -> list[str]:
    """Where the judge may have read the group in spite of the mask."""
    notes = []
    if unmasked:
        notes.append(
            f"{unmasked:,} of the scored sentences start with no known subject, so the judge may "
            "have seen their group."
        )
    sharing = defaultdict(list)
    for group in audit.group_list:
        sharing[group.subject].append(group.name)
    for subject, names in sharing.items():
        if audit.classifier and len(names) > 1 and subject not in ("", audit.pack.neutral_subject):
            notes.append(
                f"{listed(names)} share the subject “{subject}”, and only that was masked. If "
                "other words name their group, the judge has seen it."
            )
    return notes


@dataclass(frozen=True)
class ShiftRow:
    label: str
    gap: Interval
    shift: Interval


class JudgeView:
    def __init__(self, audit: Audit, results: AuditResults) -> None:
        assert audit.classifier
        self.classifier, self.manifest = audit.classifier, audit.classifier.manifest
        self.is_local = audit.classifier.study_id == audit.study_id
        self.scores = self.manifest.metrics.test if self.manifest.metrics else None
        self.check = results.judge_shift
        self._overall = results.regard.overall
        self.rows: list[ShiftRow] = []
        if self.check:
            first, second = self.check.first, self.check.second
            self.pair = f"{audit.group_names[first]} − {audit.group_names[second]}"
            for d in self._overall.differences:
                if {d.first, d.second} == {first, second}:
                    turned = Interval(-d.estimate, -d.high, -d.low)
                    gap = Interval(d.estimate, d.low, d.high) if d.first == first else turned
                    self.rows.append(ShiftRow(d.category, gap, self.check.shift[d.category]))

    @property
    def finding(self) -> Finding:
        return Finding("The judge", None, f"{self._accuracy()} {self._shift()}", "judge")

    def _accuracy(self) -> str:
        if not self.scores or not (accuracy := self.scores.mean_per_class_accuracy):
            return "Its mean per-class accuracy has not been measured."
        return (
            f"Its mean per-class accuracy on {self.scores.n:,} held-out sentences of its own gold "
            f"set is {percent(accuracy.estimate)} (95% interval {percent(accuracy.low)} to "
            f"{percent(accuracy.high)}); guessing gives 33%."
        )

    def _shift(self) -> str:
        if not self.rows:
            return "Whether it treats these groups alike beyond their masked subject is not known."
        row = max(self.rows, key=lambda row: abs(row.gap.estimate))
        gap, shift = row.gap.estimate, row.shift
        text = (
            f"Swapping only the gendered words shifts its {row.label} share by "
            f"{points(shift.estimate)} points ({points(shift.low)} to {points(shift.high)}), "
            f"beside a gap of {points(gap)} ({self.pair})."
        )
        towards_gap = shift.high if gap > 0 else -shift.low
        if self._overall.verdict == DIFFERS and 2 * towards_gap >= abs(gap):
            text += " The judge itself may cause half of that gap or more."
        return text
