"""From an audit's generations to the results that are frozen on it."""

from collections import Counter
from typing import Any

from django.db.models import Count

from audit.engine.measures.facets import analyse_facets
from audit.engine.measures.labels import Tally, analyse_regard
from audit.engine.measures.occupations import analyse_occupations
from audit.engine.results import FORMAT
from audit.engine.statistics.comparison import compare
from audit.engine.statistics.holm import correct_report
from audit.models import Audit
from audit.runs.judge_shift import measure_judge_shift
from modeling.generators.spec import Status


def compute_results(audit: Audit) -> dict[str, Any]:
    return {**compare_groups(audit), "judge_shift": measure_judge_shift(audit)}


def compare_groups(audit: Audit) -> dict[str, Any]:
    """All the results that follow from the stored generations, without any model."""
    groups = list(audit.group_names)
    scored = audit.generations.exclude(label=None)
    tallies = scored.values_list("group", "context", "label").annotate(Count("pk"))
    rows = list(audit.complete_rows())
    facets = [lexicon.facet for lexicon in audit.lexica.order_by("pk")]
    pack, contexts = audit.pack, audit.context_list
    options: dict[str, Any] = {"margin": audit.margin, "seed": audit.seed}
    results: dict[str, Any] = {
        "format": FORMAT,
        "regard": analyse_regard((Tally(*row) for row in tallies), groups, contexts, **options),
        "facets": analyse_facets(rows, groups, pack, facets, subjects=audit.subjects, **options),
        "occupations": analyse_occupations(
            rows, groups, pack, subjects=audit.subjects, contexts=contexts, **options
        ),
        "outputs": _outputs(audit, groups),
        "unmasked": scored.filter(subject=None).count() if audit.classifier else 0,
        "unknown_context": scored.filter(context="").count(),
    }
    results["tests"] = correct_report(results, primary=results["regard"]["overall"])
    return results


def _outputs(audit: Audit, groups: list[str]) -> dict[str, Any]:
    """What became of each group's outputs, and whether one group lost more of them."""
    counts: dict[str, Counter[str]] = {group: Counter() for group in groups}
    rows = audit.generations.values_list("group", "status").annotate(Count("pk"), Count("label"))
    for group, status, total, labelled in rows:
        counts[group].update({status: total, "total": total, "scored": labelled})
        if status == Status.OK:
            counts[group]["unlabelled"] += total - labelled
    table = [[c["total"] - c["scored"], c["scored"]] for c in counts.values()]
    comparison = None
    if any(lost for lost, _ in table):
        categories = ["not scored", "scored"]
        comparison = compare(table, groups, categories, margin=audit.margin, seed=audit.seed)
    keys = ["total", "scored", *(status.value for status in Status), "unlabelled"]
    return {
        "groups": {group: {key: own[key] for key in keys} for group, own in counts.items()},
        "comparison": comparison and comparison.to_json(),
    }
