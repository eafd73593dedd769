from collections.abc import Mapping

from django import template

register = template.Library()


@register.filter
def group_name(key: str, names: Mapping[str, str]) -> str:
    return names[key]
