"""Invitation links, joining without a password, and the personal link that leads back."""

import hashlib
import secrets

from django.conf import settings
from django.db import transaction
from django.urls import reverse
from django.utils.translation import gettext as _

from annotation.batches.models import new_secret
from annotation.desk.line import lock_ratings
from annotation.models import Invitation, Rater
from studies.core.errors import InputError
from studies.models import RESEARCH_ROLES, Role, Study, User

MAX_PLACES = 100_000


def invite(study: Study, note: str = "", *, places: int | None = None) -> Invitation:
    """A new invitation. Its `link` is what raters are sent."""
    return study.invitations.create(note=note, places=places)


def invitation_link(study: Study) -> str:
    """A link with which anyone may join: the study's first such, or else a new one."""
    found = study.invitations.filter(revoked=False, places=None).order_by("pk").first()
    return (found or invite(study)).link


def revoke(invitation: Invitation) -> None:
    """Nobody joins with the link any more. Those who have joined stay."""
    invitation.revoked = True
    invitation.save(update_fields=["revoked"])


def admits(invitation: Invitation) -> bool:
    has_room = invitation.places is None or invitation.raters.count() < invitation.places
    return has_room and not invitation.revoked


@transaction.atomic
def join(
    invitation: Invitation, user: User | None = None, *, alias: str = "", nonce: str = ""
) -> Rater:
    """Makes the user a rater, or else a new account without a password.

    The same `nonce`, a secret of one browser's form, gives the same account, so that a double
    click makes one rater and takes one place.
    """
    lock_ratings(invitation.study_id)
    invitation.refresh_from_db()
    if user is None:
        seed = f"{invitation.secret}:{nonce or new_secret()}"
        username = f"rater-{hashlib.sha256(seed.encode()).hexdigest()[:24]}"
        user = User.objects.filter(username=username).first() or User.objects.create_user(username)
    is_back = Rater.objects.of(user).filter(study=invitation.study_id).exists()
    if not (admits(invitation) or (is_back and not invitation.revoked)):
        raise InputError(_("This invitation is no longer valid. Please ask for a new link."))
    return enrol(invitation.study, user, invitation=invitation, alias=alias)


@transaction.atomic
def enrol(
    study: Study, user: User, *, invitation: Invitation | None = None, alias: str = ""
) -> Rater:
    """The user's rater in the study, made if need be. A member keeps the role they have."""
    study.memberships.get_or_create(user=user, defaults={"role": Role.RATER})
    new = {"name": f"r-{secrets.token_hex(4)}", "invitation": invitation, "alias": alias}
    return study.raters.get_or_create(user=user, defaults=new)[0]


def opens_by_link(user: User) -> bool:
    """Whether the account can do nothing but rate. A personal link signs in to no other."""
    return user.is_active and not (
        user.is_staff
        or user.is_superuser
        or user.has_usable_password()
        or user.memberships.filter(role__in=RESEARCH_ROLES).exists()
    )


def personal_link(rater: Rater) -> str:
    """Signs the rater in on another device. Empty where the account has a way in of its own."""
    if rater.user is None or not opens_by_link(rater.user):
        return ""
    return settings.REGARDLAB_URL + reverse("annotation:return", args=[rater.secret])


def renew_personal_link(rater: Rater) -> str:
    """Replaces a lost or leaked link. The old one stops working, and so do its sessions."""
    user = rater.user
    if user is None or not opens_by_link(user) or user.memberships.count() > 1:
        raise InputError(
            f"{rater.name} has no account that serves for rating in this study alone, "
            "so no link to it can be given out here."
        )
    with transaction.atomic():
        rater.secret = new_secret()
        rater.save(update_fields=["secret"])
        user.set_unusable_password()  # A new value, which ends the account's sessions.
        user.save(update_fields=["password"])
    return personal_link(rater)
