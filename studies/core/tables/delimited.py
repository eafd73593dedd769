"""CSV and its relatives."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

from studies.core.errors import InputError
from studies.core.tables import limits
from studies.core.tables.formulas import unguard
from studies.core.tables.measuring import measure_delimited
from studies.core.tables.table import Grid, Line
from studies.core.tables.text_file import Text
from studies.core.tables.values import clean

_SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars", " ": "spaces"}
_ONE_COLUMN = "\x1f"
_SEP_LINE = re.compile(r'"?sep=([^\r\n"])"?[,;\t ]*(?=[\r\n])', re.IGNORECASE)

Fit = Callable[[list[Line]], tuple[int, ...]]
"""How well the first rows suit the caller. Larger is better; the last figure is the width."""


def read_delimited(text: Text, fit: Fit) -> Grid:
    declared = _SEP_LINE.match(text.start)
    separator = declared.group(1) if declared else _separator(text.start, fit)
    start = declared.end() if declared else 0
    measure_delimited(text, separator, start)
    lines, notes = _parse(text.whole()[start:], text.name, separator)
    between = _SEPARATORS.get(separator)
    kind = f"text with {between}" if between else "text"
    return Grid(text.name, f"{kind}, {text.encoding}", lines, separator=separator, notes=notes)


def _reader(text: str, separator: str, **dialect: Any) -> Any:
    # A StringIO would take four bytes for each character.
    source = io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8", newline="")
    return csv.reader(source, delimiter=separator, skipinitialspace=True, **dialect)


def _separator(sample: str, fit: Fit) -> str:
    """The separator under which the wanted header shows. Counting marks fails on prose."""

    def first_rows(separator: str) -> Iterator[Line]:
        try:
            for number, cells in enumerate(_reader(sample, separator), 1):
                if any(map(str.strip, cells)):
                    yield number, cells[: limits.MAX_COLUMNS]
        except csv.Error:
            return

    fits = {s: fit(list(islice(first_rows(s), limits.HEADER_WITHIN))) for s in _SEPARATORS}
    best = max(",;\t|", key=fits.__getitem__)
    if fits[" "][:-1] > fits[best][:-1] and fits[" "][0]:
        best = " "
    return best if fits[best][-1] > 1 else _ONE_COLUMN


class _BadQuotes(Exception):
    def __init__(self, line: int) -> None:
        self.line = line


def _parse(text: str, name: str, separator: str) -> tuple[list[Line], tuple[str, ...]]:
    try:
        return _lines(text, name, separator, strict=True), ()
    except _BadQuotes as error:
        line = error.line
    other_styles: list[tuple[dict[str, Any], str]] = [
        ({"escapechar": "\\", "strict": True}, "Quotation marks are escaped with a backslash."),
        (
            {"quoting": csv.QUOTE_NONE} if separator in ("\t", _ONE_COLUMN) else {},
            f"Row {line} has a quotation mark that is out of place. Check its text.",
        ),
    ]
    for dialect, note in other_styles[0 if '\\"' in text else 1 :]:
        try:
            return _lines(text, name, separator, **dialect), (note,)
        except _BadQuotes:
            continue
    raise InputError(
        f"{name}, row {line}: a quotation mark is opened and not closed. Close it, or save the "
        "file from a spreadsheet."
    )


def _lines(text: str, name: str, separator: str, **dialect: Any) -> list[Line]:
    reader = _reader(text, separator, **dialect)
    lines: list[Line] = []
    number, widest = 1, 0
    try:
        for cells in reader:
            joined = "".join(cells)
            # A lenient reading lets an open quote swallow the rows after it.
            if not dialect.get("strict") and ("\n" in joined or "\r" in joined):
                raise _BadQuotes(number)
            if joined.strip():
                if (widest := max(widest, len(cells))) > limits.MAX_COLUMNS:
                    raise limits.too_wide(name, number)
                limits.check_size(name, len(lines), widest)
                lines.append((number, cells))
            number = reader.line_num + 1
    except csv.Error as error:
        if "field limit" in str(error):
            raise limits.cell_too_long(name, number) from None
        raise _BadQuotes(number) from None
    for _, cells in lines:
        cells[:] = [unguard(clean(cell)) for cell in cells]
    return [line for line in lines if any(line[1])]
