"""How a request is authenticated, throttled, read and paged. The settings name these classes."""

import json
import math
import re
import time
from collections.abc import Iterable
from typing import IO, Any

from django.conf import settings
from knox.auth import TokenAuthentication as KnoxAuthentication
from limits import parse
from limits.storage import MemoryStorage
from limits.strategies import FixedWindowRateLimiter
from rest_framework import exceptions, negotiation, pagination, parsers, throttling
from rest_framework.renderers import BaseRenderer
from rest_framework.request import Request

from studies.tables.limits import MB

MAX_JSON_BYTES = 2 * MB
MAX_JSON_DEPTH = 20
_UNSTORABLE = re.compile(r"[\x00\ud800-\udfff]")

limiter = FixedWindowRateLimiter(MemoryStorage())


class TooLarge(exceptions.APIException):
    status_code = 413
    default_detail = "The request is too large. Send a table as a file."


class TokenAuthentication(KnoxAuthentication):
    def authenticate_credentials(self, token: bytes) -> Any:
        if not token.isalnum():  # Knox would fail on bytes that are no UTF-8.
            raise exceptions.AuthenticationFailed("Invalid token.")
        return super().authenticate_credentials(token)


class AccountThrottle(throttling.BaseThrottle):
    """Counts by account, so that a room of raters behind one address shares no allowance."""

    def allow_request(self, request: Request, view: Any) -> bool:
        scope = getattr(view, "throttle_scope", "research")
        self.count = parse(settings.API_RATES[scope]), scope, str(request.user.pk)
        return limiter.hit(*self.count)

    def wait(self) -> float:
        return max(1, limiter.get_window_stats(*self.count).reset_time - time.time())


class JSONParser(parsers.JSONParser):
    """Refuses what JSON can say but a database cannot store."""

    def parse(self, stream: IO[Any], media_type: Any = None, parser_context: Any = None) -> Any:
        content = stream.read(MAX_JSON_BYTES + 1)
        if len(content) > MAX_JSON_BYTES:
            raise TooLarge(f"JSON is limited to {MAX_JSON_BYTES // MB} MB. Send a table as a file.")
        try:
            data = json.loads(content)
        except (ValueError, RecursionError) as error:
            raise exceptions.ParseError(f"The JSON cannot be read: {error}.") from None
        _check(data)
        return data


def _check(value: Any, *path: str) -> None:
    problem = ""
    if len(path) > MAX_JSON_DEPTH:
        problem = f"The JSON is nested more than {MAX_JSON_DEPTH} deep."
    elif isinstance(value, str) and _UNSTORABLE.search(value):
        problem = "A text holds a NUL character or half of a surrogate pair."
    elif isinstance(value, float) and not math.isfinite(value):
        problem = "The number is not finite."
    if problem:
        raise exceptions.ValidationError({".".join(path): [problem]})
    if isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            _check(key, *path)
            _check(inner, *path, str(key)[:60])


class Negotiation(negotiation.DefaultContentNegotiation):
    """Answers are JSON, or the file that the route names, whatever `Accept` says."""

    def select_renderer(
        self, request: Request, renderers: Iterable[BaseRenderer], format_suffix: Any = None
    ) -> tuple[BaseRenderer, str]:
        renderer = next(iter(renderers))
        return renderer, renderer.media_type


class Pages(pagination.PageNumberPagination):
    page_size = 100
    page_size_query_param = "page_size"
    max_page_size = 1000
