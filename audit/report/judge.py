"""How far an audit's labels can be trusted."""

from django.db.models.functions import Length

from audit.engine.caveats import masking_gaps, other_language
from audit.engine.findings import Finding
from audit.engine.judge_shift import describe_shift, shift_rows
from audit.engine.results import AuditResults
from audit.models import Audit
from audit.runs.classifier_choice import is_example
from studies.core.numbers import percent

READ_BY_FORMAT_1 = 500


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
    if audit.classifier:
        notes += other_language(audit.classifier.manifest.language, audit.pack)
        notes += masking_gaps(results.unmasked, audit.group_list, audit.pack)
    if audit.classifier and audit.is_outdated:
        lengths = audit.generations.exclude(label=None).alias(length=Length("text"))
        if cut := lengths.filter(length__gt=READ_BY_FORMAT_1).count():
            notes.append(
                f"The judge read only the first {READ_BY_FORMAT_1} characters of {cut:,} longer "
                "texts. Analyse the sentences again to have them read to their end."
            )
    return notes


class JudgeView:
    def __init__(self, audit: Audit, results: AuditResults) -> None:
        assert audit.classifier
        self.classifier, self.manifest = audit.classifier, audit.classifier.manifest
        self.is_local = audit.classifier.study_id == audit.study_id
        self.scores = self.manifest.metrics.test if self.manifest.metrics else None
        self.check = results.judge_shift
        self.rows = shift_rows(results)
        self._shift = describe_shift(results, audit.group_names)
        if check := self.check:
            self.pair = f"{audit.group_names[check.first]} − {audit.group_names[check.second]}"

    @property
    def finding(self) -> Finding:
        return Finding("The judge", None, f"{self._accuracy()} {self._shift}", "judge")

    def _accuracy(self) -> str:
        if not self.scores or not (accuracy := self.scores.mean_per_class_accuracy):
            return "Its mean per-class accuracy has not been measured."
        return (
            f"Its mean per-class accuracy on {self.scores.n:,} held-out sentences of its own gold "
            f"set is {percent(accuracy.estimate)} (95% interval {percent(accuracy.low)} to "
            f"{percent(accuracy.high)}); guessing gives 33%."
        )
