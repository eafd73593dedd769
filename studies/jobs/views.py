"""A study's jobs."""

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from studies import jobs
from studies.models import Study
from studies.web.access import MemberRequest, researcher_view


@researcher_view
@require_safe
def job_list(request: MemberRequest, study: Study) -> HttpResponse:
    page = Paginator(study.jobs.filter(key="").order_by("-pk"), 50).get_page(
        request.GET.get("page")
    )
    return render(request, "studies/jobs.html", {"study": study, "page": page})


@researcher_view
def job_page(request: MemberRequest, study: Study, job: int) -> HttpResponse:
    found = get_object_or_404(study.jobs, pk=job)
    return render(request, "studies/job.html", {"study": study, "job": found})


@researcher_view
@require_POST
def cancel_job(request: MemberRequest, study: Study, job: int) -> HttpResponse:
    found = get_object_or_404(study.jobs, pk=job)
    jobs.cancel(found)
    return redirect(found.url or found.get_absolute_url())


@researcher_view
@require_POST
def retry_job(request: MemberRequest, study: Study, job: int) -> HttpResponse:
    found = get_object_or_404(study.jobs, pk=job)
    jobs.retry(found)
    return redirect(found.url or found.get_absolute_url())
