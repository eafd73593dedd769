"""Finds a table past a limit from its marks alone, in a fraction of the time that parsing takes.

What is counted here is never more than the parser will count, so nothing is refused that it would
read. Where the marks alone are not clear, measuring stops, and the parser has the last word.
"""

import csv
import io
import re
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from typing import IO, TextIO

import numpy as np

from studies.core.errors import InputError
from studies.core.tables import limits
from studies.core.tables.text_file import Text
from studies.core.tables.values import clean, quoted

_QUOTE, _SPACE, _LF, _CR = b'" \n\r'
_STRETCH = 2**17
"""So much at a time stays in the processor's cache."""
_CONTENT = re.compile("[!-~]")
_JSON_TEXT = re.compile(r'\s*"((?:[^"\\]++|\\.)*+)"')
_JSON_ESCAPE = re.compile(r"(?:\\u[dD][89abAB]..)?\\(?:u....|.)")
_CELL_ROW = re.compile(rb'<c r="[A-Z]+(\d+)')


@dataclass(frozen=True)
class _Rows:
    """The whole rows at the start of a stretch of text. Places are offsets into the stretch."""

    end: int
    count: int = 0
    widest: int = 0
    widest_at: int = 0
    long_cells: tuple[tuple[int, str], ...] = ()
    """Those that may be too long, each with its row's place."""


def measure_delimited(text: Text, separator: str, start: int = 0) -> None:
    marks = text.marks()
    marks.read(start)
    if separator.isascii():
        _measure(text, marks, partial(_delimited_rows, separator=ord(separator)), header=1)


def measure_records(text: Text, *, in_list: bool) -> None:
    _measure(text, text.marks(), _objects, by_line=not in_list)


def _measure(
    text: Text,
    marks: TextIO,
    rows_of: Callable[[str], _Rows | None],
    *,
    header: int = 0,
    by_line: bool = True,
) -> None:
    def line(at: int) -> int:
        """The number that the parser gives a row: its line, or its place in a JSON list."""
        if by_line:
            return 1 + lines + _line_ends(stretch[:at])
        return 1 + count + (rows_of(stretch[:at]) or _Rows(0)).count

    name = text.name
    count, widest, lines, stretch, is_last = -header, 0, 0, "", False
    while not is_last:
        for length in (min(_STRETCH, limits.MAX_ROW_LENGTH), limits.MAX_ROW_LENGTH + 1):
            stretch += marks.read(max(0, length - len(stretch)))
            is_last = len(stretch) < length
            rows = rows_of(stretch + "\n" * is_last)
            if rows is None or rows.end:
                break
        if rows is None or (is_last and not rows.end):
            return
        if not rows.end:
            raise limits.row_too_long(name, line(0))
        if rows.widest > limits.MAX_COLUMNS:
            raise limits.too_wide(name, line(rows.widest_at))
        for at, cell in rows.long_cells:
            if len(clean(text.meant(cell))) > limits.MAX_CELL_LENGTH:
                raise limits.cell_too_long(name, line(at))
        count, widest = count + rows.count, max(widest, rows.widest)
        limits.check_size(name, count, widest)
        lines, stretch = lines + _line_ends(stretch[: rows.end]), stretch[rows.end :]


def _line_ends(text: str) -> int:
    return text.count("\n" if "\n" in text else "\r")


def _units(text: str) -> np.ndarray:
    """One byte for each character."""
    return np.frombuffer(text.encode("latin-1", "replace"), np.uint8)


def _in_quotes(is_quote: np.ndarray) -> np.ndarray:
    """True from each opening mark up to its closing one: a running XOR, 64 marks at a time."""
    bits = np.packbits(is_quote, bitorder="little")
    words = np.concatenate([bits, np.zeros(-bits.size % 8, np.uint8)]).view("<u8")
    for shift in (1, 2, 4, 8, 16, 32):
        words ^= words << shift
    words[1:] ^= -np.bitwise_xor.accumulate(words[:-1] >> 63)
    return np.unpackbits(words.view(np.uint8), count=is_quote.size, bitorder="little").view(bool)


def _delimited_rows(text: str, separator: int) -> _Rows | None:
    units = _units(text)
    is_end, is_quote = (units == separator) | (units == _LF) | (units == _CR), units == _QUOTE
    is_content = (units > _SPACE) & (units < 127) & ~(is_end | is_quote)
    starts_cell = np.concatenate([[True], is_end[:-1]])
    if separator == _SPACE:  # A run of them is one.
        is_end &= ~(starts_cell & (units == _SPACE))
    if (is_quote & starts_cell).any():
        inside = _in_quotes(is_quote)
        if ((is_quote & inside & ~starts_cell)[1:] & ~is_quote[:-1]).any():
            return _parsed_rows(text, separator)  # Some enclose a cell, and others are loose.
        is_end &= ~inside
    elif is_quote.any() and _opens_after_spaces(text, separator):
        return _parsed_rows(text, separator)
    cell_ends = np.flatnonzero(is_end)
    last_cells = np.flatnonzero(units[cell_ends] != separator)
    if not last_cells.size:
        return _Rows(0)
    cell_ends = cell_ends[: last_cells[-1] + 1]
    row_starts = np.concatenate([[0], cell_ends[last_cells[:-1]] + 1])
    is_filled = np.logical_or.reduceat(is_content[: cell_ends[-1] + 1], row_starts)
    widths = np.diff(last_cells, prepend=-1) * is_filled
    spans, long_cells = np.diff(cell_ends, prepend=-1) - 1, []
    for cell in np.flatnonzero(spans > limits.MAX_CELL_LENGTH):
        content = text[cell_ends[cell] - spans[cell] : cell_ends[cell]].lstrip(" ")
        if content.startswith('"'):
            content = content[1:-1].replace('""', '"')
        long_cells.append((int(row_starts[np.searchsorted(last_cells, cell)]), content))
    widest = widths.argmax()
    return _Rows(
        end=int(cell_ends[-1]) + 1,
        count=int(is_filled.sum()),
        widest=int(widths[widest]),
        widest_at=int(row_starts[widest]),
        long_cells=tuple(long_cells),
    )


def _parsed_rows(text: str, separator: int) -> _Rows | None:
    """The slower way for a stretch whose quotation marks cannot be paired by counting."""
    source = io.StringIO(text[: max(text.rfind("\n"), text.rfind("\r")) + 1], newline="")
    rows, end, count = _Rows(0), 0, 0
    try:
        for cells in csv.reader(
            source, delimiter=chr(separator), skipinitialspace=True, strict=True
        ):
            if _CONTENT.search("".join(cells)):
                count += 1
                if len(cells) > rows.widest:
                    rows = replace(rows, widest=len(cells), widest_at=end)
                if len(longest := max(cells, key=len)) > limits.MAX_CELL_LENGTH:
                    rows = replace(rows, long_cells=(*rows.long_cells, (end, longest)))
            end = source.tell()
    except csv.Error:  # Also where the stretch ends within a cell.
        if not end:
            return None
    return replace(rows, end=end, count=count)


def _opens_after_spaces(text: str, separator: int) -> bool:
    units = _units("\n" + text.replace(" ", ""))
    before = units[np.flatnonzero(units == _QUOTE) - 1]
    return bool(((before == separator) | (before == _LF) | (before == _CR)).any())


def _objects(text: str) -> _Rows | None:
    """An object's own fields are its cells. What is nested in them is not looked into."""
    units = _units(text)
    is_backslash = units == ord("\\")
    if (is_backslash[1:] & is_backslash[:-1]).any():  # An escaped one escapes nothing.
        is_backslash = _units(text.replace("\\\\", "__")) == ord("\\")
    is_quote = units == _QUOTE
    is_quote[1:] &= ~is_backslash[:-1]
    inside = _in_quotes(is_quote)
    is_mark = (units == ord(":")) | (units == ord("{")) | (units == ord("}"))
    if (~inside & ((units == ord("/")) | (units == ord("#")))).any():
        return None  # A comment may hold any mark.
    places = np.flatnonzero(is_mark & ~inside)
    marks = units[places]
    depth = np.cumsum((marks == ord("{")).view(np.int8) - (marks == ord("}")), dtype=np.int32)
    if not places.size or depth.min() < 0:
        return None
    closing = np.flatnonzero((depth == 0) & (marks == ord("}")))
    if not closing.size:
        return _Rows(0)
    colons = np.flatnonzero(((depth == 1) & (marks == ord(":")))[: closing[-1]])
    widths = np.diff(np.searchsorted(colons, closing), prepend=0)
    long = colons[places[colons + 1] - places[colons] > limits.MAX_CELL_LENGTH]
    widest = widths.argmax()
    return _Rows(
        end=int(places[closing[-1]]) + 1,
        count=int(np.count_nonzero(widths)),
        widest=int(widths[widest]),
        widest_at=int(places[closing[widest]]),
        long_cells=tuple((int(places[c]), _text_at(text, places[c] + 1)) for c in long),
    )


def _text_at(text: str, start: int) -> str:
    """The value there if it is a text, with a question mark for each escaped character."""
    value = _JSON_TEXT.match(text, start)
    return _JSON_ESCAPE.sub("?", value[1]) if value else ""


def measure_xml(part: IO[bytes], name: str) -> None:
    """A worksheet, or the texts that a workbook's sheets share. Formulas are not counted."""
    count, widest, rest = -1, 0, b""
    for more in _read_ahead(part):
        xml = rest + more
        end = max(xml.rfind(b"</row>" if b"</row>" in xml else b"</si>"), 0)
        end = len(xml) if len(xml) - end > limits.MAX_ROW_LENGTH else end
        xml, rest = xml[:end], xml[end:]
        units = np.frombuffer(xml + bytes(10), np.uint8)
        tags = np.flatnonzero((units[:-1] == ord("<")) & (units[1:] != ord("/")))
        letters = units[tags + 1]
        is_value = (letters[1:] == ord("v")) | (letters[1:] == ord("i"))
        cells = tags[:-1][(letters[:-1] == ord("c")) & is_value]
        cells = cells[units[cells + 2] < ord("A")]  # Not <color>, and below not <rPr>.
        rows = tags[letters == ord("r")]
        rows = rows[units[rows + 2] == ord("o")]
        _check_texts(xml, name)
        if cells.size:
            widths = np.diff(np.searchsorted(cells, rows), prepend=0, append=cells.size)
            count, widest = count + int(np.count_nonzero(widths)), max(widest, int(widths.max()))
            _check_columns(xml, units, cells, name)
            limits.check_size(name, count, widest)


def _read_ahead(part: IO[bytes]) -> Iterator[bytes]:
    """Unpacking takes as long as measuring, and can go on meanwhile."""
    with ThreadPoolExecutor(1) as pool:
        following = pool.submit(part.read, 8 * _STRETCH)
        while more := following.result():
            following = pool.submit(part.read, 8 * _STRETCH)
            yield more


def _check_columns(xml: bytes, units: np.ndarray, cells: np.ndarray, name: str) -> None:
    """A cell's tag starts with its place, as in `<c r="ALM7"`. Three letters begin at 703."""
    far = cells[units[cells + 8] >= ord("A")]
    first, second, third = (units[far + at].astype(int) - ord("A") + 1 for at in (6, 7, 8))
    is_past = 26 * 26 * first + 26 * second + third > limits.MAX_COLUMNS
    if is_past.any() and (place := _CELL_ROW.match(xml, far[is_past][0])):
        raise limits.too_wide(name, int(place[1]))


def _check_texts(xml: bytes, name: str) -> None:
    """A text that is too long lies across one of the places that are looked at."""
    for at in range(0, len(xml), limits.MAX_CELL_LENGTH):
        text = xml[xml.rfind(b"<", 0, at) + 1 : xml.find(b"<", at)].partition(b">")[2]
        if len(text) > limits.MAX_CELL_LENGTH:
            plain = clean(re.sub(r"&#?\w+;|_x\w{4}_", "", text.decode(errors="ignore")))
            if len(plain) > limits.MAX_CELL_LENGTH:
                raise InputError(
                    f"{name}: the cell {quoted(plain)} is longer than the limit of "
                    f"{limits.MAX_CELL_LENGTH:,} characters. Shorten it."
                )
