from argparse import ArgumentParser
from collections import Counter
from pathlib import Path
from typing import Any

from annotation.agreement.coefficients import Coefficient
from annotation.agreement.figures import Agreement, provisional_warning
from annotation.management.file_options import add_file_options, read_options
from annotation.rating_files import read_ratings
from annotation.rating_files.description import describe_all
from studies import commands
from studies.core.errors import InputError
from studies.core.scales import LABELS

LISTED_PAIRS = 45


class Command(commands.Command):
    help = "Agreement and majority labels, from one file per rater or from one table."
    needs_database = False

    def arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
        add_file_options(parser)
        parser.add_argument("--seed", type=int, default=0, help="for the bootstrap (default: 0)")

    def run(self, **options: Any) -> commands.Output:
        if options["seed"] < 0:
            raise InputError("The seed must not be negative.")
        read = read_ratings(options["files"], read_options(options), options["required"])
        agreement = read.agreement(options["seed"])
        gold = Counter(read.gold().values())
        notes = list(read.notes)
        if read.may_stop_early:
            notes.append(
                f"{len(read.may_stop_early):,} of the items could stop early, so agreement is "
                f"computed on the {agreement.items:,} others."
            )
        if warning := provisional_warning(agreement.as_json()):
            notes.append(warning)
        data = agreement.as_json() | {
            "items": len(read.texts),
            "raters": len({rating.rater for rating in read.ratings}),
            "ratings": len(read.ratings),
            "abstentions": sum(rating.label is None for rating in read.ratings),
            "required": read.required,
            "gold": {label.word: gold[label] for label in LABELS},
            "unresolved": gold[None],
        }
        # How the files were read is no part of the result, which is the same for any format.
        self.stderr.write("\n".join([describe_all(read.files), *notes]), style_func=str)
        return commands.Output(data, _text(data, agreement))


def _shown(figure: Coefficient) -> str:
    if figure.value is None:
        return f"undefined. {figure.reason}"
    interval = "" if figure.low is None else f"  95% interval {figure.low:.3f} to {figure.high:.3f}"
    return f"{figure.value:z.3f}{interval}  ({figure.items:,} items) {figure.reason}".rstrip()


def _text(data: dict[str, Any], agreement: Agreement) -> str:
    gold = ", ".join(f"{count:,} {word}" for word, count in data["gold"].items())
    width = max((len(rater.name) for rater in agreement.raters), default=0)
    lines = [
        f"Items: {data['items']:,}   Raters: {data['raters']}   Ratings: {data['ratings']:,}   "
        f"Abstentions: {data['abstentions']:,}",
        "",
        f"Krippendorff's alpha, nominal  {_shown(agreement.alpha_nominal)}",
        f"Krippendorff's alpha, ordinal  {_shown(agreement.alpha_ordinal)}",
        f"Fleiss' kappa                  {_shown(agreement.fleiss_kappa)}",
        "",
        f"Gold ({data['required'] // 2 + 1} of {data['required']}): {gold}",
        f"Unresolved: {data['unresolved']:,}   Unanimous: {data['unanimous']:,}",
        "",
        "Cohen's kappa of each rater against the majority of the others",
        *(f"  {rater.name:<{width}}  {_shown(rater.kappa)}" for rater in agreement.raters),
    ]
    if len(agreement.pairs) > LISTED_PAIRS:
        lines += ["", f"--json lists Cohen's kappa for all {len(agreement.pairs):,} pairs."]
    elif agreement.pairs:
        lines += ["", "Cohen's kappa of each pair"]
        lines += [
            f"  {pair.first:<{width}}  {pair.second:<{width}}  {_shown(pair.kappa)}"
            for pair in agreement.pairs
        ]
    return "\n".join(lines)
