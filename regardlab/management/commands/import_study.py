from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings

from studies import commands, jobs
from studies.core.errors import InputError
from studies.models import User


class Command(commands.Command):
    help = "Import a study's archive and recompute its figures. Exits with 3 if any differs."

    def arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--owner", help="an account; by default the local researcher")
        parser.add_argument(
            "--model",
            type=Path,
            action="append",
            default=[],
            metavar="PATH",
            help="where this machine has the study's local model of the same name; repeatable",
        )

    def run(self, **options: Any) -> commands.Output:
        from regardlab.archive.inbound.arrival import import_study
        from regardlab.archive.verification.terminal import printable, report_text

        path = options["file"]
        if absent := [model for model in options["model"] if not model.exists()]:
            raise InputError(f"There is no model at {absent[0]}.")
        try:
            file = path.open("rb")
        except OSError as error:
            raise InputError(f"{path} cannot be read: {error.strerror}.") from None
        self.progress(f"Reading {path}")
        with file:
            owner = _owner(options["owner"])
            arrival, is_new = import_study(file, str(path), owner, models=options["model"])
        assert arrival.job
        jobs.retry(arrival.job)
        jobs.follow(arrival.job, lambda line: self.progress(printable(line)))
        arrival.refresh_from_db()
        study, report = arrival.study, arrival.report or {}
        url = settings.REGARDLAB_URL + study.get_absolute_url()
        lines = [
            f'Imported as "{study.slug}": {url}'
            if is_new
            else f'It was imported before, as "{study.slug}". Nothing was added.',
            *(
                f"Its local model {printable(m)} is not on this machine."
                for m in arrival.absent_models
            ),
            report_text(report),
        ]
        data = {"study": study.slug, "new": is_new, "absent_models": arrival.absent_models}
        return commands.Output(data | report, "\n".join(lines), 3 * (report["equal"] is False))


def _owner(username: str | None) -> User | None:
    return None if username is None else commands.find_account(username)
