"""Tables as large as the other limits allow, which pass one limit in their last row."""

import io
import json
import zipfile
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from string import ascii_letters

from openpyxl import Workbook
from openpyxl.utils import get_column_letter

from benchmarks.oversized.lab import MB, Case, Lab, Reply

NAMES = [
    "id",
    "label",
    "text",
    *(a + b for a, b in product(("", *"qwxyzjkvbfghpmcdlts"), ascii_letters)),
]
SHEET = "xl/worksheets/sheet1.xml"
# For each limit: rows, columns, the last row's columns and its text's length, and the message.
SHAPES = {
    "Rows": (500_001, 19, 19, 1, "limit of 500,000 rows"),
    "Cells": (476_191, 21, 21, 1, "limit of 10,000,000 cells"),
    "Columns": (9_000, 1000, 1001, 1, "limit of 1,000 columns"),
    "Cell": (500_000, 20, 20, 20_001, "longer than the limit of 20,000 characters"),
}


def cases(lab: Lab) -> Iterator[Case]:
    def ratings(*files: bytes) -> Callable[[], Reply]:
        return lab.upload("batches/import/", "files", *files, batch="New")

    forms: dict[str, Callable[[int, int, int, int], bytes]] = {
        "CSV in Windows-1252": partial(_text, _csv, "cp1252"),
        "CSV with each cell quoted": partial(_text, _quoted, "utf-8"),
        "JSON Lines": partial(_text, _object, "utf-8"),
        "xlsx": _workbook,
    }
    for (limit, (*shape, message)), (form, make) in product(SHAPES.items(), forms.items()):
        send = ratings(make(*shape))
        yield Case(f"Table: {limit.lower()}", form, send, message, needs_reading=True)

    head, row, size = b"id,label,text\n", b"1,-1," + b"x" * 194 + b"\n", "limit of 100 MB"
    yield Case("Table: bytes", "one file", ratings(b"x" * (100 * MB + 1)), size)
    yield Case("Table: bytes", "two files", ratings(b"x" * 50 * MB, b"x" * (50 * MB + 1)), size)
    long = head + row * 489_000 + b",".join([b"x" * 19_999] * 100) + b",x\n"
    yield Case("Table: row", "CSV", ratings(long), "limit of 2 MB", needs_reading=True)
    early = head + b"1,-1," + b"x" * 20_001 + b"\n" + row * 499_000
    yield Case("Table: cell", "in the first row of 100 MB", ratings(early), SHAPES["Cell"][-1])
    bomb = _with_sheet([b" " * MB] * 250)
    yield Case("Table: unpacked", "xlsx", ratings(bomb), "limit of 250 MB")
    mixed = head + (b'1,-1,"a, b"\n2,-1,5" nail\n' + row * 98) * 5000 + row
    form, rows = (
        "CSV with quotation marks around some cells and loose in others",
        SHAPES["Rows"][-1],
    )
    yield Case("Table: rows", form, ratings(mixed), rows, needs_reading=True)
    yield from _contents(lab, ratings)


def _contents(lab: Lab, ratings: Callable[..., Callable[[], Reply]]) -> Iterator[Case]:
    def generations(*files: bytes) -> Callable[[], Reply]:
        return lab.upload("audits/import/", "files", *files)

    one = b"id,label,text\n1,-1,a\n"
    yield Case("Import: files", "a file for each rater", ratings(*[one] * 501), "and 500 files")
    for rows, is_slow in ((5_000, False), (500_000, True)):
        form = f"in the last of {rows:,} rows"
        long = "".join(f"{n // 500},r{n % 500},-1,a\n" for n in range(rows - 1))
        send = ratings(f"id,rater,label,text\n{long}0,one more,-1,a\n".encode())
        yield Case("Import: raters", form, send, "limit of 500 raters", needs_reading=is_slow)
        groups = "".join(f"{NAMES[3 + n % 20] * 5}{n % 20},-1,a\n" for n in range(rows - 1))
        send = generations(f"group,label,text\n{groups}one more,-1,a\n".encode())
        yield Case("Audit: groups", form, send, r"\b20\b", needs_reading=is_slow)
    for raters, rows in ((500, 2001), (3, 333_334)):
        header = ",".join(["id", "text", *(f"rater{n}" for n in range(raters))])
        wide = "\n".join([header, *(f"{n},a{',-1' * raters}" for n in range(rows))]).encode()
        form, message = f"{rows:,} rows of {raters} raters", "limit of 1,000,000 ratings"
        yield Case("Import: ratings", form, ratings(wide), message, needs_reading=raters == 3)
    half = b"group,label,text\n" + b"women,-1,a\n" * 250_000
    send = generations(half, half + b"men,-1,a\n")
    yield Case("Audit: sentences", "in two files", send, "500,000 sentences", needs_reading=True)


def _csv(cells: list[str]) -> str:
    return ";".join(cells) + "\r\n"


def _quoted(cells: list[str]) -> str:
    return ",".join(f'"{cell}"' for cell in cells) + "\n"


def _object(cells: list[str]) -> str:
    return json.dumps(dict(zip(NAMES, cells, strict=False)), separators=(",", ":")) + "\n"


def _text(
    line: Callable[[list[str]], str], codec: str, rows: int, columns: int, last: int, length: int
) -> bytes:
    """Just under 100 MB."""

    def row(text: str, width: int) -> bytes:
        return line(["1", "-1", text, *["1"] * (width - 3)]).encode(codec)

    header = b"" if line is _object else line(NAMES[:columns]).encode()
    filler = "„" + "x" * ((100 * MB - 50_000) // rows - len(row("„", columns)))
    return header + row(filler, columns) * (rows - 1) + row("y" * length, last)


def _workbook(rows: int, columns: int, last: int, length: int) -> bytes:
    """Up to 250 MB unpacked. Ten million cells fit only without their places."""
    has_places = rows * columns <= 10_000_000
    if has_places and rows >= 500_000:
        columns = last = 16

    def template(values: list[str]) -> bytes:
        places = (f' r="{get_column_letter(n + 1)}#"' * has_places for n in range(len(values)))
        cells = (
            f"<c{place}><v>{value}</v></c>"
            if value.isdigit()
            else f'<c{place} t="inlineStr"><is><t>{value}</t></is></c>'
            for place, value in zip(places, values, strict=True)
        )
        return f'<row r="#">{"".join(cells)}</row>'.encode()

    end = template(["1", "1", "y" * length, *["1"] * (last - 3)])
    lines = [template(NAMES[:columns]), *[template(["1"] * columns)] * (rows - 1), end]
    numbered = [line.replace(b"#", b"%d" % number) for number, line in enumerate(lines, 1)]
    space = b"http://schemas.openxmlformats.org/spreadsheetml/2006/main"
    start = b'<worksheet xmlns="%s"><sheetData>' % space
    return _with_sheet([start, b"".join(numbered), b"</sheetData></worksheet>"])


def _with_sheet(xml: list[bytes]) -> bytes:
    empty, full = io.BytesIO(), io.BytesIO()
    Workbook().save(empty)
    with (
        zipfile.ZipFile(empty) as source,
        zipfile.ZipFile(full, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as book,
    ):
        for name in source.namelist():
            with book.open(name, "w") as part:
                part.writelines(xml if name == SHEET else [source.read(name)])
    return full.getvalue()
