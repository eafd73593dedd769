"""The huey queues, which carry nothing but the ids of jobs that may be ready.

Urgent jobs have a lane of their own, so that an hour of training never holds them up.
"""

import logging
from collections.abc import Iterable
from functools import cache

from django.conf import settings
from django.db import connection
from django.utils.module_loading import import_string
from huey import Huey, RedisHuey, SqliteHuey
from huey.api import TaskWrapper

from studies.models import Job

logger = logging.getLogger(__name__)

LONG, SHORT = LANES = ("long", "short")


def _run_job(pk: int) -> None:
    try:
        import_string("studies.jobs.runner.run_job")(pk)
    finally:
        connection.close()  # The database may restart before the next job comes.


@cache
def _task(lane: str) -> TaskWrapper:
    name = f"regardlab_{lane}"
    if settings.REDIS_URL:
        # Short time-outs: a page that starts a job must not hang on an absent Redis.
        url = settings.REDIS_URL + ("&" if "?" in settings.REDIS_URL else "?")
        queue = RedisHuey(
            name, url=f"{url}socket_connect_timeout=2&socket_timeout=5", results=False
        )
    else:
        filename = str(settings.REGARDLAB_HOME / "queue.sqlite3")
        queue = SqliteHuey(name, filename=filename, results=False)
    return queue.task(name="job")(_run_job)


def huey(lane: str = LONG) -> Huey:
    return _task(lane).huey


def wake(jobs: Iterable[Job]) -> None:
    """Tell workers about jobs. A lost call costs seconds: workers also look in the database."""
    for job in jobs:
        try:
            _task(SHORT if job.urgent else LONG)(job.pk)
        except Exception as error:
            logger.warning("The queue did not take job %s: %s", job.pk, error)
            return  # Each further one would wait for its own time-out.
