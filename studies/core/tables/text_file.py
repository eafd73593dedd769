"""From bytes to text, in the encodings that Excel, SoSci Survey and R write."""

import io
import re
from dataclasses import dataclass
from functools import cached_property
from typing import TextIO

import chardet

from studies.core.errors import InputError

# One encoding of single bytes only: among several, a guess gives short files wrong letters.
_ENCODINGS = {
    "ascii": "UTF-8",
    "utf-8": "UTF-8",
    "utf-8-sig": "UTF-8",
    "utf-16": "UTF-16",
    "utf-16-le": "UTF-16",
    "utf-16-be": "UTF-16",
    "utf-32": "UTF-32",
    "cp1252": "Windows-1252",
}
_OTHER_FORMATS = {
    b"\xd0\xcf\x11\xe0": "an old or password-protected Excel file",
    b"%PDF": "a PDF",
    b"\x1f\x8b": "a gzip archive",
    b"PAR1": "a Parquet file",
    b"$FL2": "an SPSS file",
    b"\x89PNG": "a picture",
    b"\xff\xd8\xff": "a picture",
}
# Nearly any bytes are valid Windows-1252. These are no text in it, so the file is refused.
_GARBLED = re.compile(
    rb"""[\x80-\xff] (?:
        (?<=\xc3) [\x80-\xbf] | (?<=\xe2) \x80              # UTF-8
      | [\x80-\xff]{3} | (?:[\x40-\xfc][\x81-\x9f]){3}      # Another script
      | (?<=[a-z][\x82\x89\x8a\x8e\x9f\xa7\xc6\xd3\xd5])    # Mac Roman or DOS: a word's end,
      | (?<=[A-Za-z][\x82-\x84\x86-\x8b\x8d\x8e\x94\x9b\x9f\xa1-\xa5\xbf]) [a-z]  # its middle,
      | (?<=[\x80\x99\x9f\xa4]) [a-z]{2}                    # and its start
    )""",
    re.VERBOSE,
)
_SAMPLE = 500_000
_SAVE_AS = 'Save it as "CSV UTF-8" or as xlsx.'


@dataclass(frozen=True)
class Text:
    """A file whose encoding is known. It is decoded as a whole only when that is asked for."""

    name: str
    data: bytes
    codec: str
    encoding: str
    """As people call it."""

    @cached_property
    def start(self) -> str:
        return self.marks().read(_SAMPLE)

    def marks(self) -> TextIO:
        """The characters as a stream. A StringIO would take four bytes for each."""
        return io.TextIOWrapper(io.BytesIO(self.data), self.codec, "replace", newline="")

    def meant(self, marks: str) -> str:
        """For programs written against 0.1.0, whose `marks` were not yet decoded."""
        return marks

    def whole(self) -> str:
        try:
            return self.data.decode(self.codec)
        except UnicodeDecodeError as error:
            line = self.data[: error.start].decode(self.codec, errors="ignore").count("\n") + 1
            raise InputError(
                f"{self.name}, row {line}: the text is not valid {self.encoding}. It is in an "
                f"unknown encoding or a mix of encodings, or it is cut off. {_SAVE_AS}"
            ) from None


def find_encoding(data: bytes, name: str) -> Text:
    for mark, what in _OTHER_FORMATS.items():
        if data.startswith(mark):
            raise InputError(f"{name} is {what}, which cannot be read. {_SAVE_AS}")
    codec = chardet.detect(
        data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS, compat_names=False
    )["encoding"]
    if not codec:
        raise InputError(f"{name} is not a table: it holds binary data. {_SAVE_AS}")
    if codec == "cp1252" and _GARBLED.search(data):
        codec = "utf-8"  # So that `whole` refuses it, and names the first row that is not.
    return Text(name, data, codec, _ENCODINGS[codec])
