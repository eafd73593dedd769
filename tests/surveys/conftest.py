from datetime import timedelta

import pytest
from django.apps import apps
from django.utils import timezone

from surveys.setup.configuration import create_survey


@pytest.fixture
def survey(study):
    return create_survey(study, tasks_per_participant=3, quota=30)


@pytest.fixture
def wait(monkeypatch):
    """Moves the clock forward: `wait(days=1)`."""

    def move(**duration):
        before = timezone.now
        monkeypatch.setattr(timezone, "now", lambda: before() + timedelta(**duration))

    return move


@pytest.fixture
def stored():
    """Everything in the database, as one text."""
    return lambda: repr([list(model._base_manager.values()) for model in apps.get_models()])
