"""Limits on a request's size, on sign-in attempts and on the survey's rate.

The counts live in the server's memory under a keyed hash, so no address is ever stored. The
survey's limits let a lecture hall of a thousand people through from behind one address.
"""

import unicodedata
from collections.abc import Callable
from typing import Any

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.utils.crypto import salted_hmac
from limits import RateLimitItem, parse
from limits.storage import MemoryStorage
from limits.strategies import FixedWindowRateLimiter

MB = 1_000_000
MAX_REQUEST_BYTES = 1 * MB
MAX_UPLOAD_BYTES = 1000 * MB
UPLOAD_PATHS = ("/studies/", "/api/studies/", "/import-study/", "/api/import-study/")

SIGN_INS_PER_NAME = parse("10 per 15 minutes")
SIGN_INS = parse("300 per 15 minutes")
SURVEY_STARTS = parse("1500 per 10 minutes")
SURVEY_ANSWERS = parse("12000 per minute")
SIGN_IN_VIEWS = ("login", "admin:login")

Count = tuple[RateLimitItem, str]


class RequestLimits:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response
        self.limiter = FixedWindowRateLimiter(MemoryStorage())

    def __call__(self, request: HttpRequest) -> HttpResponse:
        length = request.META.get("CONTENT_LENGTH") or "0"
        if length.isdecimal() and int(length) > MAX_REQUEST_BYTES:
            limit = MAX_UPLOAD_BYTES if _may_upload(request) else MAX_REQUEST_BYTES
            if int(length) > limit:
                detail = f"The request is larger than the limit of {limit // MB:,} MB."
                return _refusal(request, 413, detail)
        response = self.get_response(request)
        if _is_sign_in(request) and request.user.is_authenticated and response.status_code == 302:
            self.limiter.clear(*_attempts_for_name(request))
        return response

    def process_view(self, request: HttpRequest, *view: Any) -> HttpResponse | None:
        for limit, key in _counts(request):
            if not self.limiter.hit(limit, key):
                seconds = limit.get_expiry()
                response = _refusal(request, 429, f"Too many attempts. Wait {seconds // 60} min.")
                response["Retry-After"] = seconds
                return response
        return None


def _counts(request: HttpRequest) -> list[Count]:
    match = request.resolver_match
    if _is_sign_in(request):
        return [(SIGN_INS, _key(request)), _attempts_for_name(request)]
    if request.method == "POST" and match and match.app_name == "surveys":
        return [(SURVEY_STARTS if match.url_name == "start" else SURVEY_ANSWERS, _key(request))]
    return []


def _is_sign_in(request: HttpRequest) -> bool:
    match = request.resolver_match
    return request.method == "POST" and match is not None and match.view_name in SIGN_IN_VIEWS


def _attempts_for_name(request: HttpRequest) -> Count:
    name = unicodedata.normalize("NFKC", request.POST.get("username", "").strip())
    return SIGN_INS_PER_NAME, _key(request, name)


def _key(request: HttpRequest, name: str = "") -> str:
    return salted_hmac("limits", f"{request.META.get('REMOTE_ADDR')} {name}").hexdigest()


def _may_upload(request: HttpRequest) -> bool:
    """The API checks a token before it reads the body, so a claim to one is enough here."""
    has_token = request.path.startswith("/api/") and "Authorization" in request.headers
    return request.path.startswith(UPLOAD_PATHS) and (has_token or request.user.is_staff)


def _refusal(request: HttpRequest, status: int, detail: str) -> HttpResponse:
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": detail}, status=status)
    return render(request, f"{status}.html", {"detail": detail}, status=status)
