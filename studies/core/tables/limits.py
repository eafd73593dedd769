"""How large a table may be. 100,000 items with five ratings each, one to a row, fit."""

from collections.abc import Iterable

from studies.core.errors import InputError
from studies.core.tables.values import clean

MB = 1_000_000
MAX_BYTES = 100 * MB
MAX_UNPACKED_BYTES = 250 * MB
MAX_ROWS = 500_000
"""Besides the header. Blank rows do not count."""
MAX_COLUMNS = 1_000
MAX_CELLS = 10_000_000
"""Those rows times the columns of the widest."""
MAX_CELL_LENGTH = 20_000
MAX_ROW_LENGTH = 2 * MB
HEADER_WITHIN = 50
"""The header is one of the first so many rows that are not blank."""


def check_bytes(name: str, size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(f"{name} is larger than the limit of {MAX_BYTES // MB} MB. Split it.")


def check_size(name: str, rows: int, columns: int) -> None:
    if rows > MAX_ROWS:
        raise InputError(f"{name} has more than the limit of {MAX_ROWS:,} rows. Split it.")
    if rows * columns > MAX_CELLS:
        raise InputError(
            f"{name} has more than the limit of {MAX_CELLS:,} cells. "
            "Delete the columns that are not needed."
        )


def check_cells(name: str, line: int, cells: Iterable[str]) -> None:
    if any(len(cell) > MAX_CELL_LENGTH and len(clean(cell)) > MAX_CELL_LENGTH for cell in cells):
        raise cell_too_long(name, line)


def too_wide(name: str, line: int) -> InputError:
    return InputError(
        f"{name}, row {line}: more than the limit of {MAX_COLUMNS:,} columns. "
        "Delete the columns that are not needed."
    )


def cell_too_long(name: str, line: int) -> InputError:
    return InputError(
        f"{name}, row {line}: a cell is longer than the limit of {MAX_CELL_LENGTH:,} characters. "
        "Shorten it, or close the quotation mark that was left open."
    )


def row_too_long(name: str, line: int) -> InputError:
    return InputError(
        f"{name}, row {line}: the row is longer than the limit of {MAX_ROW_LENGTH // MB} MB. "
        "Shorten it, or close the quotation mark or bracket that was left open."
    )
