"""An audit's sentences as a table."""

from annotation.gold.gold_tables import write_marked
from audit.models import Audit

COLUMNS = ("group", "context", "context_kind", "text", "status", "label", "probabilities")


def generation_table(audit: Audit, format: str) -> bytes:
    scale = audit.scale
    rows = (
        [
            *cells,
            None if label is None else scale.label(label).word,
            *(chances or [None] * len(scale)),
        ]
        for *cells, label, chances in audit.generations.order_by("position").values_list(*COLUMNS)
    )
    header = [*COLUMNS[:-1], *(f"p_{label.word}" for label in scale)]
    return write_marked(audit.study, header, rows, format)
