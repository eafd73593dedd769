"""A study's walls. Whoever has no fitting role in a study gets the same 404 as for no study."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404
from django.template.response import SimpleTemplateResponse
from django.utils import translation
from rest_framework.request import Request

from studies.api.endpoint import Endpoint
from studies.models import Study, User

View = Callable[..., HttpResponseBase]


class MemberRequest(HttpRequest):
    user: User


def researcher_view(view: View) -> View:
    """For a page under `studies/<slug:study>/`: the view gets the Study in place of the slug.

    Look up every other object through that study. Researchers' pages are in English whatever
    the browser asks for, which also keeps decimal commas out of figures and charts.
    """

    @login_required
    @wraps(view)
    def scoped(request: HttpRequest, study: str, **kwargs: Any) -> HttpResponseBase:
        found = get_object_or_404(Study.objects.open_to(request.user), slug=study)
        with translation.override("en"):
            response = view(request, found, **kwargs)
            return response.render() if isinstance(response, SimpleTemplateResponse) else response

    return scoped


class StudyAPIView(Endpoint):
    """For a route under `api/studies/<slug:study>/`: sets `self.study` before the method runs."""

    study: Study

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        studies = Study.objects.open_to(request.user)
        self.study = get_object_or_404(studies, slug=kwargs["study"])
