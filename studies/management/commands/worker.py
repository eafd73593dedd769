import os
from argparse import SUPPRESS, ArgumentParser
from typing import Any

from studies import commands
from studies.jobs.queue import LANES, LONG, SHORT
from studies.jobs.worker import child_worker, stop_with_parent, work


class Command(commands.Command):
    help = "Run background jobs until stopped."

    def arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--lane", choices=LANES, help="take only long or short jobs (default: a process each)"
        )
        parser.add_argument("--child", action="store_true", help=SUPPRESS)

    def run(self, **options: Any) -> None:
        if options["child"]:
            stop_with_parent()
        else:
            self.progress("The worker is running.")
        if options["lane"]:
            work(options["lane"])
        else:
            with child_worker("--lane", SHORT):
                work(LONG)
        # A job's thread may still be inside torch, which aborts if Python shuts down around it.
        os._exit(0)
