"""Restores a backup into an empty installation."""

import json
import zipfile
import zlib
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.exceptions import SuspiciousFileOperation, ValidationError
from django.core.files import File
from django.core.files.storage import default_storage
from django.core.files.utils import validate_file_name
from django.core.management import call_command
from django.db import IntegrityError, connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader

from regardlab.backup import tables
from regardlab.backup.dump import FORMAT
from regardlab.environment import store_secret_key
from studies.commands import opening_database
from studies.core.errors import InputError
from studies.models import Study, User

DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, KeyError, TypeError, ValueError),
    *(IntegrityError, SuspiciousFileOperation, ValidationError),
)


def restore_backup(path: Path) -> dict[str, Any]:
    """Returns the manifest. A damaged backup leaves the installation empty."""
    _require_empty()
    try:
        with zipfile.ZipFile(path) as archive:
            manifest = _checked_manifest(archive, path)
            _restore(archive, manifest)
    except OSError as error:
        raise InputError(f"{path} cannot be restored: {error.strerror}.") from error
    except DAMAGE as error:
        raise InputError(
            f"{path} is damaged or no backup ({error}). Nothing was restored."
        ) from error
    call_command("migrate", verbosity=0, skip_checks=True)
    return manifest


def _require_empty() -> None:
    with opening_database():
        present = connection.introspection.table_names()
    if any(m._meta.db_table in present and m.objects.exists() for m in (Study, User)):
        raise InputError(
            "This installation holds studies or accounts, which a restore would replace."
            " Point REGARDLAB_HOME, and DATABASE_URL if you use it, at an empty place."
        )


def _checked_manifest(archive: zipfile.ZipFile, path: Path) -> dict[str, Any]:
    manifest: dict[str, Any] = json.loads(archive.read("manifest.json"))
    if manifest["format"] != FORMAT:
        raise ValueError(f"its format is {manifest['format']}")
    manifest["migrations"] = [tuple(migration) for migration in manifest["migrations"]]
    if not set(manifest["migrations"]) <= set(MigrationLoader(None).graph.nodes):
        raise InputError(f"{path} comes from a newer Regardlab. Update this one first.")
    if damaged := archive.testzip():
        raise ValueError(f"{damaged} fails its checksum")
    for name in manifest["files"]:
        archive.getinfo(f"files/{validate_file_name(name, allow_relative_path=True)}")
    return manifest


def _restore(archive: zipfile.ZipFile, manifest: dict[str, Any]) -> None:
    secret = archive.read("secret-key").decode()
    call_command("flush", interactive=False, inhibit_post_migrate=True, verbosity=0)
    MigrationExecutor(connection).migrate(manifest["migrations"])
    with transaction.atomic():
        for model in tables.tables_at(manifest["migrations"]):
            name = model._meta.db_table
            with archive.open(f"tables/{name}.jsonl") as lines:
                if tables.load(model, lines) != manifest["rows"][name]:
                    raise ValueError(f"rows of {name} are missing")
        connection.check_constraints()
        for name in manifest["files"]:
            default_storage.delete(name)
            with archive.open(f"files/{name}") as member:
                default_storage.save(name, File(member))
        # Participants' cookies and personal links are signed with it.
        store_secret_key(settings.REGARDLAB_HOME, secret)
