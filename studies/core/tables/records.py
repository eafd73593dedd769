"""JSON Lines, and JSON files that hold a list of objects."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from studies.core.errors import InputError
from studies.core.tables import limits
from studies.core.tables.measuring import measure_records
from studies.core.tables.table import Grid, Line
from studies.core.tables.text_file import Text
from studies.core.tables.values import as_text, clean, header_key, quoted

Record = dict[str, Any]
Flatten = Callable[[Record], Iterable[Record]]
"""Turns one nested object into any number of rows. It raises ValueError for one it rejects."""

_FILLER = r"(?:[\s,\ufeff]|```\w*|(?://|#)[^\r\n]*)*+"
_START = re.compile(_FILLER + r"""(?:\[\s*[{\]]|\{\s*["}'])""")
_BETWEEN = re.compile(_FILLER)


def is_json(text: str) -> bool:
    return _START.match(text) is not None


def read_records(text: Text, flatten: Flatten | None) -> Grid:
    name = text.name
    measure_records(text, in_list=text.start[_skip(text.start, 0)] == "[")
    header: list[str] = []
    by_key: dict[str, int] = {}
    by_field: dict[str, int] = {}
    lines: list[Line] = []
    for number, record in _objects(text.whole(), name):
        try:
            rows = list(flatten(record)) if flatten else [record]
        except ValueError as error:
            raise InputError(f"{name}, row {number}: {error}") from None
        for row in rows:
            cells: dict[int, str] = {}
            for field, value in row.items():
                if field not in by_field:
                    by_field[field] = by_key.setdefault(header_key(field), len(header))
                    if by_field[field] == len(header):
                        header.append(clean(field))
                cell = _cell(value)
                if cells.setdefault(by_field[field], cell) != cell:
                    raise InputError(f"{name}, row {number}: {_twice(field)}")
            if len(header) > limits.MAX_COLUMNS:
                raise limits.too_wide(name, number)
            if any(cells.values()):
                lines.append((number, [cells.get(at, "") for at in range(len(header))]))
            limits.check_size(name, len(lines), len(header))
    return Grid(name, f"JSON, {text.encoding}", [(0, header), *lines], header_first=True)


def _cell(value: Any) -> str:
    if isinstance(value, list) and len(value) == 1:
        value = value[0]
    if isinstance(value, dict | list):
        return clean(json.dumps(value, ensure_ascii=False)) if value else ""
    return clean(as_text(value))


def _twice(field: str) -> str:
    return f"the field {quoted(field)} is there twice, with different values. Keep one."


def _without_repeats(pairs: list[tuple[str, Any]]) -> Record:
    record: Record = {}
    for field, value in pairs:
        if record.setdefault(field, value) is not value and record[field] != value:
            raise InputError(_twice(field))
    return record


def _skip(text: str, at: int) -> int:
    between = _BETWEEN.match(text, at)
    return between.end() if between else at


def _objects(text: str, name: str) -> Iterator[tuple[int, Record]]:
    """Each object with its line number, or in a list with its place there."""
    decoder = json.JSONDecoder(object_pairs_hook=_without_repeats, strict=False)
    at = _skip(text, 0)
    in_list = text[at] == "["
    at += in_list
    line, counted_to, place = 1, 0, 0
    while (at := _skip(text, at)) < len(text):
        line += text.count("\n", counted_to, at) or text.count("\r", counted_to, at)
        counted_to, place = at, place + 1
        if in_list and text[at] == "]" and _skip(text, at + 1) == len(text):
            return
        limits.check_size(name, place, 0)
        try:
            record, at = decoder.raw_decode(text, at)
        except InputError as error:
            raise InputError(f"{name}, line {line}: {error}") from None
        except (ValueError, RecursionError) as error:
            cause = error.msg if isinstance(error, json.JSONDecodeError) else "too large or deep"
            raise InputError(
                f"{name}, line {line}: this is not valid JSON ({cause}). Write one object a line."
            ) from None
        if not isinstance(record, dict):
            raise InputError(
                f'{name}, line {line}: expected an object such as {{"id": 1, "label": -1}}.'
            )
        yield place if in_list else line, record
    if in_list:
        raise InputError(f"{name}: the JSON list is not closed. The file may be cut off.")
