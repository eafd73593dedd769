from datetime import timedelta
from io import StringIO

import pytest
from django.contrib.sessions.models import Session
from django.core.management import CommandError, call_command
from django.test import Client
from django.utils import timezone
from knox.models import AuthToken

from studies.accounts.sign_in import save_account, setup_token, sign_in_link
from studies.accounts.tokens import create_token
from studies.models import Study, User

NEW_PASSWORD = {"new_password1": "lange-wort-8", "new_password2": "lange-wort-8"}


def test_the_first_account_is_made_once_and_creates_studies(client, db):
    url = f"/setup/{setup_token()}/"
    assert client.get("/setup/guess/").status_code == 404
    client.post(url, {"username": "ada", "password1": "lange-wort-7", "password2": "lange-wort-7"})
    assert Client().get(url).status_code == 404
    for _ in range(2):
        client.post("/new-study/", {"name": "Präsens", "language": "de"})
    studies = Study.objects.open_to(User.objects.get(username="ada"))
    assert sorted(studies.values_list("slug", flat=True)) == ["prasens", "prasens-2"]


def test_a_rater_creates_no_study_and_is_not_promoted_by_name(client, db):
    client.force_login(User.objects.create_user("rater"))
    with pytest.raises(CommandError, match="rater’s account"):
        call_command("account", "rater")
    assert client.post("/new-study/", {"name": "Mine", "language": "de"}).status_code == 403


def test_a_sign_in_link_works_until_a_password_is_set(client, researcher):
    link = sign_in_link(researcher, "/account/")
    assert "Your account" in client.get(link, follow=True).text
    client.post("/account/", NEW_PASSWORD)
    assert Client().get(link).status_code == 403


def test_a_reset_ends_every_way_in_but_the_new_link(client, db):
    user = save_account("ada", "lange-wort-7")
    old_link, printed = sign_in_link(user), StringIO()
    client.force_login(user)
    create_token(user)
    call_command("account", "ada", "--reset", stdout=printed)
    assert client.get("/account/").status_code == 302
    assert client.get(old_link).status_code == 403
    assert not client.login(username="ada", password="lange-wort-7")
    assert not AuthToken.objects.exists()
    client.get(printed.getvalue().strip())
    client.post("/account/", NEW_PASSWORD)
    assert Client().login(username="ada", password="lange-wort-8")


def test_the_operator_setting_a_password_revokes_the_tokens(researcher):
    create_token(researcher)
    save_account("lead")
    assert AuthToken.objects.count() == 1
    assert save_account("lead", "lange-wort-7").check_password("lange-wort-7")
    assert AuthToken.objects.count() == 0


def test_a_password_changed_in_the_admin_revokes_the_tokens(client, db):
    client.force_login(user := save_account("ada", "lange-wort-7"))
    create_token(user)
    client.post("/admin/password_change/", {"old_password": "lange-wort-7", **NEW_PASSWORD})
    assert not AuthToken.objects.exists()


def test_not_even_a_superuser_lists_or_makes_tokens_in_the_admin(admin_client):
    assert admin_client.get("/admin/studies/user/").status_code == 200
    assert admin_client.get("/admin/knox/authtoken/").status_code == 404


def test_new_sessions_and_tokens_clear_out_the_expired(researcher):
    past = timezone.now() - timedelta(seconds=1)
    for _ in range(2):
        Session.objects.update(expire_date=past)
        AuthToken.objects.update(expiry=past)
        Client().get(sign_in_link(researcher))
        create_token(researcher)
    assert Session.objects.count() == AuthToken.objects.count() == 1
