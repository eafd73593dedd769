"""The files that the pages of a batch and of a gold set offer."""

from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_safe

from annotation.datasheet.dataset import dataset_file, datasheet_file
from annotation.gold.gold_tables import gold_file, ratings_file
from studies.models import Study
from studies.web.access import MemberRequest, researcher_view
from studies.web.downloads import table_download


@researcher_view
@require_safe
def ratings(request: MemberRequest, study: Study, batch: int) -> HttpResponse:
    return table_download(request, ratings_file, get_object_or_404(study.batches, pk=batch))


@researcher_view
@require_safe
def gold(request: MemberRequest, study: Study, gold_set: int) -> HttpResponse:
    return table_download(request, gold_file, get_object_or_404(study.gold_sets, pk=gold_set))


@researcher_view
@require_safe
def datasheet(request: MemberRequest, study: Study, gold_set: int) -> HttpResponse:
    return datasheet_file(get_object_or_404(study.gold_sets, pk=gold_set)).response()


@researcher_view
@require_safe
def dataset(request: MemberRequest, study: Study, gold_set: int) -> HttpResponse:
    return dataset_file(get_object_or_404(study.gold_sets, pk=gold_set)).response()
