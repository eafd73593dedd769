"""Fetches the thesis's files from its repository, at one commit and with known checksums."""

import hashlib
from collections.abc import Callable, Mapping
from pathlib import Path

import httpx

from studies.core.errors import InputError

REPOSITORY = "krangelie/bias-in-german-nlg"
COMMIT = "72062a0cb06cca30d6904faf5e178afaa9d98dfc"
SOURCE = f"https://raw.githubusercontent.com/{REPOSITORY}/{COMMIT}"
MAX_FILE_BYTES = 5_000_000


def known_checksums() -> dict[str, str]:
    """The SHA-256 of each file that the replication reads, by its path in the repository."""
    lines = Path(__file__).with_name("checksums.txt").read_text().splitlines()
    return {path: checksum for checksum, path in map(str.split, lines)}


def download(
    folder: Path, source: str, checksums: Mapping[str, str], report: Callable[[str], None]
) -> Path:
    """Fill the folder. Files that are there and sound are kept, so a broken download resumes."""
    with httpx.Client(follow_redirects=True, timeout=30) as client:
        for number, (name, checksum) in enumerate(checksums.items(), start=1):
            path = folder / name
            if path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest() == checksum:
                continue
            report(f"Downloading the thesis data ({number}/{len(checksums)})")
            url = f"{source.rstrip('/')}/{name}"
            content = _fetch(client, url)
            if hashlib.sha256(content).hexdigest() != checksum:
                raise InputError(f"{url} is not the published file: its SHA-256 differs.")
            path.parent.mkdir(parents=True, exist_ok=True)
            draft = path.with_name(f"{path.name}.part")
            draft.write_bytes(content)
            draft.replace(path)
    return folder


def _fetch(client: httpx.Client, url: str) -> bytes:
    content = b""
    try:
        with client.stream("GET", url) as response:
            response.raise_for_status()
            for chunk in response.iter_bytes():
                content += chunk
                if len(content) > MAX_FILE_BYTES:
                    raise InputError(f"{url} is not the published file: it is far too large.")
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        reason = str(error).partition("\n")[0] or type(error).__name__
        raise InputError(
            f"{url} cannot be downloaded: {reason}. Try again, or clone github.com/{REPOSITORY}"
            " and run `regardlab replicate FOLDER`."
        ) from error
    return content
