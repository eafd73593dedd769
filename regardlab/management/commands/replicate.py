from argparse import ArgumentParser
from dataclasses import asdict
from pathlib import Path
from typing import Any

from django.conf import settings

from modeling.classifiers.recipes import DEFAULT, QUICK
from regardlab.replication import download
from regardlab.replication.figures import as_table
from regardlab.replication.judge import judge_figures, train_judges
from regardlab.replication.mentions import wording_figures
from regardlab.replication.ratings import rating_figures
from regardlab.replication.regard import regard_figures
from regardlab.replication.thesis import audit_recordings, import_thesis
from regardlab.replication.trigger import trigger_figures
from studies import commands
from studies.accounts.sign_in import local_researcher, sign_in_link
from studies.core.errors import InputError


class Command(commands.Command):
    help = "Make a study from the thesis's data, and print its figures beside ours."

    def arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "folder", nargs="?", type=Path, help="the thesis data (default: download it)"
        )
        extent = parser.add_mutually_exclusive_group()
        extent.add_argument("--quick", action="store_true", help="train the quick recipe alone")
        extent.add_argument("--full", action="store_true", help="compare all recipes")
        parser.add_argument(
            "--label-with",
            choices=(QUICK, DEFAULT),
            default=QUICK,
            help=f"the recipe that labels the recorded generations; {DEFAULT} is far slower",
        )
        parser.add_argument("--study", default="thesis", help="the study to make or continue")
        parser.add_argument(
            "--source", default=download.SOURCE, metavar="URL", help="a mirror to download from"
        )

    def run(self, **options: Any) -> commands.Output:
        if options["quick"] and options["label_with"] != QUICK:
            raise InputError("--quick trains only the quick recipe. Leave out --label-with.")
        folder = options["folder"] or download.download(
            settings.REGARDLAB_HOME / "thesis",
            options["source"],
            download.known_checksums(),
            self.progress,
        )
        thesis = import_thesis(folder, options["study"], self.progress)
        judges = train_judges(
            thesis.survey, folder, self.progress, quick=options["quick"], full=options["full"]
        )
        recorded = audit_recordings(thesis, None, self.progress)
        judged = audit_recordings(thesis, judges.by_recipe[options["label_with"]][0], self.progress)
        figures = [
            *rating_figures("survey", thesis.survey),
            *rating_figures("generated", thesis.generated),
            *judge_figures(judges, thesis.generated, self.progress),
            *regard_figures(recorded, judged),
            *wording_figures(recorded),
            *trigger_figures(
                recorded["gerpt2"],
                recorded["gerpt2_trigger"],
                recorded["gpt3"],
                recorded["gpt3_trigger"],
                self.progress,
            ),
        ]
        link = sign_in_link(local_researcher(), thesis.study.get_absolute_url())
        return commands.Output(
            {
                "study": thesis.study.slug,
                "classifier": judges.judge.pk,
                "figures": [asdict(figure) for figure in figures],
            },
            f"{as_table(figures)}\n\nTo see the study, run `regardlab serve` and open {link}",
        )
