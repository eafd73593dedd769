from typing import Any

from annotation.imports.uploads import ImportReport, import_items
from annotation.management.commands import import_ratings


class Command(import_ratings.Command):
    help = "Import items into a study's batch, or their authors and intended labels."

    def load(self, *arguments: Any, **options: Any) -> ImportReport:
        return import_items(*arguments, **options)
