import json
import os
import subprocess
import sys

import pytest
from django.core.management import get_commands, load_command_class

from regardlab import __version__, cli
from tests.processes import ROOT


def python(*arguments, cwd, home):
    """In a new interpreter, since what it imports and from where is the point."""
    variables = os.environ | {
        "DJANGO_SETTINGS_MODULE": "regardlab.settings",
        "REGARDLAB_HOME": str(home),
        "PYTHONPATH": str(ROOT),
    }
    command = [sys.executable, *arguments]
    return subprocess.run(command, cwd=cwd, env=variables, capture_output=True, text=True)


def test_the_overview_gives_each_commands_own_summary():
    ours = {name: app for name, app in get_commands().items() if app.split(".")[0] in cli.APPS}
    summaries = {
        name.replace("_", "-"): load_command_class(app, name).help.partition("\n")[0]
        for name, app in sorted(ours.items())
    }
    listed = [line.split(maxsplit=1) for line in cli.overview().splitlines() if line[:1] == " "]
    assert len(listed) > 20 and listed == [list(pair) for pair in summaries.items()]


@pytest.mark.parametrize(
    ("arguments", "start"), [([], "Usage:"), (["--help"], "Usage:"), (["--version"], __version__)]
)
def test_the_overview_and_the_version_need_no_django_and_no_data_folder(arguments, start, tmp_path):
    options = ("-X", "importtime", "-m", "regardlab")
    result = python(*options, *arguments, cwd=tmp_path, home=tmp_path / "home")
    assert result.returncode == 0 and result.stdout.startswith(start)
    imported = {line.split()[-1] for line in result.stderr.splitlines()}
    assert "regardlab.cli" in imported and not imported & {"django", "numpy", "pydantic"}
    assert list(tmp_path.iterdir()) == []


def test_a_command_runs_in_a_folder_with_the_users_own_audit_and_modeling(tmp_path):
    for name in ("audit.py", "modeling.py"):
        (tmp_path / name).write_text("raise SystemExit('A script of the researcher.')")
    (tmp_path / "rows.csv").write_text("group,label\n" + "a,negative\nb,positive\n" * 20)
    command = ("-m", "regardlab", "compare", "rows.csv", "--json")
    result = python(*command, cwd=tmp_path, home=tmp_path / "home")
    assert result.returncode == 0, result.stderr
    assert json.loads(result.stdout)["verdict"] == "differs"
