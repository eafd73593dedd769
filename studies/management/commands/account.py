import sys
from argparse import ArgumentParser
from typing import Any

from studies import commands
from studies.accounts.sign_in import reset_account, save_account, sign_in_link


class Command(commands.Command):
    help = "Make a researcher's account, or set its password, and print a sign-in link."

    def arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username")
        action = parser.add_mutually_exclusive_group()
        action.add_argument(
            "--password-stdin", action="store_true", help="read a password from standard input"
        )
        action.add_argument(
            "--reset",
            action="store_true",
            help="remove its password, and end its sessions, sign-in links, tokens and invitations",
        )

    def run(self, **options: Any) -> commands.Output:
        password = sys.stdin.readline().rstrip("\r\n") if options["password_stdin"] else None
        if options["reset"]:
            user = commands.find_account(options["username"])
            reset_account(user)
        else:
            user = save_account(options["username"], password)
        link = sign_in_link(user)
        return commands.Output({"username": user.username, "link": link}, link)
