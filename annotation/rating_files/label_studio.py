"""Label Studio's exports.

JSON-MIN and CSV are long tables already, with the label under the name that the project gave its
`Choices` tag. The full JSON nests annotations in tasks, and is flattened here to the same shape.
"""

from collections.abc import Iterator
from typing import Any

from studies.core.tables import Table
from studies.core.tables.records import Record

_OWN_COLUMNS = {"id", "annotator", "annotation_id", "created_at", "updated_at", "lead_time"}
_NOT_LABELS = _OWN_COLUMNS | {"agreement", "history"}


def is_export(table: Table) -> bool:
    return {"annotator", "annotation_id"} <= set(table.header)


def is_bookkeeping(title: str) -> bool:
    return title in _NOT_LABELS


def flatten_task(task: Record) -> Iterator[Record]:
    """One row for each annotation of a task. Any other object is a row as it is."""
    annotations = task.get("annotations", task.get("completions"))
    if not (isinstance(task.get("data"), dict) and isinstance(annotations, list)):
        yield task
        return
    try:
        # A skipped task is no rating, and Label Studio's other formats leave it out too.
        done = [a for a in annotations if not (a.get("was_cancelled") or a.get("skipped"))]
        for annotation in done or [{}]:
            yield _row(task, annotation)
    except (AttributeError, KeyError, TypeError):
        raise ValueError(
            "this task's annotations are not as Label Studio writes them. Export them again."
        ) from None


def _row(task: Record, annotation: Record) -> Record:
    answers: dict[str, list[Any]] = {}
    for result in annotation.get("result") or ():
        if result["type"] == "choices":
            answers.setdefault(result["from_name"], []).extend(result["value"]["choices"])
    annotator = annotation.get("completed_by")
    if isinstance(annotator, dict):
        annotator = annotator.get("email") or annotator.get("id")
    return {
        **task["data"],
        **answers,
        "id": task.get("id"),
        "annotator": annotator,
        "annotation_id": annotation.get("id"),
    }
