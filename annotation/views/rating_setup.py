"""The researcher's pages for what is being rated: batches, their rules, check items and flags."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count, F, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize
from django.views.decorators.http import require_POST, require_safe

from annotation.batch_progress import batch_progress
from annotation.batches import MAX_REQUIRED, MIN_FULL_SHARE, change_rules
from annotation.check_items import add_checks
from annotation.exclusion import MAX_REASON_LENGTH, exclude_item, include_item
from annotation.introduction import Texts
from annotation.models import Batch, Item, Rating
from annotation.sending import send_to_rating
from studies.access import MemberRequest, researcher_view
from studies.errors import InputError
from studies.models import Study


class RulesForm(forms.Form):
    is_open = forms.BooleanField(label="Open: raters are given its items", required=False)
    required = forms.IntegerField(label="Ratings per item", min_value=1, max_value=MAX_REQUIRED)
    savings = forms.BooleanField(
        label="Savings mode: stop an item once its majority is certain", required=False
    )
    full_percent = forms.IntegerField(
        label="In savings mode, the percentage of items that still get all ratings",
        help_text="They are drawn at random, and agreement is computed on them alone.",
        min_value=round(100 * MIN_FULL_SHARE),
        max_value=99,
    )
    check_every = forms.IntegerField(
        label="One check item in every", help_text="On average.", min_value=2, max_value=1000
    )

    def __init__(self, batch: Batch, data: Any = None) -> None:
        initial = {name: getattr(batch, name, None) for name in self.base_fields}
        initial["full_percent"] = round(100 * batch.full_share) if batch.savings else 20
        super().__init__(data, initial=initial)

    def rules(self) -> dict[str, Any]:
        rules = dict(self.cleaned_data)
        savings, percent = rules.pop("savings"), rules.pop("full_percent")
        return rules | {"full_share": percent / 100 if savings else 1.0}


class ChecksForm(forms.Form):
    checks = forms.CharField(
        label="Add check items",
        help_text='One a line: "negative:", "neutral:" or "positive:", then the sentence.',
        widget=forms.Textarea(attrs={"rows": 8}),
        max_length=100_000,
    )


class ExclusionForm(forms.Form):
    key = forms.CharField(label="The item’s id", max_length=200)
    reason = forms.CharField(max_length=MAX_REASON_LENGTH)


@contextmanager
def errors_as_messages(request: HttpRequest) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        messages.error(request, str(error))


@researcher_view
@require_safe
def overview(request: MemberRequest, study: Study) -> HttpResponse:
    unsent = Count("sentences", filter=Q(sentences__excluded="", sentences__sent_at=None))
    context = {
        "study": study,
        "batches": batch_progress(study),
        "surveys": study.surveys.annotate(unsent=unsent).order_by("pk"),
        "flags": Rating.objects.filter(rater__study=study, flagged=True).count(),
    }
    return render(request, "annotation/rating/overview.html", context)


@researcher_view
@require_POST
def send(request: MemberRequest, study: Study, survey: int) -> HttpResponse:
    found = get_object_or_404(study.surveys, pk=survey)
    with errors_as_messages(request):
        batch, count = send_to_rating(found)
        closed = "" if batch.is_open else " The batch is closed: open it to have them rated."
        messages.success(
            request, f'Sent {count:,} sentence{pluralize(count)} to "{batch}".{closed}'
        )
    return redirect("annotation:rating", study.slug)


@researcher_view
def rules(request: MemberRequest, study: Study, batch: int) -> HttpResponse:
    found = get_object_or_404(study.batches, pk=batch)
    checks = (
        found.items.exclude(check_label=None)
        .annotate(
            shown=Count("ratings"),
            right=Count("ratings", filter=Q(ratings__label=F("check_label"))),
        )
        .order_by("pk")
    )
    is_about_checks = "checks" in request.POST
    form = RulesForm(found, None if is_about_checks else request.POST or None)
    suggested = "" if checks else Texts.of(study.pack).checks
    checks_form = ChecksForm(
        request.POST if is_about_checks else None, initial={"checks": suggested}
    )
    if form.is_valid():
        change_rules(found, **form.rules())
        messages.success(request, "The rules are saved.")
        return redirect(request.path)
    if checks_form.is_valid():
        try:
            count = add_checks(found, checks_form.cleaned_data["checks"])
            messages.success(request, f"Added {count} check item{pluralize(count)}.")
            return redirect(request.path)
        except InputError as error:
            checks_form.add_error("checks", str(error))
    context = {"batch": found, "form": form, "checks": checks, "checks_form": checks_form}
    return render(request, "annotation/rating/rules.html", {"study": study, **context})


@researcher_view
def excluded_items(request: MemberRequest, study: Study, batch: int) -> HttpResponse:
    found = get_object_or_404(study.batches, pk=batch)
    form = ExclusionForm(request.POST or None)
    if form.is_valid():
        if item := found.items.filter(key=form.cleaned_data["key"]).first():
            exclude_item(item, form.cleaned_data["reason"])
            return redirect(request.path)
        form.add_error("key", "This batch has no item with that id.")
    items = found.items.filter(check_label=None).exclude(excluded="").order_by("pk")
    page = Paginator(items, 50).get_page(request.GET.get("page"))
    context = {"study": study, "batch": found, "form": form, "page": page}
    return render(request, "annotation/rating/excluded.html", context)


@researcher_view
@require_safe
def flags(request: MemberRequest, study: Study) -> HttpResponse:
    flagged = Rating.objects.filter(rater__study=study, flagged=True)
    rows = flagged.select_related("item__batch", "rater").order_by("item", "pk")
    page = Paginator(rows, 50).get_page(request.GET.get("page"))
    return render(request, "annotation/rating/flags.html", {"study": study, "page": page})


@researcher_view
@require_POST
def leave_out(request: MemberRequest, study: Study, item: int) -> HttpResponse:
    found = get_object_or_404(Item, batch__study=study, pk=item)
    with errors_as_messages(request):
        if "include" in request.POST:
            include_item(found)
        else:
            exclude_item(found, request.POST.get("reason", ""))
    if (page := request.POST.get("page")) in ("rules", "excluded-items"):
        return redirect(f"annotation:{page}", study.slug, found.batch_id)
    return redirect("annotation:flags", study.slug)
