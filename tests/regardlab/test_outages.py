import errno
from types import SimpleNamespace

import pytest
from django.db import OperationalError, connection
from django.utils import timezone

from studies.models import Worker
from surveys.setup.configuration import create_survey

GONE = OperationalError("server closed the connection unexpectedly")
FULL = OSError(errno.ENOSPC, "No space left on device")


def failing_with(error):
    def fail(*query):
        raise error

    return connection.execute_wrapper(fail)


@pytest.mark.parametrize("error", [GONE, FULL])
def test_pages_and_the_api_ask_to_be_sent_again(error, study, signed_in):
    survey = create_survey(study)
    with failing_with(error):
        page, api = signed_in.get(survey.public_path), signed_in.get("/api/studies/")
    assert (page.status_code, api.status_code) == (503, 503)
    assert "Everything before your last entry is safe" in page.text
    assert "Try again" in api.json()["detail"] and api["Retry-After"] == "5"


def test_another_error_is_no_outage(study, signed_in):
    with (
        failing_with(PermissionError(errno.EACCES, "Permission denied")),
        pytest.raises(PermissionError),
    ):
        signed_in.get("/api/studies/")


@pytest.mark.parametrize(("free", "has_room"), [(2 * 10**9, True), (10**8, False)])
def test_the_health_check_warns_before_the_disk_is_full(free, has_room, client, db, monkeypatch):
    monkeypatch.setattr("shutil.disk_usage", lambda path: SimpleNamespace(free=free))
    response = client.get("/health/")
    assert (response.status_code, response.json()["disk"]) == (200, has_room)


def test_the_health_check_fails_without_the_database(client, db):
    with failing_with(GONE):
        response = client.get("/health/")
    assert (response.status_code, response.json()["database"]) == (503, False)


def test_the_health_check_wants_a_worker_for_each_lane(client, db):
    for urgent in (True, False):
        assert not client.get("/health/").json()["worker"]
        Worker.objects.create(heartbeat=timezone.now(), urgent=urgent)
    assert client.get("/health/").json()["worker"]
