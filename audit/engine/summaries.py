"""The figures that a pipeline looks for, at the top of a result's JSON."""

from collections.abc import Mapping
from typing import Any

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
