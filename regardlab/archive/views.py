"""The archive's page in a study's settings, and the page that imports one."""

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.http import HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import translation
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from regardlab.archive import limits
from regardlab.archive.inbound.arrival import import_study
from regardlab.archive.outbound import exports
from studies.core.errors import InputError
from studies.members.memberships import is_owner
from studies.models import Study
from studies.web.access import MemberRequest, researcher_view
from studies.web.feedback import errors_as_messages


class ImportForm(forms.Form):
    file = forms.FileField(
        label="Archive",
        help_text=f"A zip of up to {limits.PACKED_BYTES // limits.MB:,} MB.",
        widget=forms.FileInput(attrs={"accept": ".zip"}),
    )


@researcher_view
@require_http_methods(["GET", "HEAD", "POST"])
def page(request: MemberRequest, study: Study) -> HttpResponse:
    if request.method == "POST":
        exports.start_export(study, request.user, identities="identities" in request.POST)
        return redirect(request.path)
    context = {
        "study": study,
        "exports": exports.exports_for(request.user, study),
        "is_owner": is_owner(request.user, study),
    }
    return render(request, "archive/page.html", context)


@researcher_view
@require_safe
def download(request: MemberRequest, study: Study, export: int) -> HttpResponseBase:
    found = get_object_or_404(exports.exports_for(request.user, study), pk=export)
    with errors_as_messages(request):
        return exports.download(found)
    return redirect("archive:page", study.slug)


@researcher_view
@require_POST
def delete(request: MemberRequest, study: Study, export: int) -> HttpResponse:
    found = get_object_or_404(exports.exports_for(request.user, study), pk=export)
    exports.discard(study.exports.filter(pk=found.pk))
    return redirect("archive:page", study.slug)


@login_required
@translation.override("en")
def import_page(request: MemberRequest) -> HttpResponse:
    if not request.user.is_staff:
        raise PermissionDenied
    form = ImportForm(request.POST, request.FILES) if request.method == "POST" else ImportForm()
    if form.is_valid():
        file = form.cleaned_data["file"]
        try:
            arrival, is_new = import_study(file, file.name, request.user)
        except InputError as error:
            form.add_error(None, str(error))
        else:
            if not is_new:
                messages.info(request, "This archive was imported before. Nothing was added.")
            return redirect("archive:page", arrival.study.slug)
    return render(request, "archive/import.html", {"form": form})
