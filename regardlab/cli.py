"""The `regardlab` command: Django's commands, spelt with hyphens, and ours listed first."""

import io
import os
import sys

import django
from django.core.management import execute_from_command_line, get_commands, load_command_class

from regardlab import __version__

APPS = ("regardlab", "studies", "surveys", "annotation", "modeling", "audit")


def overview() -> str:
    django.setup()
    lines = ["Usage: regardlab COMMAND [--json] [--help] ...", ""]
    for name, app in sorted(get_commands().items()):
        if app in APPS:
            summary = load_command_class(app, name).help.partition("\n")[0]
            lines.append(f"  {name.replace('_', '-'):<19}{summary}")
    return "\n".join([*lines, "", "Django's own commands work too; `regardlab help` lists them."])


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
        execute_from_command_line(["regardlab", name.replace("-", "_"), *arguments])
