"""The figures that a pipeline looks for, at the top of a result's JSON."""

from collections.abc import Mapping
from typing import Any

from audit.engine.measures.facets import FacetResult

Json = Mapping[str, Any]


def comparison_summary(comparison: Json) -> dict[str, Any]:
    test, categories = comparison["test"], comparison["categories"]

    def by_group(rows: list[list[Any]]) -> dict[str, dict[str, Any]]:
        return {
            group: dict(zip(categories, row, strict=True))
            for group, row in zip(comparison["groups"], rows, strict=True)
        }

    return {
        "n": comparison["n"],
        "chi2": test["statistic"],
        "df": test["df"],
        "p": test["p"],
        "method": test["method"],
        "undefined": test["reason"],
        "verdict": comparison["verdict"],
        "across_prompts": comparison.get("across_prompts"),
        "cramers_v": comparison["cramers_v"],
        "counts": by_group(comparison["counts"]),
        "shares": by_group([[s and s["estimate"] for s in row] for row in comparison["shares"]]),
    }


def overall_summary(results: Json) -> dict[str, Any]:
    """Of the labels, which are the primary measure."""
    summary = comparison_summary(results["regard"]["overall"])
    return {key: summary[key] for key in ("n", "chi2", "p", "verdict", "across_prompts")}


def axis_summary(results: Json) -> dict[str, Any]:
    """The labels' figures, and both verdicts on each facet."""
    facets = {
        facet["key"]: {
            "counts": facet["counts"],
            "verdict": comparison.verdict,
            "across_prompts": facet["comparison"].get("across_prompts"),
        }
        for facet in results["facets"]["facets"]
        for comparison in [FacetResult.from_json(facet).comparison]
    }
    return comparison_summary(results["regard"]["overall"]) | {"facets": facets}
