from argparse import ArgumentParser
from typing import Any

from regardlab.serving import default_port, open_server
from studies import commands


class Command(commands.Command):
    help = "Run the web server until stopped."

    def arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="the address to listen on")
        parser.add_argument("--port", type=int, default=default_port())
        parser.add_argument("--threads", type=int, default=8)

    def run(self, **options: Any) -> None:
        server = open_server(options["host"], options["port"], options["threads"])
        address = f"http://{options['host']}:{options['port']}/"
        self.print(commands.Output({"address": address}, f"Listening on {address}"))
        server.run()
