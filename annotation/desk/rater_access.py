"""A rater's walls. Their pages name neither the study nor a batch: either could be a hint."""

from collections.abc import Callable
from functools import wraps
from typing import Any
from uuid import UUID

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils import translation
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from annotation.models import Rater
from studies.models import Study

View = Callable[..., HttpResponse]
page_methods = require_http_methods(["GET", "HEAD", "POST"])


def in_language_of(study: Study) -> translation.override:
    """The study's language, so that the buttons match the guidelines and the sentences."""
    code = study.pack.code
    return translation.override(code if code in dict(settings.LANGUAGES) else "en")


def rater_view(view: View) -> View:
    """For a page under `rate/<uuid:rater_token>/`: the view gets the Rater, not the token."""

    @never_cache
    @page_methods
    @wraps(view)
    def scoped(request: HttpRequest, rater_token: UUID, **kwargs: Any) -> HttpResponse:
        if not request.user.is_authenticated:
            return render(request, "annotation/rater/signed_out.html", status=403)
        rater = get_object_or_404(Rater.objects.of(request.user), token=rater_token)
        with in_language_of(rater.study):
            return view(request, rater, **kwargs)

    return scoped
