"""Accounts and their sign-in links."""

from urllib.parse import urlencode

from django.conf import settings
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.urls import reverse
from django.utils.crypto import salted_hmac
from sesame.utils import get_parameters

from studies.errors import InputError
from studies.models import User
from studies.tokens import tokens_of

LOCAL_RESEARCHER = "researcher"


def save_account(username: str, password: str | None = None) -> User:
    """Make a researcher's account, or change its password. Without one it signs in by link."""
    user = User.objects.filter(username=username).first() or User(username=username)
    user.is_staff = True  # Marks a researcher. The admin shows them their own studies alone.
    try:
        if password is not None:
            validate_password(password, user)
        if password is not None or not user.pk:
            user.set_password(password)
        user.full_clean()
    except ValidationError as error:
        raise InputError(f'The account "{username}": {" ".join(error.messages)}') from None
    user.save()
    if password is not None:
        tokens_of(user).delete()  # Whoever had the old way in may have made one.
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
