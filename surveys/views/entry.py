"""The ways in and out: consent, coming back with the personal code, and withdrawal."""

from django.core.signing import BadSignature, Signer
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from studies.models import User
from surveys import cookies, participation, withdrawal
from surveys.codes import new_code
from surveys.models import Survey
from surveys.panels import panel_id_in
from surveys.quota import fill_of
from surveys.views.pages import next_path, public_view, show, show_ending


@public_view
def start(request: HttpRequest, survey: Survey) -> HttpResponse:
    """Asks for consent. Nothing is stored until it is given."""
    panel_id = panel_id_in(request.GET, survey.panel_parameter)
    known = participation.find_participant(survey, cookies.code_in(request, survey))
    if known and (not panel_id or panel_id == known.panel_id):
        return redirect(next_path(known))
    if panel_id is None or (survey.panel_only and not panel_id):
        return show(request, survey, "notice", reason="bad_link")
    if "decline" in request.POST:
        return show(request, survey, "notice", reason="declined")
    if request.method == "POST":
        return _join(request, survey, panel_id)
    elsewhere = survey.participants.filter(panel_id=panel_id).first() if panel_id else None
    if elsewhere and not participation.can_move(elsewhere):
        return show(request, survey, "code", taken=True)
    if not elsewhere and not (survey.is_open and fill_of(survey).room):
        return _no_room(request, survey, panel_id)
    return _ask_for_consent(request, survey)


def _ask_for_consent(request: HttpRequest, survey: Survey, changed: bool = False) -> HttpResponse:
    # The form carries the future code, so both requests of a double click name one participant.
    consent = survey.consent
    ticket = Signer(salt=survey.token).sign_object([new_code(), consent.version])
    return show(request, survey, "consent", consent=consent, ticket=ticket, changed=changed)


def _join(request: HttpRequest, survey: Survey, panel_id: str) -> HttpResponse:
    user = request.user if isinstance(request.user, User) else None
    try:
        code, version = Signer(salt=survey.token).unsign_object(request.POST.get("ticket", ""))
        participant = participation.join(survey, code, version, panel_id=panel_id, user=user)
    except BadSignature:
        return _ask_for_consent(request, survey)
    except participation.ConsentChanged:
        return _ask_for_consent(request, survey, changed=True)
    except participation.AlreadyTakingPart:
        return show(request, survey, "code", taken=True)
    except participation.NoRoom:
        return _no_room(request, survey, panel_id)
    response = redirect(next_path(participant))
    cookies.remember(response, survey, code)
    return response


def _no_room(request: HttpRequest, survey: Survey, panel_id: str) -> HttpResponse:
    may_reopen = survey.is_open and not fill_of(survey).is_full
    return show_ending(request, survey, "quota_full", panel_id, leave=True, may_reopen=may_reopen)


@public_view
def come_back(request: HttpRequest, survey: Survey) -> HttpResponse:
    typed = request.POST.get("code", "")
    participant = participation.find_participant(survey, typed)
    if participant is None:
        return show(request, survey, "code", typed=typed, unknown=request.method == "POST")
    response = redirect(next_path(participant))
    cookies.remember(response, survey, typed)
    return response


@public_view
def withdraw(request: HttpRequest, survey: Survey) -> HttpResponse:
    own = cookies.code_in(request, survey)
    if request.method != "POST":
        return show(request, survey, "withdraw", typed=own)
    typed = request.POST.get("code", "")
    if withdrawal.withdraw(survey, typed) is None:
        return show(request, survey, "withdraw", typed=typed, unknown=True)
    response = show(request, survey, "notice", reason="withdrawn")
    if participation.find_participant(survey, own) is None:
        cookies.forget(response, survey)
    return response


@public_view
@require_POST
def leave_device(request: HttpRequest, survey: Survey) -> HttpResponse:
    """For a shared computer: the next person starts afresh and sees nothing of this one."""
    response = redirect(survey.public_path)
    cookies.forget(response, survey)
    return response
