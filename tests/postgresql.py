"""Throwaway PostgreSQL and Redis servers. `python -m tests.postgresql …` runs pytest on them."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path


def programs():
    """The folder of the server's programs: on the PATH, or where Debian keeps them."""
    found = shutil.which("initdb") or max(
        Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None
    )
    return Path(found).resolve().parent if found else None


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class PostgreSQL:
    def __init__(self, folder):
        self.folder, self.port = folder, free_port()
        self.url = f"postgres://regardlab@127.0.0.1:{self.port}/postgres"
        self.user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root.
        if self.user:
            shutil.chown(folder, self.user)
        self._run("initdb", "-Uregardlab", "-Atrust", "-EUTF8", "--no-locale", "--no-sync")

    def start(self):
        options = f"-h 127.0.0.1 -p {self.port} -k {self.folder} -N 200"
        self._run("pg_ctl", "-o", options, "-l", f"{self.folder}/log", "-w", "start")

    def stop(self):
        """Without a clean shutdown, as in a crash."""
        self._run("pg_ctl", "-m", "immediate", "stop")

    def _run(self, program, *arguments):
        command = [programs() / program, "-D", f"{self.folder}/data", *arguments]
        subprocess.run(
            command, user=self.user, cwd=self.folder, check=True, stdout=subprocess.DEVNULL
        )


class Redis:
    def __init__(self, folder):
        self.folder, self.port = folder, free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"

    def start(self):
        command = ["redis-server", "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        self.process = subprocess.Popen(command, cwd=self.folder, stdout=subprocess.DEVNULL)

    def stop(self):
        """Forgets everything."""
        self.process.kill()
        self.process.wait()


@contextmanager
def running(kind):
    with tempfile.TemporaryDirectory(prefix="regardlab-server-") as folder:
        instance = kind(folder)
        instance.start()
        try:
            yield instance
        finally:
            instance.stop()


@contextmanager
def server():
    """Yields the URL of an empty PostgreSQL database."""
    with running(PostgreSQL) as postgresql:
        yield postgresql.url


def run_pytest(*arguments):
    with server() as url, running(Redis) as redis:
        urls = {"REGARDLAB_TEST_DATABASE_URL": url, "REGARDLAB_TEST_REDIS_URL": redis.url}
        return subprocess.call([sys.executable, "-m", "pytest", *arguments], env=os.environ | urls)


if __name__ == "__main__":
    sys.exit(run_pytest(*sys.argv[1:]))
