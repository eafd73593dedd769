import re

from django.test import Client
from knox.models import AuthToken

from studies.accounts import save_account, setup_token
from studies.models import Study, User


def add(client, study, username, role="researcher"):
    data = {"username": username, "role": role}
    return client.post(f"/studies/{study.slug}/members/", data, follow=True)


def test_the_first_account_is_made_once_and_creates_studies(client, db):
    url = f"/setup/{setup_token()}/"
    assert client.get("/setup/guess/").status_code == 404
    client.post(url, {"username": "ada", "password1": "lange-wort-7", "password2": "lange-wort-7"})
    assert Client().get(url).status_code == 404
    for _ in range(2):
        client.post("/new-study/", {"name": "Präsens", "language": "de"})
    studies = Study.objects.open_to(User.objects.get(username="ada"))
    assert sorted(studies.values_list("slug", flat=True)) == ["prasens", "prasens-2"]


def test_a_new_member_signs_in_by_link_until_they_set_a_password(study, signed_in):
    link = re.search(r"data-link>(.*?)<", add(signed_in, study, "ben").text)[1].replace(
        "&amp;", "&"
    )
    ben = Client()
    assert "Your account" in ben.get(link, follow=True).text
    ben.post("/account/", {"new_password1": "lange-wort-7", "new_password2": "lange-wort-7"})
    assert ben.get(study.get_absolute_url()).status_code == 200
    assert Client().get(link).status_code == 403
    assert add(ben, study, "eve").status_code == 403


def test_adding_an_existing_account_gives_away_no_link(study, signed_in):
    User.objects.create_user("ben", is_staff=True)
    assert "sesame" not in add(signed_in, study, "ben").text
    assert study.memberships.count() == 2


def test_the_last_owner_stays(study, signed_in):
    remove = f"/studies/{study.slug}/members/{study.memberships.get().pk}/remove/"
    assert "needs an owner" in signed_in.post(remove, follow=True).text
    assert "needs an owner" in add(signed_in, study, "lead").text
    add(signed_in, study, "ben", "owner")
    signed_in.post(remove)
    assert signed_in.get(study.get_absolute_url()).status_code == 404


def test_the_operator_resetting_a_password_revokes_the_tokens(researcher):
    AuthToken.objects.create(researcher)
    save_account("lead")
    assert AuthToken.objects.count() == 1
    assert save_account("lead", "lange-wort-7").check_password("lange-wort-7")
    assert AuthToken.objects.count() == 0


def test_a_rater_creates_no_study(client, django_user_model):
    client.force_login(django_user_model.objects.create_user("rater"))
    assert client.post("/new-study/", {"name": "Mine", "language": "de"}).status_code == 403


def test_nobody_is_handed_the_account_that_will_own_the_commands_studies(study, signed_in):
    assert "sesame" not in add(signed_in, study, "researcher").text
    assert not User.objects.filter(username="researcher").exists()
