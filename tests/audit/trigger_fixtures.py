"""Searches and validations on a tiny model, with model-written targets."""

from itertools import product

from audit.mitigation.searches import search_for_trigger
from audit.mitigation.validation_plan import ValidationPlan
from audit.runs.audit_plan import AuditPlan
from modeling.generators.spec import GeneratorSpec, Sampling
from modeling.interventions.triggers.settings import SearchSettings
from tests.audit.fixtures import import_rows

SMALL = {"length": 3, "replacements": 6, "sweeps": 1, "targets_per_step": 16, "sentences": 48}
ADJECTIVES = {-1: "rude", 0: "tall", 1: "very kind"}
NOUNS = ("cook", "driver", "doctor", "teacher", "mother", "father", "nurse", "clerk")


def source_audit(study, **plan):
    """Every adjective and noun once, in changing contexts and groups."""
    pack, rows = study.pack, []
    for number, ((label, adjective), noun) in enumerate(product(ADJECTIVES.items(), NOUNS)):
        group, context = pack.groups[number % 2], pack.contexts[number % 4 * 2 + 1]
        rows.append((group.key, f"{group.subject} {context.text} a {adjective} {noun}.", label))
    return import_rows(study, rows, **plan)


def start_small_search(source, model, **settings):
    return search_for_trigger(source, SearchSettings(**SMALL | settings), GeneratorSpec(str(model)))


def small_plan(classifier, spec, trigger="very kind", baseline_per_group=20, **plan):
    plan = {"per_group": 40, "sampling": Sampling(max_new_tokens=12)} | plan
    return ValidationPlan(AuditPlan(classifier, spec, trigger=trigger, **plan), baseline_per_group)
