"""Calls a function at intervals on a thread of its own, whatever the main work is doing."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.conf import settings
from django.db import connection

logger = logging.getLogger(__name__)


@contextmanager
def beating(beat: Callable[[], object], at_once: bool = False) -> Iterator[None]:
    stopped = threading.Event()

    def loop() -> None:
        interval = settings.JOB_STALE_SECONDS / 6
        pause = 0 if at_once else interval
        while not stopped.wait(pause):
            pause = interval
            try:
                beat()
            except Exception as error:  # The database may be restarting; the next beat can tell.
                logger.warning("A heartbeat failed: %s", error)
            finally:
                connection.close()

    threading.Thread(target=loop, daemon=True).start()
    try:
        yield
    finally:
        stopped.set()
