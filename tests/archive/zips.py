"""Archives for tests: written, taken apart, edited and imported."""

import hashlib
import io
import json
import zipfile

from regardlab.archive.inbound.arrival import import_study
from regardlab.archive.outbound.snapshot import write_archive
from tests.releases.stored import RELEASES

VERSION_1 = RELEASES[0] / "archive.zip"


def exported(study, **options):
    file = io.BytesIO()
    write_archive(study, file, **options)
    return file.getvalue()


def imported(content, owner, **options):
    return import_study(io.BytesIO(content), "study.zip", owner, **options)[0].study


def unzipped(content=None):
    with zipfile.ZipFile(io.BytesIO(content) if content else VERSION_1) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(files):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


def rows(files, table):
    return [json.loads(line) for line in files[f"tables/{table}.jsonl"].splitlines()]


def with_manifest(files, change):
    manifest = json.loads(files["manifest.json"])
    change(manifest)
    return files | {"manifest.json": json.dumps(manifest)}


def with_file(files, name, content):
    """As someone would edit it who also corrects the manifest."""
    listed = {"sha256": hashlib.sha256(content).hexdigest(), "bytes": len(content)}
    if name.startswith("tables/"):
        listed["rows"] = content.count(b"\n")
    return with_manifest(files | {name: content}, lambda m: m["files"].update({name: listed}))


def with_row(files, table, change, at=0):
    """`change` is new values for the row, or a function that changes it."""
    edited = rows(files, table)
    change(edited[at]) if callable(change) else edited[at].update(change)
    content = "".join(json.dumps(row) + "\n" for row in edited)
    return with_file(files, f"tables/{table}.jsonl", content.encode())
