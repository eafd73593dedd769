"""From a line of a table to a row whose every value has its column's type."""

import json
import math
import re
from collections.abc import Callable
from copy import deepcopy
from typing import Any

from pydantic import ConfigDict, TypeAdapter, ValidationError

from regardlab.archive.format import Row, Table
from studies.core.errors import InputError
from studies.core.tables.values import quoted

_SUSPECT_ESCAPE = re.compile(r"\\u(0000|d[89a-f])", re.IGNORECASE)
_NULL_CHARACTER = re.compile(r"(?<!\\)(\\\\)*\\u0000")


def row_parser(table: Table, version: int) -> Callable[[bytes, int], Row]:
    """The function takes a line and its number, which must be the row's id."""
    strict = ConfigDict(strict=True)
    present = {name: c for name, c in table.columns.items() if c.since <= version}
    types = {name: TypeAdapter(c.type, config=strict) for name, c in present.items()}
    defaults = {name: c.default for name, c in table.columns.items() if name not in present}

    def parse(line: bytes, number: int) -> Row:
        row = _json_object(line)
        if row.pop("id", None) != number:
            raise InputError(f"Its id must be {number}.")
        if odd := row.keys() ^ types.keys():
            state = "is missing" if min(odd) in types else "is not in this format"
            raise InputError(f"The column {quoted(min(odd))} {state}.")
        for name, adapter in types.items():
            try:
                row[name] = adapter.validate_python(row[name])
            except ValidationError as error:
                raise InputError(f"{name}: {error.errors()[0]['msg']}.") from None
        return row | deepcopy(defaults) if defaults else row

    return parse


def _finite(number: str) -> float:
    if not math.isfinite(value := float(number)):
        raise ValueError(f"{number[:20]} is not a number")
    return value


_DECODER = json.JSONDecoder(parse_float=_finite, parse_constant=_finite)


def _json_object(line: bytes) -> dict[str, Any]:
    try:
        text = line.decode()
        row = _DECODER.decode(text)
        # No database stores a null character or half of a surrogate pair.
        if _SUSPECT_ESCAPE.search(text):
            json.dumps(row, ensure_ascii=False).encode()
            if _NULL_CHARACTER.search(text):
                raise ValueError("it holds a null character")
    except (ValueError, RecursionError) as error:
        raise InputError(f"It is not valid JSON: {error}.") from None
    if not isinstance(row, dict):
        raise InputError("It is not a JSON object.")
    return row
