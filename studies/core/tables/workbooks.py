"""Excel workbooks. Nothing in them is calculated or run: a formula gives its saved value."""

import io
import re
import warnings
import zipfile
from typing import IO, Any

from studies.core.errors import InputError
from studies.core.tables import limits
from studies.core.tables.table import Grid, Line
from studies.core.tables.values import as_text, clean, quoted
from studies.core.zips import open_zip

UNCALCULATED = "#UNCALCULATED!"
_LAST_ROW = 1_048_576
_HOLDS_CELLS = re.compile(r"xl/(worksheets/[^/]+|sharedStrings)\.xml")
_ROW_NUMBER = re.compile(rb'<c r="[A-Z]+(\d+)')
_UNCALCULATED_CELL = re.compile(
    rb'<c r="([A-Z]{1,3}\d{1,7})"(?![^<>]*t="str")[^<>]*><f[^<>]*(?:/>|>[^<]*</f>)'
    rb"(?:<v ?/>|<v></v>)?</c>"
)


def read_workbook(data: bytes, name: str, sheet: str | None) -> list[Grid]:
    """The named sheet, or all visible ones that hold something."""
    try:
        with open_zip(io.BytesIO(data), name) as archive, warnings.catch_warnings():
            warnings.simplefilter("ignore")  # About styles and extensions, which are not read.
            _check_archive(archive, name)
            import openpyxl  # Slow to import, and most files are text.

            book = openpyxl.load_workbook(
                io.BytesIO(data), read_only=True, data_only=True, keep_links=False
            )
            sheets = _chosen(book.worksheets, name, sheet)
            grids: list[Grid] = []
            for each in sheets:
                title = f"{name}, sheet {quoted(each.title)}" if len(sheets) > 1 else name
                lines = _lines(each, archive.read(each._worksheet_path), title)
                grids.append(Grid(title, f"xlsx, sheet {quoted(each.title)}", lines))
                cells = sum(len(cells) for grid in grids for _, cells in grid.lines[1:])
                limits.check_size(name, 1, cells)  # Of all sheets together.
            return [grid for grid in grids if grid.lines]
    except InputError:
        raise
    except Exception as error:  # A damaged workbook fails anywhere in zipfile, XML or openpyxl.
        raise InputError(
            f"{name} is a damaged or incomplete workbook. Open it in a spreadsheet and save it "
            "again as xlsx or CSV."
        ) from error


def _check_archive(archive: zipfile.ZipFile, name: str) -> None:
    # zipfile never unpacks more than an entry declares, so the declared sizes can be trusted.
    if sum(entry.file_size for entry in archive.infolist()) > limits.MAX_UNPACKED_BYTES:
        raise InputError(
            f"{name} unpacks to more than the limit of {limits.MAX_UNPACKED_BYTES // limits.MB} "
            "MB. Save the one sheet as CSV, or split it."
        )
    parts = archive.namelist()
    if not any(part.startswith("xl/") and part.endswith(".xml") for part in parts):
        raise InputError(f"{name} is an archive or document, not xlsx. Save it as xlsx or CSV.")
    for part in parts:
        if _HOLDS_CELLS.fullmatch(part):
            with archive.open(part) as xml:
                check_part(xml, name)


def check_part(part: IO[bytes], name: str) -> None:
    """Counts the values of a sheet, since openpyxl takes minutes for what a small zip can hold."""
    rows, widest, rest = -1, 0, b""
    while more := part.read(limits.MB):
        *whole, rest = (rest + more).replace(b"</si>", b"</row>").split(b"</row>")
        if len(rest) > limits.MAX_ROW_LENGTH:
            whole, rest = [*whole, rest], b""
        for row in whole:
            if width := row.count(b"</v>") + row.count(b"</is>"):
                rows, widest = rows + 1, max(widest, width)
            if width > limits.MAX_COLUMNS:
                number = _ROW_NUMBER.search(row)
                raise limits.too_wide(name, int(number[1]) if number else rows + 1)
            if len(row) > limits.MAX_CELL_LENGTH:
                _check_texts(row, name)
        limits.check_size(name, rows, widest)


def _check_texts(xml: bytes, name: str) -> None:
    for text in re.findall(rb">([^<>]{%d,})" % limits.MAX_CELL_LENGTH, xml):
        plain = clean(re.sub(r"&#?\w+;|_x\w{4}_", "", text.decode(errors="ignore")))
        if len(plain) > limits.MAX_CELL_LENGTH:
            raise InputError(
                f"{name}: the cell {quoted(plain)} is longer than the limit of "
                f"{limits.MAX_CELL_LENGTH:,} characters. Shorten it."
            )


def _chosen(sheets: list[Any], name: str, wanted: str | None) -> list[Any]:
    if not wanted:
        return [sheet for sheet in sheets if sheet.sheet_state == "visible"]
    named = [sheet for sheet in sheets if sheet.title.casefold() == wanted.casefold()]
    if not named:
        titles = ", ".join(quoted(sheet.title) for sheet in sheets)
        raise InputError(f"{name} has no sheet {quoted(wanted)}. It has {titles}.")
    return named


def _lines(sheet: Any, xml: bytes, name: str) -> list[Line]:
    from openpyxl.utils.cell import coordinate_to_tuple

    # A formula that no spreadsheet has calculated would read as a blank, which is an abstention.
    uncalculated: dict[int, list[int]] = {}
    for match in _UNCALCULATED_CELL.finditer(xml) if b"<f" in xml else ():
        number, column = coordinate_to_tuple(match.group(1).decode())
        uncalculated.setdefault(number, []).append(column - 1)
    sheet.reset_dimensions()  # Some programs declare a smaller range than they fill.
    lines: list[Line] = []
    widest = padded = 0
    for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
        if number > _LAST_ROW:
            limits.check_size(name, number, 0)
        padded += len(values)
        limits.check_size(name, 1, padded - limits.MAX_COLUMNS)  # Blank cells take time too.
        cells = [clean(as_text(value)) for value in values]
        for column in uncalculated.get(number, ()):
            cells[column] = UNCALCULATED
        while cells and not cells[-1]:
            cells.pop()
        if (widest := max(widest, len(cells))) > limits.MAX_COLUMNS:
            raise limits.too_wide(name, number)
        if cells:
            limits.check_size(name, len(lines), widest)
            lines.append((number, cells))
    return lines
