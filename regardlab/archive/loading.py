"""Writes an archive's rows as a new study. It runs in the import's transaction."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import islice
from typing import Any

from django.apps import apps
from django.core.exceptions import ValidationError
from django.db import DataError, IntegrityError, models

from annotation.recounting import update_all
from regardlab.archive.format import REFERRED_TO, TABLES, Row, Table
from regardlab.archive.parsing import row_parser
from regardlab.archive.settling import Settling
from regardlab.archive.unpacking import Archive
from studies.errors import InputError

ROWS_PER_WRITE = 1000


def load_tables(archive: Archive, settling: Settling) -> None:
    if archive.manifest.files[TABLES[0].file].rows != 1:
        raise InputError(f"{TABLES[0].file} must hold one study.")
    keys: dict[str, list[int]] = {}
    for table in TABLES:
        with _placed(table.file):
            _TableLoader(table, settling, keys).load(archive)
    with _placed("The tables do not fit together"):
        settling.finish()


class _TableLoader:
    def __init__(self, table: Table, settling: Settling, keys: dict[str, list[int]]) -> None:
        """`keys` holds for each table the primary keys that its rows got, in their order."""
        self.table, self.settling, self.keys = table, settling, keys
        self.model: Any = apps.get_model(table.model)
        self.fields = {field.name: field for field in self.model._meta.concrete_fields}
        self.stamped = [name for name, f in self.fields.items() if getattr(f, "auto_now_add", 0)]
        self.links_within: list[tuple[int, str, int]] = []

    def load(self, archive: Archive) -> None:
        made, rows = [], self._rows(archive)
        while chunk := list(islice(rows, ROWS_PER_WRITE)):
            made += self._write(chunk)
        if self.table.name in REFERRED_TO:
            self.keys[self.table.name] = made
        for number, name, target in self.links_within:
            with _placed(f"row {number}"):
                row = self.model.objects.filter(pk=made[number - 1])
                row.update(**{name: self._key(self.table.name, name, target)})

    def _rows(self, archive: Archive) -> Iterator[tuple[models.Model, Row]]:
        parse = row_parser(self.table)
        for number, line in enumerate(archive.lines(self.table), start=1):
            with _placed(f"row {number}"):
                row = parse(line, number)
                self._resolve(row, number)
                values = self.settling.values(self.table, row)
                instance = self._instance(values)
                self.settling.check(self.table.name, instance)
            yield instance, row

    def _resolve(self, row: Row, number: int) -> None:
        for name, column in self.table.columns.items():
            if column.refers_to and row[name] is not None:
                if column.refers_to == self.table.name:
                    self.links_within.append((number, name, row[name]))
                    row[name] = None
                else:
                    row[name] = self._key(column.refers_to, name, row[name])

    def _key(self, table: str, column: str, number: int) -> int:
        if not 1 <= number <= len(self.keys[table]):
            raise InputError(f"{column}: there is no row {str(number)[:12]} in the {table}.")
        return self.keys[table][number - 1]

    def _instance(self, values: Mapping[str, Any]) -> models.Model:
        """Checks lengths, ranges and choices, which SQLite would let through."""
        if "study" in self.fields:
            values = {**values, "study": self.settling.study.pk}
        for name, value in values.items():
            field = self.fields[name]
            try:
                if field.choices and value not in field.empty_values:
                    field.validate(value, None)
                if field.validators and not field.is_relation:
                    field.run_validators(value)
            except ValidationError as error:
                raise InputError(f"{name}: {error.messages[0][:200]}") from None
        return self.model(**{self.fields[name].attname: value for name, value in values.items()})

    def _write(self, chunk: list[tuple[Any, Row]]) -> list[int]:
        self.model.objects.bulk_create([instance for instance, _ in chunk])
        for name in self.stamped:  # Saving has overwritten them with the present time.
            by_time: dict[Any, list[int]] = {}
            for instance, row in chunk:
                by_time.setdefault(row[name], []).append(instance.pk)
            for time, pks in by_time.items():
                update_all(self.model.objects.all(), pks, **{name: time})
        for instance, row in chunk:
            self.settling.written(self.table.name, instance, row)
        return [instance.pk for instance, _ in chunk]


@contextmanager
def _placed(place: str) -> Iterator[None]:
    """Names the place of whatever is wrong. Code that reads a JSON value may fail in any way."""
    try:
        yield
    except InputError as error:
        joint = ", " if str(error).startswith("row ") else ": "
        raise InputError(f"{place}{joint}{error}") from None
    except (IntegrityError, DataError) as error:
        reason = str(error).partition("\n")[0][:200]
        raise InputError(f"{place}: the database refuses its rows ({reason}).") from None
    except (
        LookupError,
        TypeError,
        ValueError,
        AttributeError,
        ArithmeticError,
        RecursionError,
    ) as error:
        raise InputError(
            f"{place}: a value is not built as it must be ({error!r:.200})."
        ) from error
