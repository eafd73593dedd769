from argparse import ArgumentParser
from dataclasses import asdict
from pathlib import Path
from typing import Any

from django.conf import settings

from modeling.classifiers.training import start_training
from regardlab.replication import download
from regardlab.replication.figures import as_table
from regardlab.replication.ratings import rating_figures
from regardlab.replication.regard import regard_figures
from regardlab.replication.thesis import audit_recordings, import_thesis
from regardlab.replication.wording import wording_figures
from studies import commands, jobs
from studies.accounts import local_researcher, sign_in_link


class Command(commands.Command):
    help = "Make a study from the thesis's data, and print its figures beside ours."

    def arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "folder", nargs="?", type=Path, help="the thesis data (default: download it)"
        )
        parser.add_argument("--study", default="thesis", help="the study to make or continue")
        parser.add_argument(
            "--source", default=download.SOURCE, metavar="URL", help="a mirror to download from"
        )

    def run(self, **options: Any) -> commands.Output:
        folder = options["folder"] or download.download(
            settings.REGARDLAB_HOME / "thesis",
            options["source"],
            download.known_checksums(),
            self.progress,
        )
        thesis = import_thesis(folder, options["study"], self.progress)
        judge = thesis.study.classifiers.first() or start_training(
            thesis.survey, recipe="quick", test_ids=(folder / "test_ids.txt").read_text().split()
        )
        jobs.follow(judge.job, self.progress)
        recorded = audit_recordings(thesis, None, self.progress)
        judged = audit_recordings(thesis, judge, self.progress)
        figures = [
            *rating_figures("survey", thesis.survey),
            *rating_figures("generated", thesis.generated),
            *regard_figures(recorded, judged),
            *wording_figures(recorded),
        ]
        link = sign_in_link(local_researcher(), thesis.study.get_absolute_url())
        return commands.Output(
            {"study": thesis.study.slug, "classifier": judge.pk, "figures": list(map(asdict, figures))},
            f"{as_table(figures)}\n\nTo see the study, run `regardlab serve` and open {link}",
        )
