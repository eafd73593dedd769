from argparse import ArgumentParser
from dataclasses import asdict
from pathlib import Path
from typing import Any

from studies import commands


class Command(commands.Command):
    help = "Write a study to one pseudonymised zip that another installation can import."

    def arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("study", help="its name in the address of its pages")
        parser.add_argument("file", type=Path)
        parser.add_argument(
            "--keep-identities",
            action="store_true",
            help="keep names, panel ids, comments, demographics and exact times",
        )

    def run(self, **options: Any) -> commands.Output:
        from regardlab.archive.outbound.snapshot import save_archive

        study, identities = commands.find_study(options["study"]), options["keep_identities"]
        self.progress(f"Packing {study}")
        written = save_archive(study, options["file"], identities=identities)
        kind = "with identities" if identities else "pseudonymised"
        lines = [f"Wrote {written.rows:,} rows to {options['file']}, {kind}.", *written.notes]
        data = {"file": str(options["file"]), "pseudonymised": not identities, **asdict(written)}
        return commands.Output(data, "\n".join(lines))
