"""Every error of the API has one shape: a `detail` to read, and `fields` where they are known."""

from collections.abc import Iterator
from typing import Any

from django.core.exceptions import RequestDataTooBig, SuspiciousOperation
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.views.defaults import page_not_found
from rest_framework import exceptions, serializers
from rest_framework.response import Response
from rest_framework.views import exception_handler

from studies.api.policies import TooLarge
from studies.core.errors import InputError

NOT_FOUND = "There is no such route, or no such object in a study of yours."
FIELDS_NAMED = 5


class ErrorSerializer(serializers.Serializer[Any]):
    detail = serializers.CharField(help_text="What is wrong, where, and what to do.")
    fields = serializers.DictField(  # type: ignore[assignment]
        child=serializers.CharField(),
        required=False,
        help_text="The message for each refused field, by a path such as generator.model.",
    )


def handle(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, exceptions.ValidationError):
        fields = dict(_messages(error.detail))
        lines = [f"{path}: {text}" if path else text for path, text in fields.items()]
        return Response({"detail": " ".join(lines[:FIELDS_NAMED]), "fields": fields}, 400)
    if isinstance(error, Http404):
        error = exceptions.NotFound(NOT_FOUND)
    elif isinstance(error, RequestDataTooBig):
        error = TooLarge()
    elif isinstance(error, InputError | SuspiciousOperation):
        error = exceptions.ParseError(str(error))
    return exception_handler(error, context)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": NOT_FOUND}, status=404)
    return page_not_found(request, exception)


def _messages(detail: Any, *path: str) -> Iterator[tuple[str, str]]:
    if isinstance(detail, list) and detail and all(isinstance(line, str) for line in detail):
        yield ".".join(path), " ".join(detail)
        return
    for key, inner in detail.items() if isinstance(detail, dict) else enumerate(detail):
        yield from _messages(inner, *path, *([] if key == "non_field_errors" else [str(key)]))
