from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from regardlab.backup.restore import restore_backup
from studies import commands


class Command(commands.Command):
    help = "Restore a backup into an empty installation, on SQLite or PostgreSQL."
    needs_database = False

    def arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def run(self, **options: Any) -> commands.Output:
        manifest = restore_backup(options["file"])
        rows, files = sum(manifest["rows"].values()), len(manifest["files"])
        text = f"Restored {rows:,} rows and {files:,} files from {options['file']}."
        return commands.Output({"rows": rows, "files": files}, text)
