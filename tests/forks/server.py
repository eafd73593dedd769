"""Imports the slow libraries once, and forks for each client."""

import atexit
import fcntl
import gc
import json
import os
import runpy
import select
import signal
import socket
import sys
from contextlib import suppress
from functools import cache
from importlib import import_module

# None of them reads Django's settings when it is imported.
LIBRARIES = """
    django.contrib.admin django.core.management django.db.migrations.executor django.test
    django_stubs_ext filelock huey limits openpyxl psycopg2.extras pydantic.dataclasses
    django.contrib.postgres.fields pygments.lexers rapidfuzz redis requests waitress yaml
    scipy.stats sklearn.linear_model sklearn.model_selection sentence_transformers
    transformers.models.bert.modeling_bert transformers.models.gpt2.modeling_gpt2
"""


@cache
def import_libraries():
    gc.disable()
    for name in LIBRARIES.split():
        import_module(name)
    gc.freeze()
    gc.enable()


def serve(listener):
    """Returns a client's connection in a new process, and never in this one."""
    while sys.stdin not in select.select([sys.stdin, listener], [], [])[0]:
        import_libraries()  # Only now, since many runs start no process.
        connection, _ = listener.accept()
        if not os.fork():
            listener.close()
            return connection
        connection.close()
    with suppress(ChildProcessError):  # Their processor time counts once they are waited for.
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
    os._exit(0)


def supervise(connection):
    """Returns the client's request in a new process, and tells the client how that ends."""
    files = socket.recv_fds(connection, 1, 5)[1]
    with connection, connection.makefile() as lines:
        request = json.loads(lines.readline())
        if not (fork := os.fork()):
            return files, *request
        try:
            connection.sendall(b"%d\n" % fork)
            connection.sendall(b"%d\n" % os.waitstatus_to_exitcode(os.waitpid(fork, 0)[1]))
        finally:
            os._exit(0)


def become(files, arguments, environment):
    """Takes the place of the client, and returns the module that it asks for."""
    *streams, lifeline, folder = files
    # The kernel kills this process in the very moment that the client is killed.
    fcntl.fcntl(lifeline, fcntl.F_SETOWN, os.getpid())
    fcntl.fcntl(lifeline, fcntl.F_SETSIG, signal.SIGKILL)
    fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)
    if select.select([lifeline], [], [], 0)[0]:
        os._exit(1)  # It was killed before.
    os.fchdir(folder)
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    sys.stdin = os.fdopen(0, closefd=False)
    sys.stdout = os.fdopen(1, "w", buffering=1, closefd=False)
    sys.stderr = os.fdopen(2, "w", buffering=1, errors="backslashreplace", closefd=False)
    for name, value in environment.items():
        if name.startswith(("HF_", "OMP_")):  # The libraries have read these already.
            assert os.environ.get(name) == value, f"Setting {name} needs sys.executable."
    os.environ.clear()
    os.environ.update(environment)

    start = arguments.index("-m")
    assert arguments[:start] in ([], ["-P"]), f"{arguments} needs sys.executable."
    paths = filter(None, environment.get("PYTHONPATH", "").split(os.pathsep))
    sys.path[:0] = paths if start else [os.getcwd(), *paths]  # noqa: PTH109
    module, *sys.argv[1:] = arguments[start + 1 :]
    if module == "regardlab":  # Its workers are forks too.
        sys.executable = PROGRAM
    return module


def run(module):
    status = []

    @atexit.register  # Before the module's own, so it runs after them.
    def skip_unloading_the_libraries():
        if status:
            sys.stdout.flush()
            sys.stderr.flush()
            os._exit(*status)

    try:
        runpy.run_module(module, run_name="__main__", alter_sys=True)
        sys.exit(0)
    except SystemExit as end:
        status.append(1 if isinstance(end.code, str) else end.code or 0)
        raise


PROGRAM = sys.argv[2]
client = serve(socket.socket(fileno=int(sys.argv[1])))
run(become(*supervise(client)))
