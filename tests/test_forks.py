"""A fork must be as good as a process, or the tests that kill workers would prove nothing."""

import os
import signal
import subprocess

import pytest

from tests.forks import PYTHON


@pytest.fixture
def start(tmp_path):
    def start_module(source):
        (tmp_path / "program.py").write_text(f"import os, signal, sys\n{source}")
        command, variables = [PYTHON, "-m", "program", "ä b"], os.environ | {"WORD": "given"}
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        return subprocess.Popen(command, cwd=tmp_path, env=variables, text=True, **pipes)

    return start_module


def test_it_has_the_callers_arguments_folder_environment_and_streams(start, tmp_path):
    process = start("print(sys.argv[1:], os.getcwd(), os.environ['WORD']); sys.exit(input())")
    assert process.communicate("Why.") == (f"['ä b'] {tmp_path} given\n", "Why.\n")
    assert process.returncode == 1


@pytest.mark.parametrize("name", ["SIGTERM", "SIGKILL"])
def test_a_signal_ends_it(start, name):
    with start("print('ready', flush=True); signal.pause()") as process:
        assert process.stdout.readline() == "ready\n"
        process.send_signal(signal.Signals[name])
        assert process.communicate(timeout=60) == ("", "")  # Nothing holds the pipes any more.
    assert process.returncode == -signal.Signals[name]
