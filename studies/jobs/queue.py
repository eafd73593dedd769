"""The huey queue, which carries nothing but the ids of jobs that may be ready."""

import logging
from functools import cache

from django.conf import settings
from django.db import close_old_connections
from django.utils.module_loading import import_string
from huey import Huey, SqliteHuey
from huey.api import TaskWrapper

logger = logging.getLogger(__name__)


def _run_job(pk: int) -> None:
    try:
        import_string("studies.jobs.running.run_job")(pk)
    finally:
        close_old_connections()


@cache
def _task() -> TaskWrapper:
    filename = str(settings.REGARDLAB_HOME / "queue.sqlite3")
    return SqliteHuey("regardlab", filename=filename, results=False).task(name="job")(_run_job)


def huey() -> Huey:
    return _task().huey


def wake(pk: int, urgent: bool = False) -> None:
    """Tell a worker about a job. A lost call costs seconds: workers also look in the database."""
    try:
        _task()(pk, priority=int(urgent))
    except Exception as error:
        logger.warning("The queue did not take job %s: %s", pk, error)
