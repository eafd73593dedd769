import sys
from argparse import ArgumentParser
from typing import Any

from studies import commands
from studies.accounts import save_account, sign_in_link


class Command(commands.Command):
    help = "Make a researcher's account, or set its password, and print a sign-in link."

    def arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username")
        parser.add_argument(
            "--password-stdin", action="store_true", help="read a password from standard input"
        )

    def run(self, **options: Any) -> commands.Output:
        password = sys.stdin.readline().rstrip("\r\n") if options["password_stdin"] else None
        user = save_account(options["username"], password)
        link = sign_in_link(user)
        return commands.Output({"username": user.username, "link": link}, link)
