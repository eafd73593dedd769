import json
import os
import subprocess
import sys

import pytest
from django.core.management import CommandError, call_command
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

from regardlab import environment
from tests.forks import PYTHON
from tests.processes import ROOT


def regardlab(*arguments, home, python=PYTHON, **variables):
    variables = os.environ | {
        "DJANGO_SETTINGS_MODULE": "regardlab.settings",
        "REGARDLAB_HOME": str(home),
        "DATABASE_URL": "",
        **variables,
    }
    command = [python, "-m", "regardlab", *map(str, arguments)]
    return subprocess.run(command, cwd=ROOT, env=variables, capture_output=True, text=True)


def test_the_migrations_match_the_models(db):
    call_command("makemigrations", check=True, dry_run=True)


def test_the_web_process_imports_no_torch_and_no_other_slow_library(tmp_path):
    code = "import regardlab.wsgi, regardlab.urls, sys; "
    code += "print({'torch', 'sklearn', 'scipy.stats', 'matplotlib'} & set(sys.modules))"
    result = regardlab("shell", "--no-imports", "-c", code, home=tmp_path, python=sys.executable)
    assert result.stdout == "set()\n"


def test_the_deployment_check_is_clean_behind_tls(tmp_path):
    arguments = ("check", "--deploy", "--fail-level", "WARNING")
    result = regardlab(*arguments, home=tmp_path, REGARDLAB_URL="https://regard.example.org")
    assert result.returncode == 0, result.stderr


def test_a_command_sets_up_its_database_and_fails_with_one_message(tmp_path):
    link = json.loads(regardlab("link", "--json", home=tmp_path).stdout)["link"]
    assert link.startswith("http://127.0.0.1:8000/sign-in/link/?")
    assert (tmp_path / "secret-key").stat().st_mode & 0o077 == 0
    failed = regardlab("link", "nobody", home=tmp_path)
    assert (failed.returncode, failed.stdout) == (1, "")
    assert failed.stderr == 'No researcher is called "nobody".\n'


def test_the_health_check_answers_under_the_content_policy(client, db):
    response = client.get("/health/")
    assert response.json().items() >= {"database": True, "worker": False}.items()
    assert "default-src 'self'" in response.headers["Content-Security-Policy"]


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("REGARDLAB_URL", "regard.example.org"),
        ("REGARDLAB_URL", "https://example.org/regardlab"),
        ("DATABASE_URL", "mysql://lab:hunter2@127.0.0.1/lab"),
        ("DATABASE_URL", "postgres://lab:hunter2#@127.0.0.1/lab"),
        ("REDIS_URL", "127.0.0.1:6379"),
        ("REGARDLAB_JOB_STALE_SECONDS", "1m"),
    ],
)
def test_a_bad_setting_is_named_in_one_line_without_its_password(name, value, tmp_path):
    result = regardlab("link", home=tmp_path, **{name: value})
    assert result.returncode == 1
    assert result.stderr.startswith(name) and result.stderr.count("\n") == 1
    assert "hunter2" not in result.stderr


def test_the_public_address_is_written_as_browsers_write_it(monkeypatch):
    monkeypatch.setenv("REGARDLAB_URL", " HTTPS://Regard.Example.org:443/ ")
    assert environment.public_url() == "https://regard.example.org"


def test_the_database_of_a_newer_version_is_not_touched(db):
    MigrationRecorder(connection).record_applied("surveys", "9999_later")
    with pytest.raises(CommandError, match=r"newer Regardlab.*surveys\.9999_later"):
        call_command("link")
