"""The researcher's pages for classifiers."""

from collections.abc import Iterator
from contextlib import contextmanager

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from modeling.classifiers.evaluation.leaderboard import leaderboards, worst_errors
from modeling.classifiers.forms import ImportForm, LabellingForm, TrainingForm
from modeling.classifiers.jobs import start_plan
from modeling.classifiers.recipes import find_recipe
from modeling.classifiers.saved.card import CHECKS
from modeling.classifiers.saved.exchange import card_file, start_import, zip_file
from modeling.judges import labellings
from modeling.models import Classifier, Labelling
from studies.core.errors import InputError
from studies.core.tables import CONTENT_TYPES, TEXT, read_table
from studies.core.tables.limits import MAX_BYTES
from studies.models import Study
from studies.web.access import MemberRequest, researcher_view

ROWS_PER_PAGE = 100


@researcher_view
def classifier_list(request: MemberRequest, study: Study) -> HttpResponse:
    classifiers = study.classifiers.select_related("gold_set", "job", "study").order_by("-pk")
    classifiers = classifiers.defer("predictions", "plan", "gold_set__summary")
    context = {
        "study": study,
        "boards": leaderboards(found for found in classifiers if found.is_ready),
        "unfinished": [found for found in classifiers if not found.is_ready],
    }
    return render(request, "modeling/classifiers/list.html", context)


@researcher_view
def train(request: MemberRequest, study: Study) -> HttpResponse:
    form = TrainingForm(study, request.POST or None, initial=request.GET.dict())
    if form.is_valid():
        with _errors_on(form):
            gold_set, name = form.cleaned_data["gold_set"], form.cleaned_data["name"]
            return redirect(start_plan(study, gold_set, form.plan(), name=name, by=request.user))
    return render(request, "modeling/classifiers/train.html", {"study": study, "form": form})


@researcher_view
def upload(request: MemberRequest, study: Study) -> HttpResponse:
    form = ImportForm(request.POST, request.FILES) if request.method == "POST" else ImportForm()
    if form.is_valid():
        with _errors_on(form):
            file = form.cleaned_data["file"]
            return redirect(start_import(study, file, file.name, by=request.user))
    return render(request, "modeling/classifiers/import.html", {"study": study, "form": form})


@researcher_view
def detail(request: MemberRequest, study: Study, classifier: int) -> HttpResponse:
    found = get_object_or_404(study.classifiers.select_related("gold_set", "job"), pk=classifier)
    context = {"study": study, "classifier": found, "recipe": find_recipe(found.recipe)}
    if found.is_ready:
        manifest = found.manifest
        context |= {
            "manifest": manifest,
            "metrics": manifest.metrics,
            "checks": [(title, getattr(manifest.fairness, key)) for key, title in CHECKS.items()],
            "mistakes": worst_errors(found),
        }
    return render(request, "modeling/classifiers/detail.html", context)


@researcher_view
def export(request: MemberRequest, study: Study, classifier: int) -> HttpResponse:
    found = get_object_or_404(study.classifiers.ready(), pk=classifier)
    try:
        return zip_file(found).response()
    except InputError as error:
        return HttpResponse(str(error), "text/plain; charset=utf-8", status=410)


@researcher_view
def card(request: MemberRequest, study: Study, classifier: int) -> HttpResponse:
    return card_file(get_object_or_404(study.classifiers.ready(), pk=classifier)).response()


@researcher_view
def try_out(request: MemberRequest, study: Study, classifier: int) -> HttpResponse:
    found = get_object_or_404(study.classifiers.ready(), pk=classifier)
    posted = request.method == "POST"
    form = LabellingForm(request.POST, request.FILES) if posted else LabellingForm()
    if form.is_valid():
        with _errors_on(form):
            labelling = labellings.start_labelling(_labelling(request, found, form), request.user)
            return redirect("modeling:labelling", study.slug, labelling.pk)
    context = {"study": study, "classifier": found, "form": form}
    return render(request, "modeling/classifiers/try.html", context)


@researcher_view
def labelled(request: MemberRequest, study: Study, labelling: int) -> HttpResponse:
    found = get_object_or_404(Labelling, classifier__study=study, pk=labelling)
    if format := request.GET.get("format"):
        if format not in CONTENT_TYPES or found.probabilities is None:
            raise Http404
        return labellings.result_file(found, format).response()
    scale = found.classifier.scale
    rows = [
        (text, labellings.word_for(probabilities, scale), probabilities)
        for text, probabilities in zip(found.texts, found.probabilities or (), strict=False)
    ]
    context = {
        "study": study,
        "classifier": found.classifier,
        "labelling": found,
        "page": Paginator(rows, ROWS_PER_PAGE).get_page(request.GET.get("page")),
        "formats": CONTENT_TYPES,
        "form": LabellingForm(initial={"subjects": "\n".join(found.subjects)}),
    }
    return render(request, "modeling/classifiers/try.html", context)


def _labelling(request: MemberRequest, classifier: Classifier, form: LabellingForm) -> Labelling:
    data = form.cleaned_data
    if file := data["file"]:
        table = read_table(file.read(MAX_BYTES + 1), name=file.name, columns=[TEXT])
        for line in labellings.skipped_rows(table):
            messages.warning(request, line)
        return labellings.from_table(classifier, table, data["subjects"])
    return labellings.typed(classifier, data["sentences"], data["subjects"])


@contextmanager
def _errors_on(form: forms.Form) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        form.add_error(None, str(error))
