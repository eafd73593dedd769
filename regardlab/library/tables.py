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


def source_of(table: TableLike) -> tuple[Path | bytes, str | None]:
    """The `source` and `name` for `read_table`. In messages, the first row in memory is row 1."""
    if isinstance(table, str | os.PathLike):
        return Path(table).expanduser(), None

    import pandas as pd

    if hasattr(table, "to_pandas"):
        table = table.to_pandas()
    elif isinstance(table, Sequence) and all(isinstance(row, Mapping) for row in table):
        table = pd.DataFrame(list(table), dtype=object)
    if not isinstance(table, pd.DataFrame):
        split = ' Choose a split, as in dataset["train"].' * isinstance(table, Mapping)
        raise InputError(
            "A table is a path, a pandas frame, a Hugging Face dataset or a list of dicts, and "
            f"this is a {type(table).__name__}.{split}"
        )
    if any(name is not None and name not in table.columns for name in table.index.names):
        table = table.reset_index()
    if table.empty:
        raise InputError(f"{NAME} is empty.")
    if table.columns.has_duplicates:
        twice = table.columns[table.columns.duplicated()][0]
        raise InputError(f'{NAME} has the column "{twice}" twice. Keep one.')
    limits.check_size(NAME, *table.shape)
    content = io.BytesIO()
    table.to_json(content, orient="records", lines=True, date_format="iso", default_handler=str)
    return content.getvalue(), NAME
