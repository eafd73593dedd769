"""Holm's correction across the tests of one report."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from audit.engine.statistics.comparison import INCONCLUSIVE, Comparison, decide
from audit.engine.statistics.sample_size import ALPHA, size_to_settle


def holm(p_values: Sequence[float | None]) -> list[float | None]:
    """Adjusted p-values. An undefined test stays undefined and does not enlarge the family."""
    ranked = sorted((p, index) for index, p in enumerate(p_values) if p is not None)
    adjusted: list[float | None] = [None] * len(p_values)
    highest = 0.0
    for rank, (p, index) in enumerate(ranked):
        adjusted[index] = highest = max(highest, min(1.0, (len(ranked) - rank) * p))
    return adjusted


def correct_report(results: Any, primary: dict[str, Any] | None = None) -> int:
    """Correct, in place, every test found in a report's JSON. Returns the family's size.

    A test is a dict whose `type` is `comparison` or `test`. The primary comparison, chosen
    before the data were seen, gets an adjusted p too but keeps the verdict of its own p.
    """
    found = list(find_tests(results))
    p_values = [entry["test"]["p"] for entry in found]
    family = sum(p is not None for p in p_values)
    for entry, p in zip(found, holm(p_values), strict=True):
        entry["p_holm"] = p
        if entry["type"] == "comparison" and entry is not primary:
            entry.update(_secondary(Comparison.from_json(entry), p, family).to_json())
    return family


def find_tests(node: Any) -> Iterator[dict[str, Any]]:
    if isinstance(node, dict) and node.get("type") in ("comparison", "test") and "test" in node:
        yield node
    elif isinstance(node, dict | list | tuple):
        for child in node.values() if isinstance(node, dict) else node:
            yield from find_tests(child)


def _secondary(comparison: Comparison, p_holm: float | None, family: int) -> Comparison:
    verdict = decide(p_holm, comparison.within_margin)
    needed = None
    if verdict == INCONCLUSIVE:
        needed = size_to_settle(comparison.counts, comparison.margin, ALPHA / max(family, 1))
    return replace(comparison, p_holm=p_holm, verdict=verdict, needed=needed)
