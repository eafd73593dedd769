"""Writing tables in which text stays text."""

import csv
import io
import json
import math
import re
from collections.abc import Iterable, Sequence
from datetime import date
from enum import Enum

from studies.core.errors import InputError
from studies.core.tables.formulas import guard
from studies.core.tables.values import quoted

CONTENT_TYPES = {
    "csv": "text/csv; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "jsonl": "application/jsonl; charset=utf-8",
}
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_XLSX_ROWS = 1_048_576

Value = str | int | float | bool | None


def write_table(header: Sequence[str], rows: Iterable[Sequence[object]], format: str) -> bytes:
    """The file's content as "csv", "xlsx" or "jsonl". Pass numbers as numbers, not as text."""
    if format not in CONTENT_TYPES:
        raise InputError(f"{quoted(format)} is not a format. Use {', '.join(CONTENT_TYPES)}.")
    plain = ([_plain(value) for value in row] for row in rows)
    return {"csv": _csv, "xlsx": _xlsx, "jsonl": _jsonl}[format](header, plain)


def _plain(value: object) -> Value:
    if isinstance(value, Enum):
        value = value.value
    if hasattr(value, "item"):  # A NumPy scalar.
        value = value.item()
    if isinstance(value, float) and not math.isfinite(value):
        return None
    if value is None or isinstance(value, str | int | float):
        return value
    return value.isoformat() if isinstance(value, date) else str(value)


def _csv(header: Sequence[str], rows: Iterable[Sequence[Value]]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(guard, header))
    writer.writerows([guard(v) if isinstance(v, str) else v for v in row] for row in rows)
    return text.getvalue().encode("utf-8-sig")  # Without the mark, Excel garbles umlauts.


def _jsonl(header: Sequence[str], rows: Iterable[Sequence[Value]]) -> bytes:
    records = (dict(zip(header, row, strict=True)) for row in rows)
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records).encode()


def _xlsx(header: Sequence[str], rows: Iterable[Sequence[Value]]) -> bytes:
    from openpyxl import Workbook  # Slow to import.
    from openpyxl.cell import WriteOnlyCell

    book = Workbook(write_only=True)
    sheet = book.create_sheet("Data")

    def cell(value: Value) -> object:
        if not isinstance(value, str) or not value:
            return None if value == "" else value
        typed = WriteOnlyCell(sheet, _NOT_IN_XML.sub("", value))
        typed.data_type = "s"  # openpyxl takes a leading "=" for a formula.
        return typed

    sheet.append([cell(title) for title in header])
    for number, row in enumerate(rows, 2):
        if number > _XLSX_ROWS:
            raise InputError(f"An xlsx sheet holds {_XLSX_ROWS:,} rows at most. Export CSV.")
        sheet.append([cell(value) for value in row])
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()
