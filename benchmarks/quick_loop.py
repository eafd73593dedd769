"""How long a developer waits, at HEAD and at release 0.1.0, one after the other on this machine.

Both are cloned and set up first, which is not timed. Each whole test run starts with the tools'
caches empty, and the quick run follows with them filled, as it does while one works. Pretrained
models come from the user's cache, so run the tests once before. Use an idle machine.
"""

import argparse
import json
import os
import re
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parents[1]
RELEASE = "b990fa0"
PARTS = ("lines", "help", "test", "quick")
PACKAGES = ("regardlab", "studies", "surveys", "annotation", "modeling", "audit")
OWN_VARIABLES = ("REGARDLAB_", "DJANGO_", "DATABASE_URL", "REDIS_URL", "PYTHONPATH", "VIRTUAL_ENV")
ENVIRONMENT = {k: v for k, v in os.environ.items() if not k.startswith(OWN_VARIABLES)}
HELP_RUNS = 7


def git(folder: Path, *arguments: str) -> str:
    return subprocess.check_output(["git", "-C", folder, *arguments], text=True).strip()


def check_out(revision: str, clone: Path) -> None:
    if not clone.exists():
        git(clone.parent, "clone", "--quiet", "--no-checkout", str(ROOT), clone.name)
    git(clone, "fetch", "--quiet", str(ROOT), "HEAD")
    git(clone, "checkout", "--quiet", "--force", "--detach", git(ROOT, "rev-parse", revision))
    shared, link = ROOT.parent / "shared", clone.parent / "shared"
    if shared.is_dir() and not link.exists():
        link.symlink_to(shared)


def count_lines(clone: Path) -> dict[str, int]:
    """Of tracked files, blank lines and comments included."""

    def total(*patterns: str) -> int:
        names = git(clone, "ls-files", "-z", "--", *patterns).split("\0")
        return sum((clone / name).read_bytes().count(b"\n") for name in names if name)

    return {
        "python": total(*(f"{package}/*.py" for package in PACKAGES), ":!*/migrations/*"),
        "templates": total("templates", *(f"{package}/templates" for package in PACKAGES)),
    }


def time_help(clone: Path) -> dict[str, float]:
    seconds, megabytes = [], []
    with tempfile.TemporaryDirectory() as home:
        for _ in range(HELP_RUNS):
            start = time.monotonic()
            with subprocess.Popen(
                [clone / ".venv/bin/regardlab", "--help"],
                env=ENVIRONMENT | {"REGARDLAB_HOME": home},
                stdout=subprocess.DEVNULL,
            ) as process:
                _, status, usage = os.wait4(process.pid, 0)
            if status:
                sys.exit(f"`regardlab --help` fails in {clone}.")
            seconds.append(time.monotonic() - start)
            megabytes.append(usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))
    return {
        "seconds": round(statistics.median(seconds), 3),
        "megabytes": round(statistics.median(megabytes), 1),
    }


def time_tests(clone: Path, *arguments: str) -> dict[str, Any]:
    command, outcomes = ["scripts/test", *arguments], {}
    start, used = time.monotonic(), _processor_seconds()
    with subprocess.Popen(
        command, cwd=clone, env=ENVIRONMENT, stdout=subprocess.PIPE, text=True
    ) as run:
        for line in run.stdout or ():
            print(line, end="", file=sys.stderr)
            if re.fullmatch(r"=+ \d+ \w+.* in [\d.]+s.* =+\n", line):  # pytest's last line
                outcomes = {word: int(count) for count, word in re.findall(r"(\d+) ([a-z]+)", line)}
    return {
        "succeeded": run.returncode == 0,
        "seconds": round(time.monotonic() - start),
        "processor_seconds": round(_processor_seconds() - used),
        **({"passed": 0, "skipped": 0} | outcomes),
    }


def _processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(folder: Path, parts: list[str]) -> dict[str, Any]:
    clones = {"before": folder / "before", "after": folder / "after"}
    for clone, revision in zip(clones.values(), (RELEASE, "HEAD"), strict=True):
        check_out(revision, clone)
        git(clone, "clean", "--quiet", "-dfx", "--exclude=/.venv")
        if parts != ["lines"]:
            subprocess.run(["scripts/setup"], cwd=clone, env=ENVIRONMENT, check=True)
    result: dict[str, Any] = {
        "commits": {name: git(c, "rev-parse", "--short", "HEAD") for name, c in clones.items()},
        "cores": os.cpu_count(),
    }
    # The tests come first, while nothing has filled a cache.
    for part, function in (("test", time_tests), ("help", time_help), ("lines", count_lines)):
        if part in parts:
            figures: dict[str, Any] = {name: function(clone) for name, clone in clones.items()}
            if part != "lines":
                ratio = figures["after"]["seconds"] / figures["before"]["seconds"]
                figures["ratio"] = round(ratio, 3)
            result[part] = figures
            print(f"{part}: {figures}", file=sys.stderr)
    if "quick" in parts:
        result["quick"] = time_tests(clones["after"], "--quick")
    return result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, help="keep the clones here, or use those kept")
    parser.add_argument(
        "--only",
        nargs="*",
        choices=PARTS,
        default=list(PARTS),
        help="the parts to measure; with none, the clones are only set up",
    )
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="regardlab-loop-") as temporary:
        folder = (options.folder or Path(temporary)).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        result = measure(folder, options.only)
    print(json.dumps(result))
    runs = [*result.get("test", {}).values(), result.get("quick")]
    sys.exit(0 if all(run["succeeded"] for run in runs if isinstance(run, dict)) else 1)


if __name__ == "__main__":
    main()
