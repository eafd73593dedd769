"""Uploading ratings or items, with a report of what was read."""

from typing import Any

from django import forms
from django.http import HttpResponse
from django.shortcuts import render

from annotation.batches.batch import MAX_REQUIRED
from annotation.imports.uploads import ImportReport, import_items, import_ratings
from annotation.rating_files import ReadOptions
from annotation.rating_files.description import describe
from studies.core.errors import InputError
from studies.core.tables import CODINGS, limits, parse_mapping
from studies.models import Study
from studies.web.access import MemberRequest, researcher_view


class _FilesInput(forms.FileInput):
    allow_multiple_selected = True


class _FilesField(forms.FileField):
    widget = _FilesInput

    def clean(self, data: Any, initial: Any = None) -> list[Any]:
        clean_one = super().clean
        return [clean_one(file, initial) for file in data or [None]]


class UploadForm(forms.Form):
    uploads = _FilesField(
        label="Files",
        allow_empty_file=True,
        help_text=(
            f"CSV, TSV, xlsx, JSON Lines or a Label Studio export, up to "
            f"{limits.MAX_BYTES // limits.MB} MB in all. A rater's file gives them their name."
        ),
    )
    holds = forms.ChoiceField(
        label="The files hold",
        choices=[
            ("ratings", "Ratings: one file per rater, or one table"),
            ("items", "Items: id and text, with author and intended label if known"),
        ],
        initial="ratings",
        widget=forms.RadioSelect,
    )
    batch = forms.CharField(
        max_length=200,
        help_text="A new name makes a new batch.",
        widget=forms.TextInput({"list": "batch-names"}),
    )
    required = forms.IntegerField(
        label="Ratings per item",
        required=False,
        min_value=1,
        max_value=MAX_REQUIRED,
        help_text="Gold takes more than half of them. Left empty: as in the batch or the files.",
    )
    coding = forms.ChoiceField(
        required=False,
        choices=[("", "As the files show"), *((coding, coding) for coding in CODINGS)],
        help_text="The numbers for negative/neutral/positive.",
    )
    columns = forms.CharField(
        required=False,
        widget=forms.Textarea({"rows": 2}),
        help_text="Which column is which, one a line: label=Urteil, or by position, id=#1.",
    )
    raters = forms.CharField(
        required=False, help_text="The raters' columns of a wide table, with commas between them."
    )
    sheet = forms.CharField(required=False, help_text="For a workbook with several tables.")
    replace = forms.BooleanField(
        required=False, label="Replace what differs from an earlier import"
    )

    OPTIONS = ("coding", "columns", "raters", "sheet", "replace")

    def run(self, study: Study, dry_run: bool) -> ImportReport:
        data = self.cleaned_data
        limits.check_bytes("The upload", sum(file.size for file in data["uploads"]))
        return (import_items if data["holds"] == "items" else import_ratings)(
            study,
            data["batch"],
            [(file.name, file.read()) for file in data["uploads"]],
            required=data["required"],
            options=ReadOptions(
                coding=data["coding"] or None,
                mapping=parse_mapping(data["columns"].splitlines()),
                sheet=data["sheet"] or None,
                rater_columns=[name for name in data["raters"].split(",") if name.strip()],
            ),
            replace=data["replace"],
            dry_run=dry_run,
        )


@researcher_view
def upload(request: MemberRequest, study: Study) -> HttpResponse:
    context: dict[str, Any] = {"study": study}
    if request.method == "POST":
        form, dry_run = UploadForm(request.POST, request.FILES), "check" in request.POST
        try:
            if form.is_valid():
                report = form.run(study, dry_run)
                context |= {
                    "report": report,
                    "dry_run": dry_run,
                    "files": [describe(file) for file in report.files],
                    "counts": [(key.replace("_", " "), n) for key, n in report.counts.items()],
                }
        except InputError as error:
            form.add_error(None, f"{error} Nothing was imported.")
    else:
        form = UploadForm(initial={"batch": request.GET.get("batch", "")})
    context |= {"form": form, "batch_names": study.batches.values_list("name", flat=True)}
    return render(request, "annotation/upload.html", context, status=400 if form.errors else 200)
