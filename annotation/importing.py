"""Ratings and items from files into a batch: all or nothing, and nothing twice."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from django.db import transaction

from annotation.models import Batch, Item, Rater, Rating
from annotation.rating_files import RatingSet, ReadOptions, Source, read_ratings
from annotation.rating_files.items import ItemRow, context_kind, read_items
from annotation.rating_files.joining import (
    COPY_FROM,
    USUAL_REQUIRED,
    are_other_texts,
    check_required,
    some,
    vote_word,
)
from studies.errors import InputError
from studies.models import Study
from studies.tables import name_key
from studies.tables.values import clean, quoted

_NAME_LENGTH = 200
_BULK = 2000


@dataclass
class ImportReport:
    batch: Batch
    files: Sequence[dict[str, Any]]
    notes: list[str]
    counts: Counter[str] = field(default_factory=Counter)
    """Such as `items_added`, `raters_added`, `ratings_added` and `ratings_already_there`."""

    def as_json(self) -> dict[str, Any]:
        return {
            "batch": self.batch.name,
            "required": self.batch.required,
            **self.counts,
            "files": list(self.files),
            "notes": self.notes,
        }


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
    name = _checked(clean(batch_name), "The batch's name")
    check_required(required)
    before = study.batches.filter(name=name).first()
    read = read_ratings(sources, options, required or (before.required if before else None))
    with transaction.atomic():
        # One file says nothing about how many raters there will be.
        usual = required or (read.required if read.required > 1 else USUAL_REQUIRED)
        batch = _locked_batch(study, name, usual)
        report = ImportReport(batch, read.files, list(read.notes))
        if required and required != batch.required:
            _change_required(batch, required, report)
        rows = [
            ItemRow(key, text, full=key not in read.may_stop_early)
            for key, text in read.texts.items()
        ]
        items = _store_items(batch, rows, source, report)
        _store_ratings(batch, read, items, replace, report)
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
    name = _checked(clean(batch_name), "The batch's name")
    if len(sources) != 1:
        raise InputError("Items come in one file at a time.")
    check_required(required)
    rows, summary = read_items(sources[0], options or ReadOptions())
    with transaction.atomic():
        batch = _locked_batch(study, name, required or USUAL_REQUIRED)
        report = ImportReport(batch, [summary], [])
        if required and required != batch.required:
            _change_required(batch, required, report)
        items = _store_items(batch, rows, source, report)
        _store_details(batch, rows, items, replace, report)
        transaction.set_rollback(dry_run)
    return report


def _checked(name: str, what: str) -> str:
    if not 0 < len(name) <= _NAME_LENGTH:
        raise InputError(f"{what} must have 1 to {_NAME_LENGTH} characters: {quoted(name)}.")
    return name


def _locked_batch(study: Study, name: str, required: int) -> Batch:
    # Raters belong to the study, so two imports into different batches must take turns too.
    Study.objects.select_for_update(no_key=True).get(pk=study.pk)
    batches = study.batches.select_for_update()
    return batches.get_or_create(name=name, defaults={"required": required})[0]


def _change_required(batch: Batch, required: int, report: ImportReport) -> None:
    if batch.is_open:
        raise InputError(
            f'"{batch.name}" is being rated with {batch.required} ratings per item. Close it '
            "before changing that number, or leave the number out."
        )
    report.notes.append(f"An item now needs {required} ratings, not {batch.required}.")
    batch.required = required
    batch.save(update_fields=["required"])


def _store_items(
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
    made = [
        Item(
            batch=batch,
            key=_checked(row.key, "An id"),
            text=row.text,
            context_kind=context_kind(row.text, pack),
            source=source and _checked(source, "The source"),
            full=row.full,
        )
        for row in new
    ]
    Item.objects.bulk_create(made, batch_size=_BULK)
    report.counts["items_added"] = len(made)
    report.counts["items_already_there"] = len(rows) - len(made)
    return items | {item.key: item for item in made}


def _store_details(
    batch: Batch,
    rows: Sequence[ItemRow],
    items: Mapping[str, Item],
    replace: bool,
    report: ImportReport,
) -> None:
    changes: dict[tuple[str, Any], list[int]] = defaultdict(list)
    for row in rows:
        item = items[row.key]
        author = row.author and _checked(row.author, f"{row.place}: the author")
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
        for start in range(0, len(pks), 900):
            Item.objects.filter(pk__in=pks[start : start + 900]).update(**{name: value})
    report.counts["items_given_details"] = len({pk for pks in changes.values() for pk in pks})


def _store_ratings(
    batch: Batch, read: RatingSet, items: Mapping[str, Item], replace: bool, report: ImportReport
) -> None:
    stored: dict[int, dict[int, int | None]] = defaultdict(dict)
    in_batch = Rating.objects.filter(item__batch=batch)
    for rater_id, item_id, label in in_batch.values_list("rater_id", "item_id", "label"):
        stored[rater_id][item_id] = label
    raters = _raters(batch.study, read, report)
    _refuse_copies(read, raters, items, stored)
    new, replaced = [], 0
    for rating in read.ratings:
        rater, item = raters[rating.rater], items[rating.item]
        if item.pk not in stored[rater.pk]:
            new.append(Rating(item_id=item.pk, rater_id=rater.pk, label=rating.label))
        elif (label := stored[rater.pk][item.pk]) != rating.label and not rating.blank:
            if rater.user_id or not replace:
                fix = (
                    "A rater with an account corrects their own ratings."
                    if rater.user_id
                    else "Correct the file, or choose to replace what differs (--replace)."
                )
                raise InputError(
                    f"{rating.place}: {quoted(rater.name)} rates id {quoted(item.key)} "
                    f"{vote_word(rating.label)}, but {vote_word(label)} in the batch. {fix}"
                )
            replaced += Rating.objects.filter(item=item, rater=rater).update(label=rating.label)
    Rating.objects.bulk_create(new, batch_size=_BULK)
    report.counts["ratings_added"] = len(new)
    report.counts["ratings_replaced"] = replaced
    report.counts["ratings_already_there"] = len(read.ratings) - len(new) - replaced
    per_item = Counter(in_batch.counted().values_list("item_id", flat=True))
    if over := sum(count > batch.required for count in per_item.values()):
        report.notes.append(
            f"{over:,} of the items have more than the {batch.required} ratings that the batch "
            "requires. If that is the design, import again with the higher number."
        )


def _raters(study: Study, read: RatingSet, report: ImportReport) -> dict[str, Rater]:
    known = {name_key(rater.name): rater for rater in study.raters.all()}
    names = list(dict.fromkeys(rating.rater for rating in read.ratings))
    new = [name for name in names if name_key(name) not in known]
    for name in new:
        known[name_key(name)] = study.raters.create(name=_checked(name, "A rater's name"))
    report.counts["raters_added"] = len(new)
    raters = {name: known[name_key(name)] for name in names}
    if excluded := [name for name, rater in raters.items() if rater.excluded]:
        report.notes.append(f"The ratings of excluded raters do not count: {some(excluded)}.")
    return raters


def _refuse_copies(
    read: RatingSet,
    raters: Mapping[str, Rater],
    items: Mapping[str, Item],
    stored: Mapping[int, Mapping[int, int | None]],
) -> None:
    """A rater is named after their file, so "anna (1).csv" would count Anna twice."""
    given: dict[str, dict[int, int | None]] = defaultdict(dict)
    for rating in read.ratings:
        if raters[rating.rater].pk not in stored:
            given[rating.rater][items[rating.item].pk] = rating.label
    absent = stored.keys() - {rater.pk for rater in raters.values()}
    for name, labels in given.items():
        for other in absent if len(labels) >= COPY_FROM else ():
            if labels == stored[other]:
                raise InputError(
                    f"{quoted(name)} gives the very ratings that the batch has from "
                    f"{quoted(Rater.objects.get(pk=other).name)}, so the file seems to be imported "
                    "already. If they are two raters, import both their files together."
                )
