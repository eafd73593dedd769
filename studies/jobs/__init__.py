"""Background jobs, kept in the database.

A handler is a function `handler(run: Run, **arguments)` that returns JSON or None. It may be
called again after a crash, a retry or a wait, so it must skip what it has already done.
"""

from studies.jobs.control import cancel, enqueue, retry
from studies.jobs.follower import follow
from studies.jobs.runner import Run

__all__ = ["Run", "cancel", "enqueue", "follow", "retry"]
