from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from modeling.classifiers.saved.exchange import export_classifier
from modeling.classifiers.terminal import find_classifier
from studies import commands


class Command(commands.Command):
    help = "Write a classifier, with its model card, to a new folder or zip file."

    def arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("target", type=Path, help="a new folder, or a name that ends in .zip")
        parser.add_argument(
            "--classifier", type=int, metavar="NUMBER", help="needed if there are several"
        )

    def run(self, **options: Any) -> commands.Output:
        classifier, target = find_classifier(options["classifier"]), options["target"]
        export_classifier(classifier, target)
        data = {"id": classifier.pk, "path": str(target)}
        return commands.Output(data, f"{classifier} was written to {target}.")
