"""The first account of an installation, and a researcher's own."""

from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth.decorators import login_required
from django.contrib.auth.forms import PasswordChangeForm, SetPasswordForm
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import translation
from django.utils.crypto import constant_time_compare

from studies.accounts import sign_in
from studies.accounts.tokens import tokens_of
from studies.study.forms import NewAccountForm, TokenForm
from studies.web.access import MemberRequest


@translation.override("en")
def first_account(request: HttpRequest, setup_token: str) -> HttpResponse:
    if not constant_time_compare(setup_token, sign_in.setup_token() or ""):
        raise Http404
    form = NewAccountForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        login(request, sign_in.save_account(*form.credentials()), sign_in.PASSWORD_BACKEND)
        return redirect("studies:list")
    return render(request, "studies/first_account.html", {"form": form})


@login_required
@translation.override("en")
def account(request: MemberRequest) -> HttpResponse:
    if not request.user.is_staff:
        raise PermissionDenied
    kind = PasswordChangeForm if request.user.has_usable_password() else SetPasswordForm
    form = kind(request.user, request.POST if request.method == "POST" else None)
    if form.is_valid():
        update_session_auth_hash(request, form.save())
        messages.success(request, "Your password is set.")
        return redirect("studies:list")
    context = {"form": form, "token_form": TokenForm(), "tokens": tokens_of(request.user)}
    return render(request, "studies/account.html", context)
