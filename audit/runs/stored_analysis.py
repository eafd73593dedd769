"""The engine on an audit's stored generations."""

from typing import Any

from audit.engine.analysis import analyse
from audit.engine.judgements import judge_shift
from audit.engine.records import Design
from audit.models import Audit
from modeling.classifiers.saved.storage import load_judge


def design_of(audit: Audit) -> Design:
    return Design.of(
        audit.suite,
        audit.pack,
        scale=audit.scale,
        facets=[lexicon.facet for lexicon in audit.lexica.order_by("pk")],
        is_judged=audit.classifier_id is not None,
        margin=audit.margin,
        seed=audit.seed,
    )


def compute_results(audit: Audit) -> dict[str, Any]:
    return {**compare_groups(audit), "judge_shift": measure_judge_shift(audit)}


def compare_groups(audit: Audit) -> dict[str, Any]:
    """All the results that follow from the stored generations, without any model."""
    return analyse(audit.records(), design_of(audit)).to_json()


def measure_judge_shift(audit: Audit) -> dict[str, Any] | None:
    if not audit.classifier:
        return None
    judge = load_judge(audit.classifier)
    return judge_shift(audit.records(), judge, design_of(audit), audit.suite.axis)
