from typing import Any

from studies import commands
from studies.jobs.worker import work


class Command(commands.Command):
    help = "Run background jobs until stopped."

    def run(self, **options: Any) -> None:
        self.progress("The worker is running.")
        work()
