"""Writes a study's archive, from one consistent view of the database."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from django.core.files.storage import default_storage
from django.db import connection

from regardlab.archive import limits
from regardlab.archive.format import TABLES, Row, Table
from regardlab.archive.outbound.pseudonyms import Pseudonyms
from regardlab.archive.outbound.rows import Extraction
from regardlab.archive.outbound.selection import unfinished
from regardlab.archive.outbound.zip_writer import Packer
from regardlab.backup.tables import snapshot
from studies.core.errors import InputError
from studies.models import Study


@dataclass(frozen=True)
class Written:
    rows: int
    size: int
    notes: list[str]
    """For the researcher who exports. They are no part of the archive."""


def write_archive(study: Study, file: IO[bytes], *, identities: bool = False) -> Written:
    packer = Packer(file)
    with packer.zip, nullcontext() if connection.in_atomic_block else snapshot():
        source = Extraction(study)
        pseudonyms = None if identities else Pseudonyms(study, source.models.replaced)
        for table in TABLES:
            packer.add_table(table, _rows(table, source, pseudonyms))
        for name, stored in source.files.items():
            packer.add_file(name, _chunks(stored))
        packer.finish(pseudonymised=not identities)
        notes = unfinished(study) + (pseudonyms.notes if pseudonyms else [])
    limits.check(file.tell(), limits.PACKED_BYTES, "The archive")
    return Written(packer.rows, file.tell(), notes)


def save_archive(study: Study, path: Path, *, identities: bool = False) -> Written:
    """The file appears whole or not at all, readable by its owner alone."""
    if path.exists():
        raise InputError(f"{path} exists already. Choose another name.")
    try:
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".archive-") as folder:
            draft = Path(folder) / "draft"
            draft.touch(mode=0o600)
            with draft.open("wb") as file:
                written = write_archive(study, file, identities=identities)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}.") from error
    return written


def _rows(table: Table, source: Extraction, pseudonyms: Pseudonyms | None) -> Iterator[Row]:
    for number, row in enumerate(source.rows(table), start=1):
        if pseudonyms:
            pseudonyms.hide(table.name, row)
        yield source.numbered(table, number, row)


def _chunks(stored: str) -> Iterator[bytes]:
    try:
        with default_storage.open(stored) as file:
            yield from file.chunks()
    except OSError as error:
        raise InputError(
            f"The study's file {stored} cannot be read ({error.strerror}). Restore it from a "
            "backup."
        ) from error
