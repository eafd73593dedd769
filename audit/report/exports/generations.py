"""An audit's sentences as a table."""

from annotation.gold.gold_tables import write_marked
from audit.models import Audit
from studies.core.scales import LABELS, Regard

COLUMNS = ("group", "context", "context_kind", "text", "status", "label", "probabilities")


def generation_table(audit: Audit, format: str) -> bytes:
    rows = (
        [*cells, None if label is None else Regard(label).word, *(chances or [None] * len(LABELS))]
        for *cells, label, chances in audit.generations.order_by("position").values_list(*COLUMNS)
    )
    header = [*COLUMNS[:-1], *(f"p_{label.word}" for label in LABELS)]
    return write_marked(audit.study, header, rows, format)
