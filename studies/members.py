"""Who researches in a study. Raters join by invitation instead."""

from django.db import transaction

from studies.accounts import LOCAL_RESEARCHER, save_account
from studies.errors import InputError
from studies.models import RESEARCH_ROLES, Role, Study, User


def is_owner(user: User, study: Study) -> bool:
    return study.memberships.filter(user=user, role=Role.OWNER).exists()


@transaction.atomic
def add_member(study: Study, username: str, role: str) -> tuple[User, bool]:
    """Give an account a role, and make the account if there is none. Says whether it is new."""
    if role not in RESEARCH_ROLES:
        raise InputError(f"The role is owner or researcher, not {role}. Raters join by invitation.")
    username = User.normalize_username(username.strip())
    user = User.objects.filter(username=username).first()
    if user and not user.is_staff:
        # A rater's personal link is in other hands than a researcher's password would be.
        raise InputError(f'"{username}" is a rater’s account. Choose another name.')
    if not user and username == LOCAL_RESEARCHER:
        raise InputError(f'"{username}" owns the studies that commands make. Choose another name.')
    member = user or save_account(username)
    Study.objects.lock(study.pk)
    study.memberships.update_or_create(user=member, defaults={"role": role})
    _require_owner(study)
    return member, user is None


@transaction.atomic
def remove_member(study: Study, user: User) -> None:
    """What they made stays. Someone who also rates remains a rater."""
    Study.objects.lock(study.pk)
    membership = study.memberships.filter(user=user)
    if user.raters.filter(study=study).exists():
        membership.update(role=Role.RATER)
    else:
        membership.delete()
    _require_owner(study)


def _require_owner(study: Study) -> None:
    if not study.memberships.filter(role=Role.OWNER).exists():
        raise InputError("A study needs an owner. Make someone else an owner first.")
