"""From a model's name or folder to a pinned revision and its files on this machine.

No Python file is ever fetched, and callers load the folder with `trust_remote_code=False`, so
a model is data only.
"""

import errno
import hashlib
import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path, PurePosixPath

from modeling.local_paths import find_path, is_hub_name
from studies.core.errors import InputError

LOOKUP_SECONDS = 15
# The Hub's client makes a path in its cache of a revision, so none may lead out of it.
_REVISION = re.compile(r"(?!.*\.\.)(\w[\w./+-]{0,199})?")
_DIGEST = re.compile(r"sha256:[0-9a-f]{32}")
_COMMIT = re.compile(r"[0-9a-f]{40}")
_SETTINGS = {".json", ".txt", ".model", ".jinja", ".tiktoken"}
# sentence-transformers keeps its pooling and dense layers in folders such as `1_Pooling`.
_MODULE_FOLDER = re.compile(r"\d+_\w+")


@dataclass(frozen=True)
class PinnedModel:
    name: str
    revision: str
    """The commit on the Hugging Face Hub, or `sha256:…` over the files of a local folder."""
    folder: Path

    @property
    def has_pickles(self) -> bool:
        return any(file.endswith(".bin") for file in _files_in(self.folder))


def resolve_model(name: str, revision: str = "") -> PinnedModel:
    """Download what is missing. Without a revision: the newest, or offline the cached one."""
    name = name.strip()
    if (folder := find_path(name)) and folder.is_dir():
        return _pin_folder(name, folder, revision)
    if not is_hub_name(name):
        raise InputError(
            f'"{name[:200]}" is neither a folder nor a model name such as openai-community/gpt2.'
        )
    if not _REVISION.fullmatch(revision):
        raise InputError(
            f'"{name}" is no folder on this machine, and "{revision[:200]}" is no commit, branch '
            "or tag on the Hugging Face Hub."
        )
    # A commit never changes, so a cached copy needs no question to the Hub.
    if _COMMIT.fullmatch(revision) and (cached := _from_cache(name, revision)):
        return cached
    return _download(name, revision)


def is_pinned(revision: str) -> bool:
    """Whether it names the same files for ever, as a branch does not."""
    return bool(_COMMIT.fullmatch(revision) or _DIGEST.fullmatch(revision))


def file_revision(path: Path) -> str:
    return _revision(_file_hash(path))


def needed_files(paths: Iterable[str]) -> list[str]:
    """Settings, tokenizer and one copy of the weights, safetensors where there are any."""
    files = [
        path
        for path in map(PurePosixPath, sorted(paths))
        if len(path.parts) == 1 or _MODULE_FOLDER.fullmatch(str(path.parent))
    ]
    safe = [path for path in files if path.match("model*.safetensors")]
    # torch reads these with `weights_only`, which builds tensors and runs nothing.
    legacy = [
        path
        for path in files
        if path.match("pytorch_model*.bin") and path.parent not in {p.parent for p in safe}
    ]
    settings = [path for path in files if path.suffix in _SETTINGS]
    return sorted(str(path) for path in settings + safe + legacy)


def _has_weights(files: Iterable[str]) -> bool:
    return any(file.endswith((".safetensors", ".bin")) for file in files)


def _files_in(folder: Path) -> list[str]:
    found = (*folder.glob("*"), *folder.glob("[0-9]*_*/*"))
    return needed_files(path.relative_to(folder).as_posix() for path in found if path.is_file())


def _pin_folder(name: str, folder: Path, revision: str) -> PinnedModel:
    files = _files_in(folder)
    if not _has_weights(files):
        raise InputError(
            f"The folder {name} holds no model: it has no model.safetensors or pytorch_model.bin."
        )
    hashes = b"".join(file.encode() + _file_hash(folder / file) for file in files)
    found = _revision(hashlib.sha256(hashes).digest())
    if revision and revision != found:
        raise InputError(
            f"The files in {name} are at revision {found}, not {revision}. "
            "Restore them, or start anew with the present ones."
        )
    return PinnedModel(name, found, folder)


def _revision(digest: bytes) -> str:
    return f"sha256:{digest.hex()[:32]}"


def _file_hash(path: Path) -> bytes:
    try:
        stat = path.stat()
        return _hash_once(path, stat.st_size, stat.st_mtime_ns)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from error


@lru_cache(maxsize=256)
def _hash_once(path: Path, size: int, changed: int) -> bytes:
    """`size` and `changed` only key the cache."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


def _from_cache(name: str, revision: str) -> PinnedModel | None:
    from huggingface_hub import get_cached_repo_tree, try_to_load_from_cache
    from huggingface_hub.errors import CachedRepoTreeNotFoundError, HFValidationError

    try:
        config = try_to_load_from_cache(name, "config.json", revision=revision or None)
    except HFValidationError:
        return None
    if not isinstance(config, str):
        return None
    folder = Path(config).parent
    present = _files_in(folder)
    try:
        listed = needed_files(f.path for f in get_cached_repo_tree(name, revision=folder.name))
    except CachedRepoTreeNotFoundError:
        listed = present
    complete = _has_weights(present) and set(listed) <= set(present)
    return PinnedModel(name, folder.name, folder) if complete else None


def _download(name: str, revision: str) -> PinnedModel:
    import huggingface_hub as hub

    try:
        info = hub.model_info(name, revision=revision or None, timeout=LOOKUP_SECONDS)
        files = needed_files(sibling.rfilename for sibling in info.siblings or ())
        if not _has_weights(files):
            raise InputError(f'The model "{name}" has no weights in safetensors or torch format.')
        cached = _from_cache(name, revision)
        if cached and cached.revision == info.sha:
            return cached
        folder = Path(hub.snapshot_download(name, revision=revision or None, allow_patterns=files))
    except InputError:
        raise
    # The client raises errors of its own, of its HTTP library and of the file system.
    except Exception as error:
        if cached := _from_cache(name, revision):
            return cached
        raise InputError(_why_not(name, revision, error)) from error
    return PinnedModel(name, folder.name, folder)


def _why_not(name: str, revision: str, error: Exception) -> str:
    status = getattr(getattr(error, "response", None), "status_code", None)
    if status in (401, 404) or isinstance(error, ValueError):
        cause = "the Hugging Face Hub does not know it. Check the name, or set HF_TOKEN"
    elif status == 403:
        cause = "access was refused (403). If it is gated, accept its terms and set HF_TOKEN"
    elif os.strerror(errno.ENOSPC) in str(error):  # Its native downloader gives only the words.
        cause = "the disk with the Hugging Face cache is full. Free some space"
    elif isinstance(error, OSError) and error.errno and error.filename:
        cause = f"{error.filename} could not be written ({error.strerror}). Fix that"
    else:
        cause = "the Hugging Face Hub could not be reached. Check the connection"
    at = f" at revision {revision}" if revision else ""
    return (
        f'The model "{name}"{at} is not on this machine and could not be downloaded: {cause}, '
        "or give the path of a folder that holds the model."
    )
