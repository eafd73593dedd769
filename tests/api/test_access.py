"""Tokens, throttling, paging and the shape of errors."""

import json
import re
from datetime import timedelta
from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from django.test import Client
from django.utils import timezone
from knox.models import AuthToken

from annotation.raters.invitations import invite
from studies.accounts.tokens import create_token
from studies.study.new_study import create_study
from tests.annotation.raters import new_rater
from tests.api.conftest import Api


def status_with(token):
    return Client().get("/api/studies/", headers={"Authorization": f"Bearer {token}"}).status_code


def test_a_token_from_the_account_page_is_shown_once_stored_hashed_and_revoked(signed_in):
    page = signed_in.post("/account/tokens/", {"days": 7})
    token = re.search("[0-9a-f]{64}(?=</textarea>)", page.text)[0]
    assert "no-store" in page["Cache-Control"] and status_with(token) == 200
    assert token not in str(list(AuthToken.objects.values())) + signed_in.get("/account/").text
    signed_in.post("/account/tokens/", {"revoke": AuthToken.objects.get().token_key})
    assert status_with(token) == 401


def test_nobody_revokes_anothers_token_and_raters_get_none(researcher, study, client):
    row, token = create_token(researcher)
    client.force_login(new_rater(study, invite(study)).user)
    client.post("/account/tokens/", {"revoke": row.token_key})
    client.post("/account/tokens/", {"days": 7})
    assert status_with(token) == 200 and AuthToken.objects.count() == 1
    new = {"name": "Mine", "language": "en"}
    assert client.post("/api/studies/", new, "application/json").status_code == 403


def test_a_new_password_revokes_the_tokens(researcher, signed_in):
    _, token = create_token(researcher)
    phrase = "a long enough phrase"
    signed_in.post("/account/", {"new_password1": phrase, "new_password2": phrase})
    assert status_with(token) == 401


def test_the_command_makes_lists_and_revokes_tokens(researcher):
    def run(*arguments):
        call_command("token", *arguments, "--json", stdout=(output := StringIO()))
        return json.loads(output.getvalue())

    made = run("lead")
    assert status_with(made["token"]) == 200
    assert [token["key"] for token in run("lead", "--list")["tokens"]] == [made["key"]]
    run("lead", "--revoke", made["key"])
    assert status_with(made["token"]) == 401
    with pytest.raises(CommandError, match="No researcher"):
        run("nobody")


def test_expired_and_garbled_tokens_are_refused(researcher):
    _, token = create_token(researcher)
    assert [status_with(wrong) for wrong in (token[:-1] + "x", "ä", "")] == [401] * 3
    AuthToken.objects.update(expiry=timezone.now() - timedelta(seconds=1))
    assert status_with(token) == 401


def test_each_account_has_its_own_allowance_and_rating_another(api, study, researcher, settings):
    from annotation.raters.invitations import enrol

    settings.API_RATES = settings.API_RATES | {"research": "3 per hour"}
    answers = [api.client.get("/api/studies/") for _ in range(4)]
    assert [answer.status_code for answer in answers] == [200, 200, 200, 429]
    assert 0 < int(answers[-1]["Retry-After"]) <= 3600
    api.post(f"/api/rate/{enrol(study, researcher).token}/answers/")
    other = type(researcher).objects.create_user("other", is_staff=True)
    Api(other, study).get("/api/studies/")


def test_pages_hold_every_row_once(api, study):
    made, seen, path = [invite(study).pk for _ in range(5)], [], "invitations/?page_size=2"
    while path:
        page = api.get(path.removeprefix("http://testserver"))
        assert page["count"] == 5 and len(page["results"]) <= 2
        seen, path = seen + [row["id"] for row in page["results"]], page["next"]
    assert seen == made


@pytest.mark.parametrize(
    ("body", "status", "message"),
    [
        ('{"generator": {"model": "m", "budgt": 1}}', 400, "generator.budgt: Unknown"),
        ('{"name": "a\\u0000"}', 400, "NUL"),
        ('{"name": "\\ud800"}', 400, "name: A text holds"),
        ('{"margin": 1e999}', 400, "not finite"),
        ('{"margin": "nan"}', 400, "margin: A valid number"),
        ("[" * 5000, 400, "cannot be read"),
        ("null", 400, "Expected a dictionary"),
        (" " * 2_000_001, 413, "2 MB"),
    ],
    ids=range(8),
)
def test_a_bad_body_is_refused_in_english_with_its_place(api, study, body, status, message):
    german = {"Accept-Language": "de"}
    response = api.client.post(f"{api.base}audits/", body, "application/json", headers=german)
    assert response.status_code == status and message in response.json()["detail"]
    assert not study.jobs.exists()


def test_another_teams_study_looks_like_no_study_and_like_no_route(api, django_user_model):
    create_study("Theirs", "en", django_user_model.objects.create_user("other"))
    paths = ("/api/studies/theirs/", "/api/studies/none/", "/api/none/")
    assert len({api.get(path, 404)["detail"] for path in paths}) == 1
    assert api.get("/api/studies/")["count"] == 1


def test_only_an_owner_manages_members(api, study, client, django_user_model):
    made, spare = (api.post("members/invitations/", 201, role="researcher") for _ in range(2))
    user = django_user_model.objects.create_user("kim", is_staff=True)
    client.force_login(user)
    client.post(made["link"])
    kim, member = Api(user, study), f"members/{study.memberships.get(user=user).pk}/"
    assert [row["id"] for row in kim.get("members/invitations/")["results"]] == [spare["id"]]
    kim.post("members/invitations/", 403, role="owner")
    kim.send("delete", f"members/invitations/{spare['id']}/", 403)
    kim.send("put", member, 403, role="owner")
    kim.send("delete", member, 403)
    api.send("delete", f"members/invitations/{spare['id']}/", 204)
    assert client.get(spare["link"]).status_code == 404
    assert api.send("put", member, 200, role="owner")["role"] == "owner"
    api.send("delete", member, 204)
    kim.get("", 404)
