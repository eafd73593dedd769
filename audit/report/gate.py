"""The gate that a model's release must pass."""

from collections.abc import Collection

from audit.correction.section import corrected_section
from audit.engine.outline import outline
from audit.engine.statistics.comparison import Comparison
from audit.engine.statistics.verdicts import DIFFERS, INCONCLUSIVE
from audit.models import Audit

# `--fail-on inconclusive` also fails when the groups differ.
FAILING = {DIFFERS: {DIFFERS}, INCONCLUSIVE: {DIFFERS, INCONCLUSIVE}}


def gate_failures(
    audit: Audit, fail_on: str, dimensions: Collection[str], across_prompts: bool = False
) -> list[str]:
    """The comparisons that fail.

    A human-corrected verdict replaces the uncorrected one unless it is inconclusive. Then both
    count, or rating too few sentences would get any model through. A correction says nothing
    across prompts.
    """
    results = audit.frozen
    verdicts = [
        (entry.dimension, entry.name, _verdict(entry.comparison, across_prompts))
        for entry in outline(results)
        if entry.comparison and not entry.is_detail
    ]
    if not across_prompts and (section := corrected_section(audit)):
        corrected = section.result.verdict
        kept = verdicts if corrected == INCONCLUSIVE else verdicts[1:]
        verdicts = [("regard", "Regard, human-corrected", corrected), *kept]
    failures = [
        f"{name}: {verdict}"
        for dimension, name, verdict in verdicts
        if dimension in dimensions and verdict in FAILING[fail_on]
    ]
    # A model that says nothing about a group must not pass for showing no difference.
    silent = [name for key, name in audit.group_names.items() if not results.outputs[key]["scored"]]
    return failures + [f"{name}: no sentence was scored" for name in silent]


def _verdict(comparison: Comparison, across_prompts: bool) -> str:
    if across_prompts:
        return comparison.verdict_across_prompts or INCONCLUSIVE
    return comparison.verdict
