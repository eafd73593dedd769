import signal
import threading
from argparse import ArgumentParser
from typing import Any

from django.conf import settings

from annotation.raters.invitations import invitation_link
from regardlab.example.example_study import NAMES, load_example
from regardlab.server.web_server import Server, default_port, open_server, port_of
from studies import commands, jobs
from studies.accounts.sign_in import local_researcher, sign_in_link
from studies.core.errors import InputError
from studies.jobs.worker import child_worker
from studies.models import Study

HOST = "127.0.0.1"


class Command(commands.Command):
    help = "Run the example study, with a web server and a worker, and print sign-in links."

    def arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--port", type=int, help="default: 8000, or a free one if it is taken")
        parser.add_argument(
            "--language", choices=NAMES, default="de", help="of the study that the links lead to"
        )
        parser.add_argument("--encoder", default="", help="another encoder for the first start")
        parser.add_argument("--exit", action="store_true", help="stop once the study has run")

    def run(self, **options: Any) -> None:
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        server = _listen(options["port"])
        settings.REGARDLAB_URL = f"http://{HOST}:{port_of(server)}"
        serving = threading.Thread(target=server.run, daemon=True)
        serving.start()
        self.progress("Loading the example study, which is model-written and model-labelled")
        studies = {code: load_example(code, encoder=options["encoder"]) for code in NAMES}
        with child_worker():
            for study in studies.values():
                self._see_through(study)
            self.print(_links(studies[options["language"]]))
            if not options["exit"]:
                self.progress("Press Ctrl+C to stop.")
                serving.join()

    def _see_through(self, study: Study) -> None:
        def report(line: str) -> None:
            self.progress(f"{study}: {line}")

        for result in (study.classifiers.earliest("pk"), study.audits.earliest("pk")):
            if result.job:
                jobs.retry(result.job)
                jobs.follow(result.job, report, work=False)


def _listen(port: int | None) -> Server:
    if port is not None:
        return open_server(HOST, port)
    try:
        return open_server(HOST, default_port())
    except InputError:
        return open_server(HOST, 0)


def _links(study: Study) -> commands.Output:
    researcher = local_researcher()
    links = {
        "address": f"{settings.REGARDLAB_URL}/",
        "researcher": sign_in_link(researcher, study.get_absolute_url()),
        "report": sign_in_link(researcher, study.audits.earliest("pk").get_absolute_url()),
        "rater": invitation_link(study),
        "participant": settings.REGARDLAB_URL + study.surveys.earliest("pk").public_path,
    }
    lines = [
        "\nRegardlab is running.\n",
        *(f"  {name.capitalize():<13}{link}" for name, link in links.items()),
        "\nOpen the rater's and the participant's link in a private window.",
        "The example is model-written and model-labelled; no figure from it is evidence.",
        "For a classifier trained on human ratings, run `regardlab replicate`.",
    ]
    return commands.Output(links, "\n".join(lines))
