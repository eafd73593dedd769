import pytest
from django.test import Client

from studies.accounts.tokens import create_token


class Api:
    """A script with a token, which fails on any status but the expected one."""

    def __init__(self, user, study):
        headers = {"Authorization": f"Bearer {create_token(user)[1]}"}
        self.client = Client(enforce_csrf_checks=True, headers=headers)
        self.base = f"/api/studies/{study.slug}/"

    def send(self, method, path, status=200, **body):
        url = path if path.startswith("/") else self.base + path
        data = {} if method == "get" else {"data": body, "content_type": "application/json"}
        return self._read(getattr(self.client, method)(url, **data), status)

    def get(self, path, status=200):
        return self.send("get", path, status)

    def post(self, path, status=200, **body):
        return self.send("post", path, status, **body)

    def upload(self, path, status=200, **fields):
        return self._read(self.client.post(self.base + path, fields), status)

    def _read(self, response, status):
        assert response.status_code == status, response.content
        is_json = response.get("Content-Type") == "application/json"
        return response.json() if is_json else response.content


@pytest.fixture
def api(researcher, study):
    return Api(researcher, study)
