"""Storing the items of an import."""

import random
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from annotation.importing.report import ImportReport
from annotation.models import Batch, Item
from annotation.places import draw_full
from annotation.rating_files.items import ItemRow, context_kind
from annotation.rating_files.joining import are_other_texts, some
from annotation.recounting import update_all
from studies.errors import InputError
from studies.tables.values import quoted

_NAME_LENGTH = 200


def checked_name(name: str, what: str) -> str:
    if not 0 < len(name) <= _NAME_LENGTH:
        raise InputError(f"{what} must have 1 to {_NAME_LENGTH} characters: {quoted(name)}.")
    return name


def store_items(
    batch: Batch, rows: Sequence[ItemRow], source: str, report: ImportReport
) -> dict[str, Item]:
    items = {item.key: item for item in batch.items.all()}
    known = [row for row in rows if row.key in items and row.text]
    if are_other_texts([(row.text, items[row.key].text) for row in known]):
        row = next(row for row in known if row.text != items[row.key].text)
        raise InputError(
            f'Most ids stand for other sentences in "{batch.name}": id {quoted(row.key)} is '
            f"{quoted(items[row.key].text)} there and {quoted(row.text)} in the file. Import into "
            "a new batch, or correct the ids."
        )
    if edited := [row.key for row in known if row.text != items[row.key].text]:
        report.notes.append(
            f"The batch keeps its own text for {len(edited):,} of the items (id {some(edited)})."
        )
    new = [row for row in rows if row.key not in items]
    if textless := [row.key for row in new if not row.text]:
        raise InputError(
            f'There is no text for id {some(textless)}, and "{batch.name}" has no such item. Add '
            "a column text, or import the items first."
        )
    pack = batch.study.pack
    drawn = draw_full([True] * len(new), batch.full_share, random.Random())
    made = [
        Item(
            batch=batch,
            key=checked_name(row.key, "An id"),
            text=row.text,
            context_kind=context_kind(row.text, pack),
            source=source and checked_name(source, "The source"),
            full=row.full and full,
        )
        for row, full in zip(new, drawn, strict=True)
    ]
    Item.objects.bulk_create(made, batch_size=2000)
    report.counts["items_added"] = len(made)
    report.counts["items_already_there"] = len(rows) - len(made)
    return items | {item.key: item for item in made}


def store_details(
    batch: Batch,
    rows: Sequence[ItemRow],
    items: Mapping[str, Item],
    replace: bool,
    report: ImportReport,
) -> None:
    changes: dict[tuple[str, Any], list[int]] = defaultdict(list)
    for row in rows:
        item = items[row.key]
        author = row.author and checked_name(row.author, f"{row.place}: the author")
        for name, value in (("author", author), ("intended", row.intended)):
            stored = getattr(item, name)
            if value in ("", None, stored):
                continue
            if stored not in ("", None) and not replace:
                what = "author" if name == "author" else "intended label"
                raise InputError(
                    f"{row.place}: id {quoted(row.key)} has another {what} in the batch. Correct "
                    "the file, or choose to replace what differs (--replace)."
                )
            changes[name, value].append(item.pk)
        if not item.context_kind and (kind := context_kind(row.text, batch.study.pack)):
            changes["context_kind", kind].append(item.pk)
    for (name, value), pks in changes.items():
        update_all(Item.objects.all(), pks, **{name: value})
    report.counts["items_given_details"] = len({pk for pks in changes.values() for pk in pks})
