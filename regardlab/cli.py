"""The `regardlab` command: Django's commands, spelt with hyphens, and ours listed first."""

import ast
import gc
import io
import os
import sys
from pathlib import Path

from regardlab import __version__
from regardlab.namespace import PACKAGES, ROOT

APPS = PACKAGES


def overview() -> str:
    paths = (path for app in APPS for path in (ROOT / app).glob("management/commands/[!_]*.py"))
    lines = ["Usage: regardlab COMMAND [--json] [--help] ...", ""]
    for path in sorted(paths, key=lambda path: path.stem):
        lines.append(f"  {path.stem.replace('_', '-'):<19}{_summary(path)}")
    return "\n".join([*lines, "", "Django's own commands work too; `regardlab help` lists them."])


def _summary(path: Path) -> str:
    """The first line of a command's `help`, from its source: importing it would start Django."""
    for node in ast.parse(path.read_bytes()).body:
        for statement in node.body if isinstance(node, ast.ClassDef) else ():
            match statement:
                case ast.Assign([ast.Name("help")], ast.Constant(str(text))):
                    return text.partition("\n")[0]
    return ""


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "regardlab.settings")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8")  # χ², α and umlauts, whatever the locale.
    name, *arguments = sys.argv[1:] or ["--help"]
    if name in ("-h", "--help"):
        print(overview())
    elif name == "--version":
        print(__version__)
    else:
        # Imports make a million objects that stay, so full collections find little: make them rare.
        gc.set_threshold(*gc.get_threshold()[:2], 100)
        from django.core.management import execute_from_command_line

        execute_from_command_line(["regardlab", name.replace("-", "_"), *arguments])
