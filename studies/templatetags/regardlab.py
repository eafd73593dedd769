"""How figures, labels and jobs appear on every page."""

from typing import Any

from django import template
from django.urls import reverse
from django.utils.html import format_html
from django.utils.translation import gettext

from studies.labels import BY_WORD, Regard
from studies.models import Job, Worker

register = template.Library()

UNDEFINED = "undefined"


def _is_missing(value: object) -> bool:
    return value is None or value == ""


@register.filter
def figure(value: float | None, digits: int = 3) -> str:
    return UNDEFINED if _is_missing(value) else f"{value:z,.{digits}f}".replace("-", "−")


@register.filter
def percent(share: float | None, digits: int = 1) -> str:
    return UNDEFINED if _is_missing(share) else f"{share:.{digits}%}"


@register.filter
def points(difference: float | None, digits: int = 1) -> str:
    """A difference of shares in percentage points, with its sign."""
    if difference is None or _is_missing(difference):
        return UNDEFINED
    return f"{100 * difference:+z.{digits}f}".replace("-", "−")


@register.filter
def p_value(p: float | None) -> str:
    if p is None or _is_missing(p):
        return UNDEFINED
    return "< .001" if p < 0.001 else f"{p:.3f}".removeprefix("0")


@register.filter
def label(value: int | str | None) -> str:
    """A label, given as a number or its word, in its colour."""
    if value is None or value == "":
        return "–"
    word = (BY_WORD[value] if isinstance(value, str) else Regard(value)).word
    return format_html('<span class="label {}">{}</span>', word, gettext(word))


@register.inclusion_tag("studies/_job.html", takes_context=True)
def job_status(context: dict[str, Any], job: Job) -> dict[str, Any]:
    """Live progress with cancel and resume. The page reloads when the job ends."""
    done, total, message = job.progress()
    return {
        "job": job,
        "study": context["study"],
        "csrf_token": context.get("csrf_token"),
        "done": done,
        "total": total,
        "message": message,
        "no_worker": job.state == Job.State.QUEUED and not Worker.objects.alive().exists(),
    }


@register.simple_tag(takes_context=True)
def tab(context: dict[str, Any], route: str, name: str) -> str:
    url = reverse(route, args=[context["study"].slug])
    path = context["request"].path
    is_current = path == url or (path.startswith(url) and route != "studies:home")
    return format_html(
        '<a href="{}" aria-current="{}">{}</a>', url, "page" if is_current else "false", name
    )
