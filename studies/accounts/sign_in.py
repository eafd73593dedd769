"""Accounts and their sign-in links."""

from urllib.parse import urlencode

from django.conf import settings
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.db import transaction
from django.urls import reverse
from django.utils.crypto import salted_hmac
from sesame.utils import get_parameters

from studies.accounts.tokens import tokens_of
from studies.core.errors import InputError
from studies.models import MemberInvitation, User

LOCAL_RESEARCHER = "researcher"
PASSWORD_BACKEND = "django.contrib.auth.backends.ModelBackend"


def save_account(username: str, password: str | None = None) -> User:
    """For the operator: make a researcher's account, or change its password."""
    user = User.objects.filter(username=username).first() or User(username=username, is_staff=True)
    if not user.is_staff:
        raise InputError(f'"{username}" is a rater’s account. Choose another name.')
    if password is not None or not user.pk:
        _with_password(user, password).save()
    return user


def new_account(username: str, password: str) -> User:
    """For someone who was invited. Unsaved, since hashing is too slow for a transaction."""
    if username.casefold() == LOCAL_RESEARCHER:
        raise InputError(f'"{username}" owns the studies that commands make. Choose another name.')
    return _with_password(User(username=username, is_staff=True), password)


@transaction.atomic
def reset_account(user: User) -> None:
    """Ends every way in: the password, with it all links and sessions, tokens and invitations."""
    _with_password(user, None).save()
    tokens_of(user).delete()
    MemberInvitation.objects.filter(created_by=user).delete()


def _with_password(user: User, password: str | None) -> User:
    """Without one, the account signs in by link."""
    try:
        if password is not None:
            validate_password(password, user)
        user.set_password(password)
        user.full_clean()
    except ValidationError as error:
        raise InputError(f'The account "{user}": {" ".join(error.messages)}') from None
    return user


def local_researcher() -> User:
    """The owner of studies made on the command line."""
    return save_account(LOCAL_RESEARCHER)


def sign_in_link(user: User, path: str = "/") -> str:
    """A link that signs the user in, for a day, and leads to the path."""
    query = urlencode({**get_parameters(user), "next": path})
    return f"{settings.REGARDLAB_URL}{reverse('login-link')}?{query}"


def setup_token() -> str | None:
    """The secret of the page that makes the first account, for as long as there is none."""
    if User.objects.filter(is_staff=True).exists():
        return None
    return salted_hmac("first account", "", algorithm="sha256").hexdigest()[:32]
