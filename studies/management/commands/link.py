from argparse import ArgumentParser
from typing import Any

from studies import commands
from studies.accounts.sign_in import local_researcher, sign_in_link


class Command(commands.Command):
    help = "Print a sign-in link that is valid for a day."

    def arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "username", nargs="?", help="default: the owner of studies made by commands"
        )

    def run(self, **options: Any) -> commands.Output:
        name = options["username"]
        link = sign_in_link(commands.find_account(name) if name else local_researcher())
        return commands.Output({"link": link}, link)
