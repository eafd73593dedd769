"""Starts the tests' processes as forks of one that has imported the slow libraries already.

`PYTHON -m MODULE …` behaves as `sys.executable -m MODULE …` does, and saves up to ten seconds.
Regardlab and its settings are still imported anew each time. A test of what a process imports, or
from where, needs `sys.executable`. So does everything without pytest-xdist, or not on Linux.
"""

import os
import shlex
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path
from socket import AF_UNIX, socket

import pytest

VARIABLE = "REGARDLAB_TEST_PYTHON"
PYTHON = os.environ.get(VARIABLE, sys.executable)
FOLDER = Path(__file__).parent


@contextmanager
def fork_server():
    """Gives the path of a program to run in place of Python."""
    with tempfile.TemporaryDirectory(prefix="regardlab-") as folder, socket(AF_UNIX) as listener:
        program, address = Path(folder, "python"), f"{folder}/socket"
        client = [sys.executable, "-IS", str(FOLDER / "client.py"), address]
        program.write_text(f'#!/bin/sh\nexec {shlex.join(client)} "$@"\n')
        program.chmod(0o700)
        listener.bind(address)
        listener.listen()
        command = [sys.executable, "-P", FOLDER / "server.py", str(listener.fileno()), program]
        # It ends when its standard input is closed.
        with subprocess.Popen(command, stdin=subprocess.PIPE, pass_fds=[listener.fileno()]):
            yield str(program)


@pytest.hookimpl(wrapper=True)
def pytest_cmdline_main(config):
    if sys.platform != "linux" or VARIABLE in os.environ or not config.getoption("numprocesses"):
        return (yield)
    with fork_server() as program:
        os.environ[VARIABLE] = program  # The processes that run the tests start after this.
        return (yield)
