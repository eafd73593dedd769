from argparse import ArgumentParser
from typing import Any

from studies import commands
from studies.accounts import tokens


class Command(commands.Command):
    help = "Make an API token for a researcher's account, or list or revoke its tokens."

    def arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username")
        action = parser.add_mutually_exclusive_group()
        action.add_argument("--days", type=int, default=tokens.DAYS, help="how long it lasts")
        action.add_argument("--list", action="store_true", help="print each token's key and expiry")
        action.add_argument("--revoke", metavar="KEY", help="a key from --list")

    def run(self, **options: Any) -> commands.Output:
        user = commands.find_account(options["username"])
        if (key := options["revoke"]) is not None:
            tokens.revoke_token(user, key)
            return commands.Output({"revoked": key}, f"Revoked {key}.")
        if options["list"]:
            listed = [_described(row) for row in tokens.tokens_of(user)]
            lines = [f"{each['key']}  until {each['expires'] or 'revoked'}" for each in listed]
            return commands.Output({"tokens": listed}, "\n".join(lines) or "No tokens.")
        row, token = tokens.create_token(user, options["days"])
        return commands.Output({"token": token, **_described(row)}, token)


def _described(row: Any) -> dict[str, str | None]:
    return {"key": row.token_key, "expires": row.expiry and row.expiry.isoformat(" ", "seconds")}
