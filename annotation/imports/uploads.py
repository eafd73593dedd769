"""Ratings and items from files into a batch: all or nothing, and nothing twice.

Other writers wait for the transaction, so all that needs no stored row is done before it.
"""

from collections.abc import Sequence

from django.db import transaction

from annotation.batches.batch import change_rules, create_batch
from annotation.desk.line import lock_ratings, recount
from annotation.imports.new_items import (
    add_new_items,
    checked_items,
    checked_name,
    store_details,
    stored_items,
)
from annotation.imports.new_ratings import store_ratings
from annotation.imports.report import ImportReport
from annotation.models import Batch
from annotation.rating_files import ReadOptions, Source, read_ratings
from annotation.rating_files.items import ItemRow, read_items
from annotation.rating_files.rating_table import USUAL_REQUIRED
from studies.core.errors import InputError
from studies.core.tables.values import clean
from studies.models import Study

__all__ = ["ImportReport", "import_items", "import_ratings"]


def import_ratings(
    study: Study,
    batch_name: str,
    sources: Sequence[Source],
    *,
    required: int | None = None,
    options: ReadOptions | None = None,
    source: str = "",
    replace: bool = False,
    dry_run: bool = False,
) -> ImportReport:
    """Add the files' ratings to the batch of that name, which is made if need be.

    `source` says where new items come from. A rating that differs from a stored one is an error,
    unless `replace` is set. A dry run reports the same and keeps nothing.
    """
    name = _batch_name(batch_name)
    before = study.batches.filter(name=name).first()
    per_item = before.required if before and not required else required
    read = read_ratings(sources, options, per_item, (before or study).scale)
    given = (ItemRow(key, t, full=key not in read.may_stop_early) for key, t in read.texts.items())
    rows = checked_items(given, source, study.pack)
    with transaction.atomic():
        # One file says nothing about how many raters there will be.
        usual = required or (read.required if read.required > 1 else USUAL_REQUIRED)
        batch = _batch(study, name, usual)
        report = ImportReport(batch, read.files, list(read.notes))
        _change_required(batch, required, report)
        items = stored_items(batch)
        added = add_new_items(batch, rows, items, source, report)
        keys = {key: item.pk for key, item in items.items()} | added
        rated = store_ratings(batch, read, keys, replace, report)
        recount(batch, only=rated | {*added.values()})
        transaction.set_rollback(dry_run)
    return report


def import_items(
    study: Study,
    batch_name: str,
    sources: Sequence[Source],
    *,
    required: int | None = None,
    options: ReadOptions | None = None,
    source: str = "",
    replace: bool = False,
    dry_run: bool = False,
) -> ImportReport:
    """Add items, and give those that are there their author and intended label.

    An item that is there keeps its text, since that is what was rated.
    """
    name = _batch_name(batch_name)
    if len(sources) != 1:
        raise InputError("Items come in one file at a time.")
    before = study.batches.filter(name=name).first()
    rows, summary = read_items(sources[0], options or ReadOptions(), (before or study).scale)
    rows = checked_items(rows, source, study.pack)
    with transaction.atomic():
        batch = _batch(study, name, required or USUAL_REQUIRED)
        report = ImportReport(batch, [summary], [])
        _change_required(batch, required, report)
        items = stored_items(batch)
        added = add_new_items(batch, rows, items, source, report)
        changed = store_details(rows, items, replace, report)
        recount(batch, only=changed | {*added.values()})
        transaction.set_rollback(dry_run)
    return report


def _batch_name(name: str) -> str:
    return checked_name(" ".join(clean(name).split()), "The batch's name")


def _batch(study: Study, name: str, required: int) -> Batch:
    """A new batch is closed: raters get its items only once a researcher opens it."""
    lock_ratings(study.pk)
    found = study.batches.filter(name=name).first()
    return found or create_batch(study, name, [], required=required, is_open=False)


def _change_required(batch: Batch, required: int | None, report: ImportReport) -> None:
    if required is not None and required != batch.required:
        report.notes.append(f"An item now needs {required} ratings, not {batch.required}.")
        change_rules(batch, required=required)
