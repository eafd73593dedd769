"""From bytes to text, in the encodings that Excel, SoSci Survey and R write."""

import codecs
import io
import re
from dataclasses import dataclass
from functools import cached_property
from typing import TextIO

from studies.core.errors import InputError

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32", "UTF-32"),
    (codecs.BOM_UTF32_BE, "utf-32", "UTF-32"),
    (codecs.BOM_UTF16_LE, "utf-16", "UTF-16"),
    (codecs.BOM_UTF16_BE, "utf-16", "UTF-16"),
    (codecs.BOM_UTF8, "utf-8-sig", "UTF-8"),
)
_OTHER_FORMATS = {
    b"\xd0\xcf\x11\xe0": "an old or password-protected Excel file",
    b"%PDF": "a PDF",
    b"\x1f\x8b": "a gzip archive",
    b"PAR1": "a Parquet file",
    b"$FL2": "an SPSS file",
    b"\x89PNG": "a picture",
    b"\xff\xd8\xff": "a picture",
}
# Excel's "CSV", "CSV (Macintosh)" and "CSV (MS-DOS)". Each puts the umlauts at other bytes.
_LEGACY = {"cp1252": "Windows-1252", "mac_roman": "Mac Roman", "cp850": "DOS 850"}
_USUAL = dict.fromkeys("äöüß", 3) | dict.fromkeys("ÄÖÜéèàç", 2) | dict.fromkeys("„“”’‘–…€", 2)
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x19]")
_UTF8_LETTERS = {b"\xc3": rb"\xc3[\x80-\xbf]", b"\xe2": rb"\xe2\x80[\x90-\xa6]"}
_OTHER_SCRIPT = re.compile(rb"[\x80-\xff]{4}|(?:[\x81-\x9f][\x40-\xfc]){4}")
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
                f"{self.name}, row {line}: the text is not valid {self.encoding}. The file may be "
                f"cut off, or mix encodings. {_SAVE_AS}"
            ) from None


def find_encoding(data: bytes, name: str) -> Text:
    for mark, what in _OTHER_FORMATS.items():
        if data.startswith(mark):
            raise InputError(f"{name} is {what}, which cannot be read. {_SAVE_AS}")
    for mark, codec, title in _MARKS:
        if data.startswith(mark):
            return Text(name, data, codec, title)
    start = data[:4096]
    for codec, high, low in (("utf-16-le", 1, 0), ("utf-16-be", 0, 1)):
        if start[high::2].count(0) > len(start) / 8 + 4 * start[low::2].count(0):
            return Text(name, data, codec, "UTF-16")
    if len(_CONTROL.findall(start)) > max(8, len(start) / 20):
        raise InputError(f"{name} is not a table: it holds binary data. {_SAVE_AS}")
    end = _end_of_utf8(data)
    if end == len(data):
        return Text(name, data, "utf-8", "UTF-8")
    sample = data[max(0, end - 100) : end + _SAMPLE]
    has_utf8 = any(first in data and re.search(p, data) for first, p in _UTF8_LETTERS.items())
    if has_utf8 or _OTHER_SCRIPT.search(sample):
        line = data.count(b"\n", 0, end) + 1
        raise InputError(
            f"{name}, row {line}: the text is in an unknown encoding, or in a mix of "
            f"encodings. {_SAVE_AS}"
        )
    codec = max(_LEGACY, key=lambda codec: _plausibility(sample, codec))
    return Text(name, data, codec, _LEGACY[codec])


def _end_of_utf8(data: bytes) -> int:
    at = 0
    try:
        while at < len(data):
            is_last = at + _SAMPLE >= len(data)
            at += codecs.utf_8_decode(data[at : at + _SAMPLE], "strict", is_last)[1]
    except UnicodeDecodeError as error:
        return at + error.start
    return at


def _plausibility(sample: bytes, codec: str) -> float:
    """How much the bytes above ASCII look like German or English when read in this encoding."""
    text = sample.decode(codec, errors="replace")
    score = sum(weight * text.count(letter) for letter, weight in _USUAL.items())
    # Windows' ä, ö and ü are quotation marks and accents elsewhere, and the other way round:
    # an opening mark or a capital does not stand inside a word.
    score -= 4 * len(re.findall(r"[a-z][„“”ÄÖÜ][a-z]|\ufffd", text))
    return score * (1.6 if codec == "cp1252" else 1)
