"""Opens a zip that someone has sent."""

import os
import struct
import zipfile
from typing import IO

from studies.core.errors import InputError

MAX_ENTRIES = 15_000
_DIRECTORY_END = b"PK\x05\x06"
_DIRECTORY_END_WITHIN = 2**16 + 22


def open_zip(file: IO[bytes], name: str) -> zipfile.ZipFile:
    """Reading the list of a zip with millions of entries would take minutes."""
    file.seek(max(0, file.seek(0, os.SEEK_END) - _DIRECTORY_END_WITHIN))
    _, found, record = file.read().rpartition(_DIRECTORY_END)
    if found and len(record) >= 8 and struct.unpack_from("<H", record, 6)[0] > MAX_ENTRIES:
        raise InputError(f"{name} is over the limit of {MAX_ENTRIES:,} files and folders.")
    return zipfile.ZipFile(file)
