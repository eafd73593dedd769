from argparse import ArgumentParser
from typing import Any

from studies import commands


class Command(commands.Command):
    help = "Recompute a study's figures from its raw data. Exits with 3 if any differs."

    def arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("study", help="its name in the address of its pages")

    def run(self, **options: Any) -> commands.Output:
        from regardlab.archive.verification.checks import verify_study
        from regardlab.archive.verification.terminal import printable, report_text

        study = commands.find_study(options["study"])
        report = verify_study(study, lambda *told: self.progress(printable(f"Checking {told[2]}")))
        data = {"study": study.slug, **report}
        return commands.Output(data, report_text(report), 3 * (report["equal"] is False))
