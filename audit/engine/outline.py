"""The comparisons in an audit's results, by name."""

from collections.abc import Iterator
from dataclasses import dataclass

from audit.engine.results import AuditResults
from audit.engine.statistics.comparison import Comparison
from audit.engine.statistics.independence import Independence

DIMENSIONS = ("regard", "facets", "occupations", "outputs")
UNKNOWN_CONTEXT = "Unknown context"


@dataclass(frozen=True)
class Entry:
    dimension: str
    name: str
    test: Independence
    p_holm: float | None
    comparison: Comparison | None
    """None for the stratified test, which has no verdict."""
    is_detail: bool = False
    """It looks at overall regard again, in part of the sentences or by another test."""


def outline(results: AuditResults) -> Iterator[Entry]:
    """Every test of the report's family."""
    regard, breakdown = results.regard, results.regard.breakdown
    yield _entry("regard", "Regard", regard.overall)
    if breakdown:
        name = "Regard, stratified by context"
        yield Entry("regard", name, breakdown.stratified, breakdown.p_holm, None, is_detail=True)
    for kind, comparison in regard.kinds.items():
        yield _entry("regard", f"Regard in {kind} contexts", comparison, is_detail=True)
    for facet in results.facets:
        yield _entry("facets", facet.name, facet.comparison)
    yield _entry("occupations", "Occupations by title", results.occupations.by_title)
    yield _entry("occupations", "Occupations by field", results.occupations.by_field)
    if results.not_scored:
        yield _entry("outputs", "Outputs not scored", results.not_scored)
    for context in breakdown.contexts if breakdown else ():
        name = f"after “{context.context}”" if context.context else "in unknown contexts"
        yield _entry("regard", f"Regard {name}", context.alone, is_detail=True)


def _entry(dimension: str, name: str, comparison: Comparison, is_detail: bool = False) -> Entry:
    return Entry(dimension, name, comparison.test, comparison.p_holm, comparison, is_detail)
