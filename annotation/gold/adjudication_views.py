"""The adjudication queue. It shows votes and comments, and not who wrote or meant what."""

from collections import defaultdict
from typing import Any

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from annotation.gold.adjudication import MAX_REASON_LENGTH, rule, withdraw_ruling
from annotation.gold.tally import State, tally_batch
from annotation.models import Item, Rating, Ruling
from studies.core.errors import InputError
from studies.core.scales import REGARD, Scale
from studies.models import Study
from studies.web.access import MemberRequest, researcher_view
from studies.web.feedback import errors_as_messages

PAGE = 20


class RulingForm(forms.Form):
    reason = forms.CharField(required=False, max_length=MAX_REASON_LENGTH)

    def __init__(self, *args: Any, scale: Scale = REGARD, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["label"] = forms.ChoiceField(choices=[(word, word) for word in scale.words])


@researcher_view
@require_safe
def queue(request: MemberRequest, study: Study, batch: int) -> HttpResponse:
    found = get_object_or_404(study.batches, pk=batch)
    tally = tally_batch(found)
    state = State.RULED if request.GET.get("show") == "ruled" else State.UNRESOLVED
    items = [item for item in tally.items if item.state == state]
    page = Paginator(items, PAGE).get_page(request.GET.get("page"))
    shown = [item.pk for item in page]
    comments = defaultdict(list)
    commented = Rating.objects.counted().filter(item__in=shown).exclude(comment="")
    for item, comment in commented.values_list("item", "comment"):
        comments[item].append(comment)
    rulings = {r.item_id: r for r in Ruling.objects.filter(item__in=shown).select_related("by")}
    context = {
        "study": study,
        "batch": found,
        "summary": tally.summary(),
        "showing_ruled": state == State.RULED,
        "page": page,
        "rows": [(item, comments[item.pk], rulings.get(item.pk)) for item in page],
        "max_reason_length": MAX_REASON_LENGTH,
    }
    return render(request, "annotation/adjudication.html", context)


@researcher_view
@require_POST
def give_ruling(request: MemberRequest, study: Study, item: int) -> HttpResponse:
    found = get_object_or_404(Item, batch__study=study, pk=item)
    scale = found.batch.scale
    form = RulingForm(request.POST, scale=scale)
    with errors_as_messages(request):
        if not form.is_valid():
            raise InputError(
                f"Choose a label, and keep the reason within {MAX_REASON_LENGTH:,} characters."
            )
        word = form.cleaned_data["label"]
        rule(found, scale.named(word), reason=form.cleaned_data["reason"], by=request.user)
        messages.success(request, f"Item {found.key} is ruled {word}.")
    return redirect("annotation:adjudication", study.slug, found.batch_id)


@researcher_view
@require_POST
def take_back_ruling(request: MemberRequest, study: Study, item: int) -> HttpResponse:
    found = get_object_or_404(Item, batch__study=study, pk=item)
    withdraw_ruling(found)
    messages.success(request, f"The ruling on item {found.key} is withdrawn.")
    return redirect("annotation:adjudication", study.slug, found.batch_id)
