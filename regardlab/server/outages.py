"""Answers 503 while the database is away or the disk is full, so that clients send again."""

import logging

from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.utils.deprecation import MiddlewareMixin

from studies.core.errors import is_disk_full

logger = logging.getLogger(__name__)

DETAIL = "The server cannot reach its database, or its disk is full. Try again in a moment."
RETRY_SECONDS = 5


class Outages(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not (is_disk_full(error) or isinstance(error, OperationalError | InterfaceError)):
            return None
        logger.error("A request was put off: %s", str(error).partition("\n")[0])
        response = (
            JsonResponse({"detail": DETAIL}, status=503)
            if request.path.startswith("/api/")
            # Without the request, since its session and user are in the database.
            else HttpResponse(render_to_string("503.html"), status=503)
        )
        response["Retry-After"] = RETRY_SECONDS
        return response
