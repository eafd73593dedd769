"""Throwaway databases for benchmarks: SQLite files, or on the server that DATABASE_URL names."""

import os
import secrets
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import django


@contextmanager
def scratch_project(under: Path | None = None) -> Iterator[None]:
    """Sets Django up on a temporary data folder. Import models only inside it."""
    with tempfile.TemporaryDirectory(prefix="regardlab-benchmark-", dir=under) as home:
        os.environ |= {"REGARDLAB_HOME": home, "DJANGO_SETTINGS_MODULE": "regardlab.settings"}
        django.setup()
        yield


@contextmanager
def scratch_database() -> Iterator[Callable[[], None]]:
    """Switches to a new, migrated database. Yields a function that switches back to it."""
    from django.conf import settings
    from django.db import connection

    before, name = connection.settings_dict["NAME"], f"benchmark_{secrets.token_hex(4)}"
    if connection.vendor == "sqlite":
        name = str(settings.REGARDLAB_HOME / name)

    def switch() -> None:
        connection.close()
        connection.settings_dict["NAME"] = name

    connection.settings_dict["TEST"]["NAME"] = name
    connection.creation.create_test_db(verbosity=0, serialize=False)
    try:
        yield switch
    finally:
        switch()
        connection.creation.destroy_test_db(before, verbosity=0)
