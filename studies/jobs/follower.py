"""Sees a job through from a command or a test, with or without a worker."""

import time
from collections.abc import Callable

from studies.core.errors import InputError
from studies.jobs.control import recover_stale
from studies.jobs.runner import run_job
from studies.models import Job

POLL_SECONDS = 0.3


def follow(job: Job, report: Callable[[str], None] | None = None, *, work: bool = True) -> Job:
    """Wait until the job is done, and raise InputError with the reason if it stops.

    With `work`, this process runs whatever part of the job no worker has taken.
    """
    last_line = ""

    def tell() -> None:
        nonlocal last_line
        job.refresh_from_db()
        done, total, message = job.progress()
        line = job.title + (f": {message}" if message else "")
        line += f" ({done}/{total})" if total else ""
        if report and job.is_active and line != last_line:
            last_line = line
            report(line)

    while True:
        recover_stale()
        tell()
        if job.state == Job.State.DONE:
            return job
        if job.is_stopped:
            raise InputError(job.error or f'"{job.title}" was cancelled.')
        if work and (ready := _first_ready(job)):
            run_job(ready.pk, tell if report else None)
        else:
            time.sleep(POLL_SECONDS)


def _first_ready(job: Job) -> Job | None:
    if job.state == Job.State.QUEUED:
        return job
    open_jobs = job.awaits.filter(state__in=[Job.State.QUEUED, Job.State.WAITING]).order_by("pk")
    return next(filter(None, map(_first_ready, open_jobs[:20])), None)
