"""Accounts and their sign-in links."""

from urllib.parse import urlencode

from django.conf import settings
from django.urls import reverse
from sesame.utils import get_parameters

from studies.models import User


def local_researcher() -> User:
    """The owner of studies made on the command line. It has no password, only links."""
    user, created = User.objects.get_or_create(username="researcher", defaults={"is_staff": True})
    if created:
        user.set_unusable_password()
        user.save()
    return user


def sign_in_link(user: User, path: str = "/") -> str:
    """A link that signs the user in, for a day, and leads to the path."""
    query = urlencode({**get_parameters(user), "next": path})
    return f"{settings.REGARDLAB_URL}{reverse('login-link')}?{query}"
