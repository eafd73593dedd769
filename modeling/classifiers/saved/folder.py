"""A classifier as files: JSON, safetensors and a model card. None of them can hold code."""

import io
import json
import math
import zipfile
from contextlib import nullcontext
from dataclasses import asdict
from pathlib import Path, PurePosixPath
from typing import IO

import numpy as np
import safetensors.numpy

from modeling.classifiers.recipes import find_recipe
from modeling.classifiers.saved.manifest import Manifest, parse_manifest
from modeling.hub import is_pinned
from studies.core.drafts import draft_of
from studies.core.errors import InputError
from studies.core.zips import open_zip

MANIFEST, WEIGHTS, CARD = "classifier.json", "weights.safetensors", "README.md"
MOST_BYTES = {MANIFEST: 2_000_000, WEIGHTS: 500_000_000}

Weights = dict[str, np.ndarray]


def dump_weights(weights: Weights) -> bytes:
    # safetensors writes an array's memory as it lies, which would scramble a transposed one.
    return safetensors.numpy.save({k: np.ascontiguousarray(v) for k, v in weights.items()})


def load_weights(content: bytes, name: str) -> Weights:
    try:
        return safetensors.numpy.load(content)
    except (safetensors.SafetensorError, KeyError, TypeError) as error:
        raise InputError(f"{name} is damaged, or not in safetensors format: {error}") from None


def as_files(manifest: Manifest, weights: Weights, card: str) -> dict[str, bytes]:
    described = json.dumps(asdict(manifest), ensure_ascii=False, allow_nan=False, indent=2)
    return {MANIFEST: described.encode(), WEIGHTS: dump_weights(weights), CARD: card.encode()}


def as_zip(files: dict[str, bytes]) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


def write_files(files: dict[str, bytes], target: Path) -> None:
    """To a new folder, or a zip if the name says so. It appears whole or not at all."""
    if target.exists() and not (target.is_dir() and not any(target.iterdir())):
        raise InputError(f"{target} exists already. Choose a new name.")
    with draft_of(target) as draft:
        if target.suffix.lower() == ".zip":
            draft.write_bytes(as_zip(files))
        else:
            draft.mkdir()
            for name, content in files.items():
                (draft / name).write_bytes(content)


def read_classifier(source: Path | IO[bytes], name: str) -> tuple[Manifest, Weights]:
    """From a folder or its zip. Any other file in it is ignored."""
    try:
        if isinstance(source, Path) and source.is_dir():
            files = _from_folder(source, name)
        else:
            files = _from_zip(source, name)
    except FileNotFoundError:
        raise InputError(f"There is no folder or file {name}.") from None
    except OSError as error:
        raise InputError(f"{name} cannot be read: {error.strerror or error}.") from None
    manifest = parse_manifest(_json(files[MANIFEST], name), f"{MANIFEST} in {name}")
    find_recipe(manifest.recipe)
    if manifest.temperature <= 0 or not 0 <= manifest.seed < 2**31:
        raise InputError(f"{MANIFEST} in {name} has an impossible temperature or seed.")
    if not manifest.neutral_subject.strip():
        raise InputError(f"{MANIFEST} in {name} lacks its neutral subject.")
    if not all(is_pinned(model.revision) for model in manifest.sources):
        raise InputError(f"{MANIFEST} in {name} names a model without its commit or hash.")
    return manifest, load_weights(files[WEIGHTS], f"{WEIGHTS} in {name}")


def _from_folder(folder: Path, name: str) -> dict[str, bytes]:
    for file in MOST_BYTES:
        path = folder / file
        _check_size(file, path.stat().st_size if path.is_file() else None, name)
    return {file: (folder / file).read_bytes() for file in MOST_BYTES}


def _from_zip(source: Path | IO[bytes], name: str) -> dict[str, bytes]:
    try:
        opened = source.open("rb") if isinstance(source, Path) else nullcontext(source)
        with opened as content, open_zip(content, name) as archive:
            return {file: _member(archive, file, name) for file in MOST_BYTES}
    except (InputError, OSError):
        raise
    except Exception as error:  # zipfile passes on the errors of each decompressor.
        raise InputError(f"{name} is no zip file, or a damaged one: {error}") from None


def _member(archive: zipfile.ZipFile, file: str, name: str) -> bytes:
    """Wherever it lies, since people zip the folder as often as its content."""
    found = [entry for entry in archive.infolist() if PurePosixPath(entry.filename).name == file]
    if len(found) > 1:
        raise InputError(f"{name} holds more than one {file}. Import one classifier at a time.")
    _check_size(file, found[0].file_size if found else None, name)
    with archive.open(found[0]) as member:
        return member.read(found[0].file_size)


def _check_size(file: str, size: int | None, name: str) -> None:
    if size is None:
        raise InputError(
            f"{name} has no {file}, so it is not an exported classifier. For a Hugging Face "
            "classifier, use the recipe pretrained."
        )
    if size > MOST_BYTES[file]:
        raise InputError(f"{file} in {name} is over the limit of {MOST_BYTES[file] // 10**6} MB.")


def _json(content: bytes, name: str) -> object:
    def finite(number: str) -> float:
        if not math.isfinite(value := float(number)):
            raise ValueError(f"{number} is not a number")
        return value

    try:
        data = json.loads(content, parse_float=finite, parse_constant=finite)
        # No database stores a null character or half of a surrogate pair.
        if b"\\u0000" in json.dumps(data, ensure_ascii=False).encode():
            raise ValueError("it holds a null character")
    except (ValueError, RecursionError) as error:
        raise InputError(f"{MANIFEST} in {name} is not valid JSON: {error}") from None
    return data
