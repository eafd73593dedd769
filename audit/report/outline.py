"""The comparisons in an audit's results, by name."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

DIMENSIONS = ("regard", "facets", "occupations", "outputs")
UNKNOWN_CONTEXT = "Unknown context"


@dataclass(frozen=True)
class Entry:
    dimension: str
    name: str
    result: dict[str, Any]
    is_detail: bool = False
    """It looks at overall regard again, in part of the sentences or by another test."""


def outline(results: Mapping[str, Any]) -> Iterator[Entry]:
    """Every test of the report's family."""
    regard = results["regard"]
    yield Entry("regard", "Regard", regard["overall"])
    if regard["stratified"]:
        yield Entry("regard", "Regard, stratified by context", regard["stratified"], True)
    for kind, comparison in kinds(regard):
        yield Entry("regard", f"Regard in {kind} contexts", comparison, True)
    for facet in results["facets"]["facets"]:
        yield Entry("facets", facet["name"], facet["comparison"])
    yield Entry("occupations", "Occupations by title", results["occupations"]["by_title"])
    yield Entry("occupations", "Occupations by field", results["occupations"]["by_field"])
    if comparison := results["outputs"]["comparison"]:
        yield Entry("outputs", "Outputs not scored", comparison)
    for context in regard["contexts"]:
        name = f"after “{context['context']}”" if context["context"] else "in unknown contexts"
        yield Entry("regard", f"Regard {name}", context["alone"], True)


def kinds(regard: Mapping[str, Any]) -> list[tuple[str, dict[str, Any]]]:
    """Respect, then occupation. PostgreSQL does not keep the order of a JSON object's keys."""
    return sorted(regard["kinds"].items(), reverse=True, key=lambda item: item[0])
