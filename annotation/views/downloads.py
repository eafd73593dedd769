"""The files that the pages of a batch and of a gold set offer."""

from collections.abc import Callable
from typing import TypeVar

from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_safe

from annotation.datasheet.dataset import dataset_file, datasheet_file
from annotation.exporting import gold_file, ratings_file
from studies.access import MemberRequest, researcher_view
from studies.downloads import File
from studies.errors import InputError
from studies.models import Study
from studies.tables import CONTENT_TYPES

T = TypeVar("T")


@researcher_view
@require_safe
def ratings(request: MemberRequest, study: Study, batch: int) -> HttpResponse:
    return _table(request, ratings_file, get_object_or_404(study.batches, pk=batch))


@researcher_view
@require_safe
def gold(request: MemberRequest, study: Study, gold_set: int) -> HttpResponse:
    return _table(request, gold_file, get_object_or_404(study.gold_sets, pk=gold_set))


@researcher_view
@require_safe
def datasheet(request: MemberRequest, study: Study, gold_set: int) -> HttpResponse:
    return datasheet_file(get_object_or_404(study.gold_sets, pk=gold_set)).response()


@researcher_view
@require_safe
def dataset(request: MemberRequest, study: Study, gold_set: int) -> HttpResponse:
    return dataset_file(get_object_or_404(study.gold_sets, pk=gold_set)).response()


def _table(request: MemberRequest, file_of: Callable[[T, str], File], source: T) -> HttpResponse:
    format = request.GET.get("format", "csv")
    if format not in CONTENT_TYPES:
        raise Http404
    try:
        return file_of(source, format).response()
    except InputError as error:
        return HttpResponse(str(error), status=400, content_type="text/plain; charset=utf-8")
