"""Reads the environment for the settings. docs/running.md lists the variables."""

import json
import os
import secrets
from pathlib import Path
from typing import Any

import dj_database_url
from filelock import FileLock


def data_folder() -> Path:
    home = Path(os.environ.get("REGARDLAB_HOME") or "~/.regardlab").expanduser().resolve()
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise SystemExit(
            f"The data folder {home} cannot be made: {error.strerror}. Set REGARDLAB_HOME."
        ) from None
    return home


def secret_key(home: Path) -> str:
    """The key from the environment, or else one made once and kept in the data folder."""
    if key := os.environ.get("REGARDLAB_SECRET_KEY"):
        return key
    path = home / "secret-key"
    if not path.exists():
        with FileLock(home / "setup.lock"):
            if not path.exists():
                draft = path.with_suffix(".new")
                draft.touch(mode=0o600)
                draft.write_text(secrets.token_urlsafe(50))
                draft.replace(path)
    return path.read_text().strip()


def database(home: Path) -> dict[str, Any]:
    url = os.environ.get("DATABASE_URL")
    config: dict[str, Any] = (
        dict(dj_database_url.parse(url))
        if url
        else {"ENGINE": "django.db.backends.sqlite3", "NAME": str(home / "regardlab.sqlite3")}
    )
    if config["ENGINE"].endswith("sqlite3"):
        # A transaction takes the write lock at its start, so that writers queue instead of
        # failing midway, and a commit is on disk before it is acknowledged.
        config["OPTIONS"] = {
            "transaction_mode": "IMMEDIATE",
            "timeout": 60,
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL;"
            " PRAGMA secure_delete=ON",
        }
    # Connecting costs more than most requests do. A kept connection is tested before it is used.
    return config | {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}


def storage() -> dict[str, Any]:
    """Where files go: the data folder, or any Django storage given as JSON."""
    default = '{"BACKEND": "django.core.files.storage.FileSystemStorage"}'
    try:
        config = json.loads(os.environ.get("REGARDLAB_STORAGE") or default)
        return {"BACKEND": config["BACKEND"], "OPTIONS": config.get("OPTIONS", {})}
    except (ValueError, KeyError, TypeError):
        raise SystemExit(f"REGARDLAB_STORAGE must be JSON such as {default}.") from None
