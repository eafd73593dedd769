"""Real processes on the test database. A test that uses one needs `transactional_db`."""

import os
import subprocess
from pathlib import Path

import pytest

from tests.forks import PYTHON

ROOT = Path(__file__).parents[1]


@pytest.fixture
def process_environment(transactional_db, settings):
    from django.db import connection

    name = connection.settings_dict["NAME"]
    server = os.environ["DATABASE_URL"].rpartition("/")[0]
    settings.MEDIA_ROOT = settings.REGARDLAB_HOME / "files"
    return os.environ | {
        "DJANGO_SETTINGS_MODULE": "regardlab.settings",
        "DATABASE_URL": f"{server}/{name}" if server else f"sqlite:///{name}",
        "REGARDLAB_JOB_STALE_SECONDS": "6",
    }


@pytest.fixture
def start_worker(process_environment):
    """Starts a huey worker and returns its Popen. Keywords become environment variables."""
    workers = []

    def start(**variables):
        command = [PYTHON, "-m", "regardlab", "worker"]
        workers.append(subprocess.Popen(command, cwd=ROOT, env=process_environment | variables))
        return workers[-1]

    yield start
    for worker in workers:
        worker.kill()
        worker.wait()
