"""The first rows of a file that is about to be uploaded, and which column would be which."""

from dataclasses import dataclass

from annotation.rating_files.items import INTENDED
from annotation.rating_files.shapes import COLUMNS as RATING_COLUMNS
from studies.core.tables import AUTHOR, GROUP, ID, LABEL, TEXT, Column, Table, read_table
from studies.core.tables.values import header_key

ROWS = 5
COLUMNS: dict[str, list[Column]] = {
    "ratings": [column for column in RATING_COLUMNS if column.aliases],
    "items": [ID, TEXT, AUTHOR, INTENDED],
    "generations": [TEXT, GROUP, LABEL],
}


@dataclass(frozen=True)
class Choice:
    value: str
    """As the column option takes it."""
    title: str


@dataclass(frozen=True)
class Preview:
    table: Table
    rows: list[list[str]]
    choices: list[Choice]
    found: dict[str, int | None]


def preview(content: bytes, name: str, kind: str, mapping: dict[str, str], sheet: str) -> Preview:
    columns = [column.optional() for column in COLUMNS[kind]]
    known = {column.key: mapping[column.key] for column in columns if column.key in mapping}
    table = read_table(content, name=name, columns=columns, mapping=known, sheet=sheet or None)
    keys = [header_key(title) for title in table.header]
    return Preview(
        table,
        [[cell[:120] for cell in row.values] for row in table.rows[:ROWS]],
        [
            # By name where that is unique, since the other files may order their columns otherwise.
            Choice(title if key and keys.count(key) == 1 else f"#{at + 1}", table.title(at))
            for at, (title, key) in enumerate(zip(table.header, keys, strict=True))
        ],
        {column.key: table.positions.get(column.key) for column in columns},
    )
