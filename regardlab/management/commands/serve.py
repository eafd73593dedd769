import os
from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.urls import reverse

from regardlab.server.web_server import THREADS, default_port, open_server, port_of
from studies import commands
from studies.accounts.sign_in import setup_token


class Command(commands.Command):
    help = "Run the web server until stopped."

    def arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="the address to listen on")
        parser.add_argument("--port", type=int, default=default_port(), help="default: %(default)s")
        parser.add_argument("--threads", type=int, default=THREADS, help="requests served at once")

    def run(self, **options: Any) -> None:
        server = open_server(options["host"], options["port"], options["threads"])
        address = f"http://{options['host']}:{port_of(server)}/"
        if not os.environ.get("REGARDLAB_URL"):
            settings.REGARDLAB_URL = f"http://127.0.0.1:{port_of(server)}"
        lines, setup = [f"Listening on {address}"], None
        if token := setup_token():
            setup = settings.REGARDLAB_URL + reverse("studies:first-account", args=[token])
            lines.append(f"Make the first account at {setup}")
        self.print(commands.Output({"address": address, "setup": setup}, "\n".join(lines)))
        server.run()
