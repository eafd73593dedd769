"""Job handlers for the tests of the job system."""

import os
import time
from datetime import timedelta
from pathlib import Path
from unittest import mock

from django.utils import timezone

from studies import jobs
from studies.core.errors import InputError
from studies.jobs.control import recover_stale
from studies.models import Job


def add(run, a, b):
    return a + b


def refuse(run):
    raise InputError("Too few sentences.")


def crash(run):
    raise KeyError("bug")


def add_unless_blocked(run, a, b, blocker):
    if a == 1 and Path(blocker).exists():
        raise InputError("Blocked.")
    return a + b


def sum_in_steps(run, count, blocker=""):
    steps = {f"part {n}": {"a": n, "b": 10, "blocker": blocker or "/absent"} for n in range(count)}
    return sum(run.steps(f"{__name__}.add_unless_blocked", steps).values())


def pipeline(run):
    if "sum" not in run.checkpoint:
        with run.atomic():
            job = jobs.enqueue(run.job.study, f"{__name__}.sum_in_steps", {"count": 2}, title="Sum")
            run.save_checkpoint({"sum": job.pk})
    job = Job.objects.get(pk=run.checkpoint["sum"])
    run.wait_for(job)
    return job.result * 2


def cancel_itself(run):
    jobs.cancel(run.job)
    with run.atomic():
        run.job.study.memberships.all().delete()


def count_slowly(run, gate):
    """Counts to six, but stands still at three until the gate file exists."""
    seen = run.checkpoint.get("seen", [])
    for number in range(len(seen), 6):
        while number == 3 and not Path(gate).exists():
            run.progress(number, 6)
            time.sleep(0.05)
        seen = [*seen, number]
        run.save_checkpoint({"seen": seen})
    return seen


def die_once(run, marker):
    """As when the system runs out of memory."""
    if not Path(marker).exists():
        Path(marker).touch()
        os._exit(137)


def quote_binary(run):
    raise InputError("Cannot read a\x00b\udcff.")


class Panic(BaseException):
    """As a library written in Rust raises it."""


def panic(run):
    raise Panic("index out of bounds")


def interrupted(run):
    raise KeyboardInterrupt


def meet_a_host_whose_clock_is_ahead(run):
    with mock.patch("django.utils.timezone.now", return_value=timezone.now() + timedelta(hours=1)):
        recover_stale()
    run.progress(1, 1)
