"""The content security policy: pages load nothing from other hosts and run no inline code."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponse

# There is no form-action, because the survey's last form may lead on to a panel's site.
POLICY = (
    "default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none';"
    " frame-ancestors 'none'"
)

Handler = Callable[[HttpRequest], HttpResponse]


def middleware(get_response: Handler) -> Handler:
    def with_policy(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        response.headers.setdefault("Content-Security-Policy", POLICY)
        return response

    return with_policy
