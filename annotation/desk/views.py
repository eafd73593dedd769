"""The rater's pages: guidelines, practice, a few questions, and the rating page itself."""

from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.csrf import ensure_csrf_cookie

from annotation.desk.api import MAX_COMMENT_LENGTH
from annotation.desk.rater_access import rater_view
from annotation.models import Rater
from annotation.raters import introduction
from annotation.raters.authorship import claim, recognise
from annotation.raters.introduction import Texts, next_step
from annotation.raters.invitations import personal_link
from studies.core.errors import InputError
from surveys.participants.forms import NOT_SAID, QuestionsForm


@rater_view
@ensure_csrf_cookie
def rate(request: HttpRequest, rater: Rater) -> HttpResponse:
    recognise(rater, request)
    if not rater.ready:
        return _go_on(rater)
    return _page(request, rater, "rate", max_comment_length=MAX_COMMENT_LENGTH)


@rater_view
def guidelines(request: HttpRequest, rater: Rater) -> HttpResponse:
    if request.method == "POST":
        introduction.confirm_guidelines(rater)
        return _go_on(rater)
    return _page(request, rater, "guidelines")


@rater_view
def practice(request: HttpRequest, rater: Rater) -> HttpResponse:
    """Shows the next sentence or, with `number` and `answer` in the query, the feedback to one."""
    scale = rater.study.scale
    sentences = Texts.of(rater.study.pack, scale).practice
    if not rater.briefed:
        return _go_on(rater)
    given = request.POST if request.method == "POST" else request.GET
    answer = given.get("answer")
    if answer is None or answer not in scale.words:
        number = len(rater.practice) + 1
        if rater.ready or number > len(sentences):
            return _go_on(rater)
        return _page(request, rater, "practice", number=number, example=sentences[number - 1])

    reached = min(len(sentences), len(rater.practice) + (request.method == "POST"))
    if given.get("number") not in [str(number + 1) for number in range(reached)]:
        raise Http404
    number = int(given["number"])
    example = sentences[number - 1]
    is_right = scale.named(answer) == example.label
    if request.method == "POST":
        introduction.practise(rater, number - 1, is_right)
        return redirect(f"{request.path}?number={number}&answer={answer}")
    return _page(
        request, rater, "practice", number=number, example=example, answer=answer, is_right=is_right
    )


@rater_view
def about_you(request: HttpRequest, rater: Rater) -> HttpResponse:
    """Once the rater is ready, this is where they find their link and change their answers."""
    if next_step(rater) in ("annotation:guidelines", "annotation:practice"):
        return _go_on(rater)
    questions = Texts.of(rater.study.pack, rater.study.scale).demographics
    form = QuestionsForm(questions, request.POST or None, optional=True)
    form.initial = {
        question.key: rater.demographics[question.text] or NOT_SAID
        for question in questions
        if question.text in rater.demographics
    }
    code, error = request.POST.get("code", "").strip(), ""
    if form.is_valid():
        try:
            if code:
                claim(rater, code)
            introduction.finish(rater, form.answers())
            return _go_on(rater)
        except InputError as problem:
            error = str(problem)
    link, asks_code = personal_link(rater), rater.study.surveys.exists()
    return _page(
        request, rater, "about", form=form, link=link, asks_code=asks_code, code=code, error=error
    )


def _go_on(rater: Rater) -> HttpResponse:
    return redirect(reverse(next_step(rater), args=[rater.token]))


def _page(request: HttpRequest, rater: Rater, name: str, **context: Any) -> HttpResponse:
    pack, scale = rater.study.pack, rater.study.scale
    context |= {"rater": rater, "texts": Texts.of(pack, scale), "pack_language": pack.code}
    context["scale"] = scale
    return render(request, f"annotation/rater/{name}.html", context)
