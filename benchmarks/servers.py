"""Throwaway PostgreSQL and Redis servers on the loopback interface, for benchmarks and tests."""

import os
import shutil
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def wait_until(condition: Callable[[], T], seconds: float = 120) -> T:
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"The condition did not come true within {seconds} seconds.")
        time.sleep(0.05)
    return result


def postgresql_programs() -> Path | None:
    """The folder of the server's programs: on the PATH, or where Debian keeps them."""
    found = shutil.which("initdb") or max(
        Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None
    )
    return Path(found).resolve().parent if found else None


def are_installed() -> bool:
    return bool(postgresql_programs() and shutil.which("redis-server"))


class PostgreSQL:
    def __init__(self, folder: Path) -> None:
        self.folder, self.port = folder, free_port()
        self.url = f"postgres://regardlab@127.0.0.1:{self.port}/postgres"
        self.user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root.
        if self.user:
            shutil.chown(folder, self.user)
        self._run("initdb", "-Uregardlab", "-Atrust", "-EUTF8", "--no-locale", "--no-sync")

    @property
    def is_running(self) -> bool:
        return is_listening(self.port)

    def start(self) -> None:
        options = f"-h 127.0.0.1 -p {self.port} -k '' -N 200"
        self._run("pg_ctl", "-o", options, "-l", os.devnull, "-w", "start")

    def stop(self) -> None:
        """Without a clean shutdown, as in a crash."""
        if self.is_running:
            self._run("pg_ctl", "-m", "immediate", "stop")

    def _run(self, program: str, *arguments: str) -> None:
        command = [f"{postgresql_programs()}/{program}", "-D", f"{self.folder}/data", *arguments]
        subprocess.run(
            command, user=self.user, cwd=self.folder, check=True, stdout=subprocess.DEVNULL
        )


class Redis:
    def __init__(self, folder: Path) -> None:
        self.folder, self.port = folder, free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"

    def start(self) -> None:
        command = ["redis-server", "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        self.process = subprocess.Popen(command, cwd=self.folder, stdout=subprocess.DEVNULL)
        wait_until(lambda: is_listening(self.port))

    def stop(self) -> None:
        """Forgets everything."""
        self.process.kill()
        self.process.wait()


Server = TypeVar("Server", PostgreSQL, Redis)


@contextmanager
def running(kind: type[Server], under: Path | None = None) -> Iterator[Server]:
    if not are_installed():
        raise SystemExit("This needs PostgreSQL's and Redis's servers. Install them.")
    with tempfile.TemporaryDirectory(prefix="regardlab-server-", dir=under) as folder:
        server = kind(Path(folder))
        server.start()
        try:
            yield server
        finally:
            server.stop()
