"""Whatever the library takes as a table, as something that the one table reader reads."""

import io
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from studies.core.errors import InputError
from studies.core.tables import limits

TableLike = Any
"""A path, a pandas frame, a Hugging Face dataset or a list of dicts."""
NAME = "The table"
MOST_IN_CELL = 50
"""Entries of a list in one cell."""


def source_of(table: TableLike) -> tuple[Path | bytes, str | None]:
    """The `source` and `name` for `read_table`. In messages, the first row in memory is row 1."""
    if isinstance(table, str | os.PathLike):
        return Path(table).expanduser(), None

    import pandas as pd

    if hasattr(table, "to_pandas"):
        table = _from_dataset(table)
    elif isinstance(table, Sequence) and all(isinstance(row, Mapping) for row in table):
        table = pd.DataFrame(list(table), dtype=object)
    if not isinstance(table, pd.DataFrame):
        split = ' Choose a split, as in dataset["train"].' * isinstance(table, Mapping)
        raise InputError(
            "A table is a path, a pandas frame, a Hugging Face dataset or a list of dicts, and "
            f"this is a {type(table).__name__}.{split}"
        )
    if named := [name for name in table.index.names if name not in (None, *table.columns)]:
        table = table.reset_index(named)
    if table.empty:
        raise InputError(f"{NAME} is empty.")
    if table.columns.has_duplicates:
        twice = table.columns[table.columns.duplicated()][0]
        raise InputError(f'{NAME} has the column "{twice}" twice. Keep one.')
    limits.check_size(NAME, *table.shape)
    # Embeddings, pictures and the like are in no column that is read, and may be huge.
    table = table.loc[:, [not _holds_objects(column) for _, column in table.items()]]
    content = io.BytesIO()
    table.to_json(content, orient="records", lines=True, date_format="iso", default_handler=str)
    return content.getvalue(), NAME


def mapping_of(columns: Mapping[str, object] | None) -> dict[str, str]:
    """The `mapping` for `read_table`. A frame's header need not be text."""
    return {key: str(header) for key, header in (columns or {}).items()}


def _from_dataset(dataset: Any) -> Any:
    """With the names of a ClassLabel, whose numbers may run in any order. -1 is no label."""
    frame = dataset.to_pandas()
    for column, feature in (getattr(dataset, "features", None) or {}).items():
        if names := getattr(feature, "names", None):
            frame[column] = frame[column].map(dict(enumerate(names)))
    return frame


def _holds_objects(column: Any) -> bool:
    first = next(iter(column.dropna()), "")
    return isinstance(first, bytes) or (
        hasattr(first, "__len__") and not isinstance(first, str) and len(first) > MOST_IN_CELL
    )
