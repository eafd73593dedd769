from argparse import ArgumentParser
from typing import Any

from studies import commands
from studies.accounts import local_researcher, sign_in_link
from studies.errors import InputError
from studies.models import User


class Command(commands.Command):
    help = "Print a sign-in link that is valid for a day."

    def arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "username", nargs="?", help="default: the owner of studies made by commands"
        )

    def run(self, **options: Any) -> commands.Output:
        name = options["username"]
        user = User.objects.filter(username=name).first() if name else local_researcher()
        if user is None:
            raise InputError(f'There is no account "{name}".')
        link = sign_in_link(user)
        return commands.Output({"link": link}, link)
