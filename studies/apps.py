from typing import Any

from django.apps import AppConfig
from django.contrib.auth.signals import user_logged_in
from django.http import HttpRequest


class StudiesConfig(AppConfig):
    name = "studies"

    def ready(self) -> None:
        user_logged_in.connect(_clear_expired_sessions)


def _clear_expired_sessions(request: HttpRequest, **signal: Any) -> None:
    """Signing in is what adds sessions, so this bounds them without a scheduled command."""
    request.session.clear_expired()
