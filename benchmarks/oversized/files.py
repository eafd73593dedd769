"""Archives, classifiers and pictures."""

import hashlib
import io
import json
import tempfile
import zipfile
from collections.abc import Callable, Iterator, Mapping
from functools import partial

from PIL import Image

from benchmarks.oversized.lab import MB, Case, Lab, Reply
from regardlab.archive.format import TABLES
from regardlab.archive.outbound.snapshot import write_archive

MANIFEST, RATINGS, LAST = "manifest.json", "tables/ratings.jsonl", TABLES[-1].file


def cases(lab: Lab) -> Iterator[Case]:
    yield from _archives(lab)
    classifier = partial(lab.upload, "classifiers/import/", "file")
    parts = {"classifier.json": b"{}", "weights.safetensors": b""}
    for name, most in (("classifier.json", 2), ("weights.safetensors", 500)):
        send = classifier(_zipped(parts, {name: most * MB + 1}))
        yield Case(f"Classifier: {name}", "zip", send, f"limit of {most} MB")
    crowded = _zipped(dict.fromkeys(map(str, range(15_001)), b""))
    for form, send in {
        "classifier": classifier(crowded),
        "archive": lab.upload("/api/import-study/", "file", crowded),
        "xlsx": lab.upload("batches/import/", "files", crowded, batch="New"),
    }.items():
        yield Case("Zip: entries", form, send, "limit of 15,000 files and folders")

    picture = partial(lab.upload, f"surveys/{lab.study.surveys.get().pk}/prompts/", "picture")
    send = picture(_png(1).ljust(15 * MB + 1, b"\0"), alt="A dot")
    yield Case("Picture: bytes", "PNG", send, "larger than 15 MB")
    yield Case("Picture: pixels", "PNG", picture(_png(7072), alt="Black"), "50,000,000 pixels")


def _archives(lab: Lab) -> Iterator[Case]:
    file = io.BytesIO()
    write_archive(lab.study, file)
    with zipfile.ZipFile(file) as source:
        sound = {name: source.read(name) for name in source.namelist()}
    listed = json.loads(sound[MANIFEST])
    rows = sum(entry.get("rows", 0) for name, entry in listed["files"].items() if name != RATINGS)

    def archive(
        changed: Mapping[str, bytes], declared: Mapping[str, int] = {}
    ) -> Callable[[], Reply]:
        entries = {
            name: {"sha256": hashlib.sha256(c).hexdigest(), "bytes": len(c), "rows": c.count(b"\n")}
            for name, c in changed.items()
        }
        manifest = json.dumps(listed | {"files": listed["files"] | entries}).encode()
        content = _zipped({**sound, **changed, MANIFEST: manifest}, declared)
        return lab.upload("/api/import-study/", "file", content)

    with tempfile.NamedTemporaryFile(suffix=".zip") as huge:
        huge.truncate(1000 * MB + 1)
        send: Callable[[], Reply] = partial(lab.command, "import-study", huge.name)
        yield Case("Archive: bytes", "the command", send, "limit of 1,000 MB", status=1)
    weights = {f"weights/{n}.safetensors": 500 * MB for n in range(6)}
    for limit, sizes, most in (
        ("unpacked", weights, "3,000"),
        ("a table", {RATINGS: 2000 * MB + 1}, "2,000"),
        ("weights", {"weights/1.safetensors": 500 * MB + 1}, "500"),
        ("a picture", {"pictures/1.jpg": 15 * MB + 1}, "15"),
    ):
        send = archive(dict.fromkeys(sizes, b""), sizes)
        yield Case(f"Archive: {limit}", "declared in the zip", send, f"limit of {most} MB")
    pictures = {f"pictures/{n}.jpg": b"" for n in range(5001 - (len(sound) - 1))}
    yield Case("Archive: files", "pictures", archive(pictures), "limit of 5,000 files")
    send = archive({RATINGS: b"{}\n" * (2_000_001 - rows)})
    yield Case("Archive: rows", "ratings", send, "limit of 2,000,000 rows")
    long, message = {LAST: b" " * 20 * MB + b"\n"}, "limit of 20 MB"
    yield Case("Archive: row", "the last", archive(long), message)
    send = archive(long | {RATINGS: (b" " * 499 + b"\n") * MB})
    yield Case("Archive: row", "the last, after 500 MB", send, message, needs_reading=True)


def _zipped(files: Mapping[str, bytes], declared: Mapping[str, int] = {}) -> bytes:
    """A size that is refused as declared is never unpacked, so it need not be filled."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
            archive.getinfo(name).file_size = declared.get(name, len(data))
    return content.getvalue()


def _png(side: int) -> bytes:
    file = io.BytesIO()
    Image.new("1", (side, side)).save(file, "PNG")
    return file.getvalue()
