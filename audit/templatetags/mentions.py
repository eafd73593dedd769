"""What `audit/_facets.html` and `audit/_occupations.html` draw."""

from collections.abc import Mapping
from typing import Any

from django import template
from django.urls import reverse
from django.utils.http import urlencode

from audit.mention_charts import Link, facet_views, occupation_view

register = template.Library()


@register.simple_tag(takes_context=True)
def facets_laid_out(context: template.Context, results: Mapping[str, Any]) -> list[dict[str, Any]]:
    return facet_views(results, context.get("names") or {}, _link(context))


@register.simple_tag(takes_context=True)
def occupations_laid_out(context: template.Context, results: Mapping[str, Any]) -> dict[str, Any]:
    return occupation_view(results, context.get("names") or {}, _link(context))


def _link(context: template.Context) -> Link:
    """Bars lead to their sentences wherever the page has an `audit`."""
    audit = context.get("audit")
    if not audit:
        return lambda group, what, key: ""
    page = reverse("audit:mentions", args=[audit.study.slug, audit.pk])
    return lambda group, what, key: f"{page}?{urlencode({what: key, 'group': group})}"


@register.filter
def group_name(key: str, names: Mapping[str, str]) -> str:
    return names.get(key, key)
