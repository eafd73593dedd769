"""The README's two commands, in a clean clone of HEAD with an empty home folder, on each Python.

Each Python installs everything anew and runs all tests, so this takes long.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import httpx

ROOT = Path(__file__).parents[1]
OWN_VARIABLES = (
    *("REGARDLAB_", "DJANGO_", "DATABASE_URL", "REDIS_URL"),
    *("XDG_", "HF_HOME", "HF_HUB_CACHE", "PYTHON", "VIRTUAL_ENV"),
)


def try_out(python: str, test_arguments: list[str]) -> dict[str, Any]:
    with tempfile.TemporaryDirectory(prefix="regardlab-clone-") as folder:
        clone, home = Path(folder, "regardlab"), Path(folder, "home")
        home.mkdir()
        subprocess.run(["git", "clone", "--quiet", ROOT, clone], check=True)
        kept = {k: v for k, v in os.environ.items() if not k.startswith(OWN_VARIABLES)}
        place: dict[str, Any] = {"cwd": clone, "env": kept | {"HOME": str(home), "PYTHON": python}}
        start = time.monotonic()
        demo = demo_works(place)
        middle = time.monotonic()
        test = subprocess.call(["scripts/test", *test_arguments], stdout=sys.stderr, **place) == 0
        version = subprocess.check_output([clone / ".venv/bin/python", "--version"], text=True)
    seconds = {"demo": round(middle - start), "test": round(time.monotonic() - middle)}
    return {"python": version.split()[1], "demo": demo, "test": test, "seconds": seconds}


def demo_works(place: dict[str, Any]) -> bool:
    """Whether each link that the demo prints leads to a page."""
    command = ["scripts/demo", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **place) as demo:
        assert demo.stdout
        try:
            printed = ""
            for line in demo.stdout:
                printed += line
                if line == "}\n":
                    return all(map(_opens, json.loads(printed).values()))
            return False
        finally:
            demo.terminate()


def _opens(link: str) -> bool:
    """Only the bare address, which signs nobody in, may lead to the sign-in page."""
    page = httpx.get(link, follow_redirects=True, timeout=60, trust_env=False)
    return page.is_success and (page.url.path != "/sign-in/" or httpx.URL(link).path == "/")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other arguments go to pytest.")
    parser.add_argument("--python", action="append", help="default: python3.11 and python3.13")
    options, test_arguments = parser.parse_known_args()
    pythons = options.python or ["python3.11", "python3.13"]
    runs = [try_out(python, test_arguments) for python in pythons]
    works = all(run["demo"] and run["test"] for run in runs)
    print(json.dumps({"works": works, "runs": runs}))
    sys.exit(0 if works else 1)


if __name__ == "__main__":
    main()
