from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotation.models import GoldSet
from modeling.classifiers.jobs import start_plan
from modeling.classifiers.plan import Plan, parse_label_map
from modeling.classifiers.recipes import DEFAULT, PRETRAINED, RECIPES
from modeling.classifiers.terminal import describe
from modeling.local_paths import absolute_if_local
from studies import commands, jobs
from studies.core.errors import InputError
from studies.core.tables import ID, TEXT, canonical_id, read_table
from studies.models import Study


class Command(commands.Command):
    help = "Train a classifier on a gold set, measure it and check it for bias."

    def arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        many: dict[str, Any] = {"action": "append", "default": []}
        add("--study", required=True, metavar="SLUG")
        add("--gold-set", type=int, metavar="NUMBER", help="needed if the study has several")
        add("--recipe", default=DEFAULT, help=f"{', '.join(RECIPES)} (default: {DEFAULT})")
        add(
            *("--encoder", "--model", "--vectors"),
            dest="sources",
            metavar="NAME",
            help="a Hugging Face name or folder, or a .vec or .bin file; repeat for an ensemble",
            **many,
        )
        add("--map", metavar="LABEL=REGARD", help="for pretrained; repeat for each label", **many)
        add("--group", metavar="SUBJECT", help="another subject for the fairness check", **many)
        add("--check-on", type=Path, metavar="FILE", help="a table of texts for that check")
        add("--test-ids", type=Path, metavar="FILE", help="a table of the test split's ids")
        add("--seed", type=int, default=0)
        add("--name", default="")

    def run(self, **options: Any) -> commands.Output:
        study = commands.find_study(options["study"])
        texts = read_table(options["check_on"], columns=[TEXT]).rows if options["check_on"] else ()
        plan = Plan(
            recipe=options["recipe"],
            sources=[absolute_if_local(source) for source in options["sources"]],
            seed=options["seed"],
            label_map=parse_label_map(options["map"]),
            groups=options["group"],
            check_texts=[row[TEXT.key] for row in texts],
        )
        test_ids = None
        if options["test_ids"]:
            rows = read_table(options["test_ids"], columns=[ID]).rows
            test_ids = [canonical_id(row[ID.key]) for row in rows]
        gold_set = _gold_set(study, options["gold_set"], plan.recipe)
        classifier = start_plan(study, gold_set, plan, test_ids=test_ids, name=options["name"])
        assert classifier.job
        jobs.follow(classifier.job, self.progress)
        classifier.refresh_from_db()
        return describe(classifier)


def _gold_set(study: Study, number: int | None, recipe: str) -> GoldSet | None:
    gold_sets = list(study.gold_sets.order_by("pk"))
    fitting = [gold_set for gold_set in gold_sets if number in (None, gold_set.pk)]
    if len(fitting) == 1:
        return fitting[0]
    if not gold_sets:
        if recipe == PRETRAINED and number is None:
            return None
        raise InputError(f'The study "{study}" has no gold set. Freeze one from a rated batch.')
    known = "; ".join(f"{gold_set.pk}: {gold_set}" for gold_set in gold_sets)
    raise InputError(f"Give one of these numbers with --gold-set: {known}.")
