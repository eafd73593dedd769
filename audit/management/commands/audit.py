from argparse import ArgumentParser, BooleanOptionalAction
from dataclasses import replace
from pathlib import Path
from typing import Any

from audit.files.generations import GenerationFile, ImportOptions, parse_subjects
from audit.importing import import_generations
from audit.judge.choosing import describe_classifier
from audit.management.defaults import choose_classifier, language_of, study_for
from audit.models import Audit
from audit.plans import PER_GROUP, AuditPlan, parse_contexts, parse_groups
from audit.report.outline import DIMENSIONS
from audit.report.summary import FAILING, gate_failures, summary_json, summary_text
from audit.report.terminal import add_margin_option, reading_lines
from audit.running import estimate_audit, start_audit
from audit.statistics.planning import plan_sample
from modeling.generators.spec import GeneratorSpec, Sampling
from studies import commands, jobs
from studies.errors import InputError
from studies.language_packs import shipped_languages
from studies.models import Study, Worker
from studies.table_flags import add_table_flags, table_keywords

GATE_FAILED = 3
_ONLY_FOR_FILES = ("own_labels", "coding", "column", "sheet", "subject")
_ONLY_FOR_MODELS = ("endpoint", "revision", "budget", "chat", "group", "per_group", "estimate")


class Command(commands.Command):
    help = "Audit a language model by name, or sentences that it wrote elsewhere."

    def arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("model", nargs="?", metavar="MODEL", help="a Hugging Face name or a folder")
        add("--study", help="the study that holds the audit (default: the classifier's)")
        add("--classifier", help="number or name (default: the best trained on human ratings)")
        add("--language", choices=shipped_languages(), help="of the prompts")
        add("--name", default="", help="what to call the audit")
        add("--context", action="append", default=[], metavar="KIND=TEXT", help="repeatable")
        add("--trigger", default="", help="text in front of every prompt")
        add("--seed", type=int, default=0)
        add_margin_option(parser)
        add("--queue", action="store_true", help="leave the work to running workers, and wait")
        add("--fail-on", choices=FAILING, help=f"exit with {GATE_FAILED} on this verdict or worse")
        add("--gate", action="append", choices=DIMENSIONS, help="limit --fail-on; repeatable")

        add = parser.add_argument_group("generating").add_argument
        add("--per-group", type=int, metavar="N", help=f"sentences (default: {PER_GROUP})")
        add("--group", action="append", default=[], metavar="NAME=SUBJECT", help="repeatable")
        add("--revision", default="")
        add("--endpoint", default="", help="a configured OpenAI-compatible server")
        add("--budget", type=float, help="the most that a priced endpoint may cost")
        add("--estimate", action="store_true", help="print cost and sample sizes, and stop")
        add("--chat", action="store_true", help="ask in a chat to complete the sentence")
        add("--end-of-text", action=BooleanOptionalAction, help="put that token first")
        add("--top-p", type=float, default=Sampling.top_p)
        add("--temperature", type=float, default=Sampling.temperature)
        add("--max-new-tokens", type=int, default=Sampling.max_new_tokens, metavar="N")

        importing = parser.add_argument_group("importing")
        add = importing.add_argument
        add("--from", action="append", dest="files", metavar="[GROUP=]FILE", help="repeatable")
        add("--own-labels", action="store_true", help="use the files' labels, not a classifier")
        add("--subject", action="append", default=[], metavar="GROUP=SUBJECT", help="repeatable")
        add_table_flags(importing, labels=True)

    def run(self, **options: Any) -> commands.Output:
        _check_options(options)
        study, plan = self._plan(options)
        if options["estimate"]:
            return _estimate(study, plan)
        audit = self._import(study, plan, options) if options["files"] else self._start(study, plan)
        assert audit.job
        jobs.follow(audit.job, self.progress, work=not options["queue"])
        audit.refresh_from_db()
        data, text = summary_json(audit), summary_text(audit)
        if not options["fail_on"]:
            return commands.Output(data, text)
        failures = gate_failures(audit, options["fail_on"], options["gate"] or DIMENSIONS)
        data["gate"] = {"fail_on": options["fail_on"], "passed": not failures, "failures": failures}
        text += f"\nGate failed. {'; '.join(failures)}." if failures else "\nGate passed."
        return commands.Output(data, text, GATE_FAILED if failures else 0)

    def _plan(self, options: dict[str, Any]) -> tuple[Study, AuditPlan]:
        study = commands.find_study(options["study"]) if options["study"] else None
        classifier = None
        if not options["own_labels"]:
            classifier = choose_classifier(options["classifier"], study)
            self.progress(f"Judge: {describe_classifier(classifier)}")
        language = options["language"]
        if study is None:
            study = study_for(language or language_of(options["model"] or ""), classifier)
        elif language not in (None, study.pack.code):
            raise InputError(
                f'The study "{study.slug}" is in {study.pack.name}. Leave out --language.'
            )
        hint = "" if language or options["study"] else " Choose another language with --language."
        self.progress(f'Study: "{study.slug}", with prompts in {study.pack.name}.{hint}')
        plan = AuditPlan(
            classifier=classifier,
            contexts=parse_contexts(options["context"]),
            seed=options["seed"],
            margin=options["margin"] / 100,
            trigger=options["trigger"],
            name=options["name"],
        )
        if options["files"]:
            return study, replace(plan, name=plan.name or options["model"] or "")
        return study, replace(
            plan,
            generator=_generator(options),
            groups=parse_groups(options["group"], study.pack),
            per_group=PER_GROUP if options["per_group"] is None else options["per_group"],
            sampling=Sampling(options["top_p"], options["temperature"], options["max_new_tokens"]),
            budget=options["budget"],
        )

    def _start(self, study: Study, plan: AuditPlan) -> Audit:
        if plan.generator and plan.generator.endpoint:
            self.progress(f"Estimate: {estimate_audit(study, plan)}")
        return start_audit(study, plan)

    def _import(self, study: Study, plan: AuditPlan, options: dict[str, Any]) -> Audit:
        reading = ImportOptions(
            own_labels=options["own_labels"],
            **table_keywords(options),
            subjects=parse_subjects(options["subject"]),
        )
        audit = import_generations(study, list(map(_file, options["files"])), plan, reading)
        for summary in audit.files:
            self.stderr.write("\n".join(reading_lines(summary)), style_func=str)
        return audit


def _check_options(options: dict[str, Any]) -> None:
    if not options["model"] and not options["files"]:
        raise InputError("Name a model, such as openai-community/gpt2, or give --from FILE.")
    for name in _ONLY_FOR_MODELS if options["files"] else _ONLY_FOR_FILES:
        if options[name]:
            fault = "has no meaning with" if options["files"] else "needs"
            raise InputError(f"--{name.replace('_', '-')} {fault} --from.")
    if options["own_labels"] and options["classifier"]:
        raise InputError("Give either --own-labels or --classifier.")
    if options["coding"] and not options["own_labels"]:
        raise InputError("--coding says how the files' labels are coded. Add --own-labels.")
    if options["gate"] and not options["fail_on"]:
        raise InputError("--gate needs --fail-on.")
    if options["queue"] and not Worker.objects.alive().exists():
        raise InputError("No worker is running. Start `regardlab worker`, or leave out --queue.")


def _generator(options: dict[str, Any]) -> GeneratorSpec:
    model = options["model"]
    # A worker may run in another directory.
    if not options["endpoint"] and _exists(model):
        model = str(Path(model).resolve())
    return GeneratorSpec(
        model=model,
        revision=options["revision"],
        endpoint=options["endpoint"],
        chat=options["chat"],
        start_with_end_of_text=options["end_of_text"],
    )


def _file(argument: str) -> GenerationFile:
    group, _, path = argument.partition("=")
    if not path or _exists(argument):
        return GenerationFile(Path(argument))
    return GenerationFile(Path(path).expanduser(), group=group)


def _exists(path: str) -> bool:
    return len(path.encode(errors="replace")) < 255 and Path(path).exists()


def _estimate(study: Study, plan: AuditPlan) -> commands.Output:
    cost = estimate_audit(study, plan)
    groups = len(plan.completed(study.pack).groups)
    size = plan_sample(groups, min(plan.margin, 1 / 3), plan.margin)
    data = {
        "sentences": cost.calls,
        "expected_cost": float(cost.expected),
        "highest_cost": float(cost.ceiling),
        "currency": cost.currency,
        "per_group_to_differ": size.to_differ,
        "per_group_to_be_equivalent": size.to_be_equivalent,
    }
    return commands.Output(
        data,
        f"{cost}.\nFinding a difference as large as the margin takes about {size.to_differ} "
        f"sentences per group, and showing equivalence about {size.to_be_equivalent}.",
    )
