"""API tokens. The database keeps a token's hash, and its first characters as its name."""

from datetime import timedelta

from django.db.models import QuerySet
from django.utils import timezone
from knox.models import AuthToken

from studies.core.errors import InputError
from studies.models import User

DAYS = 90
MAX_DAYS = 730
MAX_TOKENS = 20


class RevokedWithPassword:
    """Revokes an account's tokens with its password: whoever had that may have made one.

    It is listed among the password validators, which Django tells of every change, on any page.
    """

    def validate(self, password: str, user: User | None = None) -> None:
        pass

    def get_help_text(self) -> str:
        return "Setting a password revokes the account's API tokens."

    def password_changed(self, password: str, user: User) -> None:
        tokens_of(user).delete()


def tokens_of(user: User) -> QuerySet[AuthToken]:
    """Those that have not expired, newest first."""
    return (
        AuthToken.objects.filter(user=user).exclude(expiry__lt=timezone.now()).order_by("-created")
    )


def create_token(user: User, days: int = DAYS) -> tuple[AuthToken, str]:
    """The stored row, and the token itself, which cannot be read again."""
    if not user.is_staff:
        raise InputError(f'"{user}" is a rater’s account. Tokens are for researchers.')
    if not 1 <= days <= MAX_DAYS:
        raise InputError(f"A token lasts 1 to {MAX_DAYS} days, not {days}.")
    if tokens_of(user).count() >= MAX_TOKENS:
        raise InputError(f"An account has at most {MAX_TOKENS} tokens. Revoke one first.")
    AuthToken.objects.filter(expiry__lt=timezone.now()).delete()
    return AuthToken.objects.create(user, timedelta(days=days))


def revoke_token(user: User, key: str) -> None:
    if not (key.isalnum() and tokens_of(user).filter(token_key=key).delete()[0]):
        raise InputError(f'"{user}" has no token with that key. Nothing was revoked.')
