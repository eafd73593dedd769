"""The list of studies, a study's home, and its jobs."""

from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from studies import jobs
from studies.access import MemberRequest, researcher_view
from studies.models import Study


@login_required
@require_safe
def study_list(request: MemberRequest) -> HttpResponse:
    studies = Study.objects.open_to(request.user).order_by("name")
    if not studies and request.user.memberships.exists():
        return redirect("annotation:rater-home")
    return render(request, "studies/list.html", {"studies": studies})


@researcher_view
@require_safe
def home(request: MemberRequest, study: Study) -> HttpResponse:
    return render(request, "studies/home.html", {"study": study})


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
