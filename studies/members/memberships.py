"""Who researches in a study.

People join by a link that works once, and never by their name: whoever took a name first need not
be the colleague who is meant. Raters have invitations of their own.
"""

import hashlib
import secrets
from datetime import timedelta

from django.conf import settings
from django.db import IntegrityError, transaction
from django.urls import reverse
from django.utils import timezone

from studies.accounts.sign_in import new_account
from studies.core.errors import InputError
from studies.models import RESEARCH_ROLES, MemberInvitation, Role, Study, User

INVITATION_DAYS = 7


def is_owner(user: User, study: Study) -> bool:
    return study.memberships.filter(user=user, role=Role.OWNER).exists()


@transaction.atomic
def invite_member(
    study: Study, by: User, role: str, note: str = ""
) -> tuple[MemberInvitation, str]:
    """The stored row, and the link, which cannot be read again."""
    _check_role(role)
    Study.objects.lock(study.pk)
    if not is_owner(by, study):  # They may have lost the role while this request waited.
        raise InputError("Only an owner of the study invites members.")
    study.member_invitations.filter(expires_at__lte=timezone.now()).delete()
    secret = secrets.token_hex(20)
    invitation = study.member_invitations.create(
        secret_hash=_hash(secret),
        role=role,
        note=note,
        created_by=by,
        expires_at=timezone.now() + timedelta(days=INVITATION_DAYS),
    )
    return invitation, settings.REGARDLAB_URL + reverse("studies:join", args=[secret])


def find_invitation(secret: str) -> MemberInvitation | None:
    return MemberInvitation.objects.pending().filter(secret_hash=_hash(secret)).first()


@transaction.atomic
def accept(invitation: MemberInvitation, user: User) -> None:
    """Uses the invitation up, and gives its role to a researcher's account."""
    Study.objects.lock(invitation.study_id)
    if not MemberInvitation.objects.pending().filter(pk=invitation.pk).delete()[0]:
        raise InputError("This invitation has been used or revoked. Ask for a new one.")
    invitation.study.memberships.update_or_create(user=user, defaults={"role": invitation.role})


def accept_with_new_account(invitation: MemberInvitation, username: str, password: str) -> User:
    user = new_account(username, password)
    try:
        with transaction.atomic():
            user.save()
            accept(invitation, user)
    except IntegrityError:
        raise InputError(f'The name "{username}" has just been taken. Choose another.') from None
    return user


@transaction.atomic
def change_role(study: Study, user: User, role: str) -> None:
    _check_role(role)
    Study.objects.lock(study.pk)
    study.memberships.filter(user=user, role__in=RESEARCH_ROLES).update(role=role)
    _settle_owners(study)


@transaction.atomic
def remove_member(study: Study, user: User) -> None:
    """What they made stays. Someone who also rates remains a rater."""
    Study.objects.lock(study.pk)
    membership = study.memberships.filter(user=user)
    if user.raters.filter(study=study).exists():
        membership.update(role=Role.RATER)
    else:
        membership.delete()
    _settle_owners(study)


def _settle_owners(study: Study) -> None:
    """One must be left, and a former one must not come back by a link that they kept."""
    owners = study.memberships.filter(role=Role.OWNER).values("user")
    if not owners:
        raise InputError("A study needs an owner. Make someone else an owner first.")
    study.member_invitations.exclude(created_by__in=owners).delete()


def _check_role(role: str) -> None:
    if role not in RESEARCH_ROLES:
        raise InputError(f'The role is owner or researcher, not "{role[:20]}".')


def _hash(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()
