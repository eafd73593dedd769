import re
from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from studies.accounts.sign_in import reset_account
from studies.core.errors import InputError
from studies.members.memberships import accept_with_new_account, invite_member
from studies.models import User

PASSWORDS = {"password1": "lange-wort-7", "password2": "lange-wort-7"}


def invite(client, study, role="researcher"):
    page = client.post(f"/studies/{study.slug}/members/invitations/", {"role": role})
    return re.search(r"data-link>(.*?)<", page.text)[1]


def join(link, username):
    client = Client()
    client.post(link, {"username": username, **PASSWORDS})
    return client


def change(client, study, username, **data):
    membership = study.memberships.get(user__username=username)
    return client.post(f"/studies/{study.slug}/members/{membership.pk}/", data, follow=True)


def roles(study):
    return dict(study.memberships.values_list("user__username", "role"))


def test_a_link_admits_one_colleague_who_makes_their_own_account(study, signed_in):
    link = invite(signed_in, study)
    assert "member already" in signed_in.post(link, follow=True).text
    assert "lead invites you" in Client().get(link).text
    ben = join(link, "ben")
    assert ben.get(study.get_absolute_url()).status_code == 200
    assert Client().login(username="ben", password="lange-wort-7")
    join(link, "eve")
    assert roles(study) == {"lead": "owner", "ben": "researcher"} and User.objects.count() == 2
    assert ben.post(f"/studies/{study.slug}/members/invitations/").status_code == 403
    assert change(ben, study, "ben", role="owner").status_code == 403


def test_an_existing_account_joins_only_by_accepting(study, signed_in):
    link, ben = invite(signed_in, study, "owner"), Client()
    ben.force_login(User.objects.create_user("ben", is_staff=True))
    join(link, "ben")
    assert "Join as ben" in ben.get(link).text and roles(study) == {"lead": "owner"}
    ben.post(link)
    assert roles(study)["ben"] == "owner"
    assert not User.objects.get(username="ben").has_usable_password()


def test_a_raters_account_is_never_made_a_researchers(study, signed_in):
    rater = Client()
    rater.force_login(User.objects.create_user("rater"))
    assert "Create the account" in rater.post(invite(signed_in, study)).text
    assert roles(study) == {"lead": "owner"}


def test_nobody_takes_the_name_that_will_own_the_commands_studies(study, signed_in):
    join(invite(signed_in, study), "researcher")
    assert not User.objects.filter(username="researcher").exists()


def test_a_link_ends_when_it_is_revoked_or_expires(study, signed_in):
    links = [invite(signed_in, study) for _ in range(3)]
    revoked, expired, _ = study.member_invitations.order_by("pk")
    signed_in.post(f"/studies/{study.slug}/members/invitations/{revoked.pk}/revoke/")
    expired.expires_at = timezone.now() - timedelta(seconds=1)
    expired.save()
    assert [Client().get(link).status_code for link in links] == [404, 404, 200]


def test_losing_the_race_for_a_link_leaves_no_account(study, researcher):
    invitation, link = invite_member(study, researcher, "researcher")
    join(link, "ben")
    with pytest.raises(InputError, match="has been used"):
        accept_with_new_account(invitation, "eve", "lange-wort-7")
    assert not User.objects.filter(username="eve").exists()


@pytest.mark.parametrize("step", [{"remove": ""}, {"role": "researcher"}])
def test_a_former_owners_links_end_with_their_role(study, signed_in, step):
    ben = join(invite(signed_in, study, "owner"), "ben")
    his, ours = invite(ben, study, "owner"), invite(signed_in, study)
    change(signed_in, study, "ben", **step)
    assert [Client().get(link).status_code for link in (his, ours)] == [404, 200]


def test_an_owner_who_is_demoted_while_inviting_gets_no_link(study, signed_in):
    join(invite(signed_in, study, "owner"), "ben")
    ben = User.objects.get(username="ben")
    change(signed_in, study, "ben", role="researcher")
    with pytest.raises(InputError, match="Only an owner"):
        invite_member(study, ben, "owner")
    assert not study.member_invitations.exists()


@pytest.mark.parametrize("how", ["reset", "deactivated"])
def test_someone_who_is_locked_out_cannot_return_by_their_own_link(study, signed_in, how):
    ben = join(invite(signed_in, study, "owner"), "ben")
    his, ours = invite(ben, study, "owner"), invite(signed_in, study)
    if how == "reset":
        reset_account(User.objects.get(username="ben"))
    else:
        User.objects.filter(username="ben").update(is_active=False)
    assert [Client().get(link).status_code for link in (his, ours)] == [404, 200]


def test_the_last_owner_stays(study, signed_in):
    assert "needs an owner" in change(signed_in, study, "lead", remove="").text
    assert "needs an owner" in change(signed_in, study, "lead", role="researcher").text
    join(invite(signed_in, study), "ben")
    change(signed_in, study, "ben", role="owner")
    change(signed_in, study, "lead", remove="")
    assert roles(study) == {"ben": "owner"}
    assert signed_in.get(study.get_absolute_url()).status_code == 404
