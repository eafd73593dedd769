"""The OpenAPI schema, and the page that shows it with nothing from another host."""

from functools import cache

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import translation
from django.views.decorators.http import require_safe
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.renderers import OpenApiJsonRenderer


@cache
@translation.override("en")
def schema_json() -> bytes:
    """Made once: anyone may ask for it, and it takes far longer than other answers."""
    return OpenApiJsonRenderer().render(SchemaGenerator().get_schema(public=True), None, {})


@require_safe
def schema(request: HttpRequest) -> HttpResponse:
    return HttpResponse(schema_json(), "application/json")


@require_safe
def reference(request: HttpRequest) -> HttpResponse:
    return render(request, "api/reference.html")
