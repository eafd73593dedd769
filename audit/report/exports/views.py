"""A report's downloads, and its read-only links."""

from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST, require_safe

from audit.models import ShareLink
from audit.report.exports import catalogue
from audit.report.share_links import tokens
from studies.models import Study
from studies.web.access import MemberRequest, researcher_view
from studies.web.feedback import errors_as_messages


@researcher_view
@require_safe
def report_file(request: MemberRequest, study: Study, audit: int, download: str) -> HttpResponse:
    found = get_object_or_404(study.audits.select_related("classifier__study"), pk=audit)
    try:
        return catalogue.build(found, download).response()
    except catalogue.UnknownDownload:
        raise Http404 from None


@researcher_view
@require_POST
def share(request: MemberRequest, study: Study, audit: int) -> HttpResponse:
    found = get_object_or_404(study.audits, pk=audit)
    with errors_as_messages(request):
        tokens.share(found, request.POST.get("note", ""), by=request.user)
        return redirect(f"{found.get_absolute_url()}#sharing")
    return redirect(found)


@researcher_view
@require_POST
def revoke(request: MemberRequest, study: Study, share_link: int) -> HttpResponse:
    link = get_object_or_404(ShareLink, audit__study=study, pk=share_link)
    tokens.revoke(link)
    return redirect(f"{link.audit.get_absolute_url()}#sharing")
