"""A batch's rules and check items."""

from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import Count, F, Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize

from annotation.batches.batch import (
    MAX_CHECK_EVERY,
    MAX_REQUIRED,
    MIN_CHECK_EVERY,
    MIN_FULL_SHARE,
    change_rules,
)
from annotation.batches.check_items import add_checks
from annotation.models import Batch
from annotation.raters.introduction import Texts
from studies.core.errors import InputError
from studies.models import Study
from studies.web.access import MemberRequest, researcher_view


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
        label="One check item in every",
        help_text="On average.",
        min_value=MIN_CHECK_EVERY,
        max_value=MAX_CHECK_EVERY,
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


@researcher_view
def rules_page(request: MemberRequest, study: Study, batch: int) -> HttpResponse:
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
    suggested = "" if checks else Texts.of(study.pack, study.scale).checks
    checks_form = ChecksForm(
        request.POST if is_about_checks else None, initial={"checks": suggested}
    )
    if form.is_valid():
        try:
            change_rules(found, **form.rules())
            messages.success(request, "The rules are saved.")
            return redirect(request.path)
        except InputError as error:
            form.add_error(None, str(error))
    if checks_form.is_valid():
        try:
            count = add_checks(found, checks_form.cleaned_data["checks"])
            messages.success(request, f"Added {count} check item{pluralize(count)}.")
            return redirect(request.path)
        except InputError as error:
            checks_form.add_error("checks", str(error))
    context = {"batch": found, "form": form, "checks": checks, "checks_form": checks_form}
    return render(request, "annotation/rating/rules.html", {"study": study, **context})
