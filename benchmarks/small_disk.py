"""A small file system that a benchmark can fill, seen by no other process. Linux only."""

import os
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

INSIDE = "REGARDLAB_BENCHMARK_OWN_MOUNTS"
SIZE = "600m"


def enter_own_mounts() -> None:
    """Starts this program again in a mount namespace of its own, unless it is in one."""
    if INSIDE in os.environ:
        return
    as_user = [] if os.geteuid() == 0 else ["--map-current-user", "--keep-caps"]
    unshare = ["unshare", "--mount", *as_user]
    if not shutil.which("unshare") or subprocess.call([*unshare, "true"]):
        raise SystemExit("A full disk needs `unshare --mount`. Name the other faults with --only.")
    os.execvpe(
        "unshare", [*unshare, sys.executable, *sys.orig_argv[1:]], os.environ | {INSIDE: "1"}
    )


@contextmanager
def small_disk() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="regardlab-disk-") as folder:
        subprocess.run(["mount", "-t", "tmpfs", "-o", f"size={SIZE}", "tmpfs", folder], check=True)
        try:
            yield Path(folder)
        finally:
            subprocess.run(["umount", "--lazy", folder], check=True)


@contextmanager
def filled(disk: Path) -> Iterator[None]:
    """Takes every free byte of a `small_disk`, and any that becomes free, until the end."""
    ballast, over = disk / "ballast", threading.Event()

    def fill() -> None:
        with ballast.open("ab", buffering=0) as file:
            while not over.wait(0.01):
                with suppress(OSError):
                    while file.write(bytes(1 << 20)):
                        pass

    filler = threading.Thread(target=fill)
    filler.start()
    try:
        yield
    finally:
        over.set()
        filler.join()
        ballast.unlink()
