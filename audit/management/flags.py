"""The flags that the audit's commands share, and what they mean."""

import os
from argparse import BooleanOptionalAction, _ActionsContainer
from collections.abc import Callable, Mapping
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from audit.engine.plan import PER_GROUP, language_of, parse_contexts, parse_groups
from audit.engine.statistics.sample_size import MARGIN, check_margin
from audit.management.defaults import choose_classifier, study_for
from audit.runs.audit_plan import AuditPlan
from audit.runs.classifier_choice import describe_classifier
from modeling.generators.spec import GeneratorSpec, Sampling
from studies.commands import find_study
from studies.core.errors import InputError
from studies.core.language_packs import shipped_languages
from studies.models import Study

Options = Mapping[str, Any]
_SAMPLING = [field.name for field in fields(Sampling)]
GENERATING = (
    *("per_group", "group", "endpoint", "budget", "chat", "revision", "end_of_text"),
    *_SAMPLING,
)
"""What `add_generating_flags` adds. Each is None unless it is given."""


def add_margin_flag(parser: _ActionsContainer) -> None:
    parser.add_argument(
        "--margin",
        type=float,
        default=100 * MARGIN,
        metavar="POINTS",
        help="differences below this count as equivalent (default: %(default)g)",
    )


def add_plan_flags(parser: _ActionsContainer) -> None:
    add = parser.add_argument
    add("--study", help="the study that holds the result (default: the classifier's)")
    add("--classifier", help="number or name (default: the best trained on human ratings)")
    add("--language", choices=shipped_languages(), help="of the prompts")
    add("--context", action="append", default=[], metavar="KIND=TEXT", help="repeatable")
    add("--seed", type=int, default=0, help="another seed gives a fresh sample")
    add_margin_flag(parser)


def add_model_flags(parser: _ActionsContainer) -> None:
    parser.add_argument("--revision", help="of the model (default: the newest)")
    parser.add_argument("--end-of-text", action=BooleanOptionalAction, help="put that token first")


def add_generating_flags(parser: _ActionsContainer) -> None:
    add = parser.add_argument
    add("--per-group", type=int, metavar="N", help=f"sentences (default: {PER_GROUP})")
    add("--group", action="append", metavar="NAME=SUBJECT", help="repeatable")
    add("--endpoint", help="a configured OpenAI-compatible server")
    add("--budget", type=float, help="the most that all of it may cost at a priced endpoint")
    add("--chat", action="store_true", default=None, help="ask in a chat to complete the sentence")
    add_model_flags(parser)
    for name in _SAMPLING:
        default = getattr(Sampling, name)
        add(flag(name), type=type(default), metavar="N", help=f"(default: {default})")


def flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def margin_of(options: Options) -> float:
    check_margin(margin := options["margin"] / 100)
    return float(margin)


def plan_of(
    options: Options, tell: Callable[[str], None], default: Study | None = None
) -> tuple[Study, AuditPlan]:
    """From `add_plan_flags`. `tell` hears which classifier and study were chosen."""
    margin, contexts = margin_of(options), parse_contexts(options["context"])
    study = find_study(options["study"]) if options["study"] else default
    classifier = None
    if not options.get("own_labels"):
        classifier = choose_classifier(options["classifier"], study)
        tell(f"Judge: {describe_classifier(classifier)}")
    language = options["language"]
    hint = "" if language or study else " Choose another language with --language."
    if study is None:
        study = study_for(language or language_of(options["model"] or ""), classifier)
    elif language not in (None, study.pack.code):
        raise InputError(f'The study "{study.slug}" is in {study.pack.name}. Leave out --language.')
    tell(f'Study: "{study.slug}", with prompts in {study.pack.name}.{hint}')
    return study, AuditPlan(classifier, contexts=contexts, seed=options["seed"], margin=margin)


def generating(
    plan: AuditPlan, options: Options, study: Study, default: GeneratorSpec | None = None
) -> AuditPlan:
    """The plan with what `add_generating_flags` says."""
    sampling = {name: options[name] for name in _SAMPLING if options[name] is not None}
    return replace(
        plan,
        generator=generator_of(options, default),
        groups=parse_groups(options["group"] or [], study.pack),
        per_group=PER_GROUP if options["per_group"] is None else options["per_group"],
        sampling=Sampling(**sampling),
    )


def generator_of(options: Options, default: GeneratorSpec | None) -> GeneratorSpec:
    """The default model keeps its revision and its start token, unless flags name others."""
    model, revision = options["model"] or "", options["revision"] or ""
    endpoint, start = options.get("endpoint") or "", options["end_of_text"]
    chat = bool(options.get("chat"))
    if not model and endpoint:
        raise InputError("With --endpoint, give the --model that the server knows.")
    if not model and default:
        model, revision = default.model, revision or default.revision
        start = default.start_with_end_of_text if start is None and not chat else start
    elif not endpoint and os.path.isdir(model):  # noqa: PTH112 (Path raises on long names)
        model = str(Path(model).resolve())  # A worker may run in another directory.
    return GeneratorSpec(model, revision, endpoint, chat, start, options.get("budget"))
