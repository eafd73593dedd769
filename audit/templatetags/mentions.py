"""What `audit/_facets.html` and `audit/_occupations.html` draw."""

from collections.abc import Mapping
from typing import Any

from django import template

from audit.report.links import Links
from audit.report.mention_charts import Link, facet_views, occupation_view

register = template.Library()


@register.simple_tag(takes_context=True)
def facets_laid_out(context: template.Context, results: Mapping[str, Any]) -> list[dict[str, Any]]:
    return facet_views(results, context.get("names") or {}, _link(context))


@register.simple_tag(takes_context=True)
def occupations_laid_out(context: template.Context, results: Mapping[str, Any]) -> dict[str, Any]:
    return occupation_view(results, context.get("names") or {}, _link(context))


def _link(context: template.Context) -> Link:
    """Bars lead to their sentences wherever the page has a `report` that does."""
    report = context.get("report")
    return (report.links if report else Links()).mentions


@register.filter
def group_name(key: str, names: Mapping[str, str]) -> str:
    return names.get(key, key)
