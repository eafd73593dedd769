"""Every route of the project, found by walking the URL configuration."""

import re

from django.contrib import admin
from django.urls import URLResolver, get_resolver, reverse

from studies.web.scoped_admin import StudyAdmin

PARAMETER = re.compile(r"<(?:\w+:)?(\w+)>")


def routes(patterns=None, prefix="/"):
    """Patterns such as `/studies/<slug:study>/`, without the admin's."""
    for entry in get_resolver().url_patterns if patterns is None else patterns:
        if not isinstance(entry, URLResolver):
            yield prefix + str(entry.pattern)
        elif entry.app_name != "admin":
            yield from routes(entry.url_patterns, prefix + str(entry.pattern))


def is_researchers(route):
    return route.startswith(("/studies/<", "/api/studies/<"))


def fill(route, parameters):
    unknown = set(PARAMETER.findall(route)) - set(parameters)
    assert not unknown, f"{route} needs {unknown}: see tests/world.py."
    return PARAMETER.sub(lambda match: str(parameters[match[1]]), route)


def admin_pages():
    """For each of our models, its list, and the pages of its first row."""
    for model, model_admin in admin.site._registry.items():
        if isinstance(model_admin, StudyAdmin):
            name = f"admin:{model._meta.app_label}_{model._meta.model_name}"
            row = model.objects.order_by("pk").first()
            views = ("change", "history", "delete") if row else ()
            yield (
                reverse(f"{name}_changelist"),
                [reverse(f"{name}_{v}", args=[row.pk]) for v in views],
            )
