"""What programs can be written against, as JSON that a later version is compared with."""

import argparse
import hashlib
import inspect
import json
from functools import cached_property
from pkgutil import resolve_name

from django.core.management import get_commands, load_command_class

import regardlab
from regardlab.cli import APPS
from regardlab.server import api_docs
from tests.processes import ROOT
from tests.releases.stored import RELEASES, read
from tests.routes import PARAMETER, routes


def describe():
    released = [name for each in RELEASES for name in read(each / "interface.json.gz")["python"]]
    interface = {
        "openapi": json.loads(api_docs.schema_json()),
        "commands": {
            name: _flags(app, name) for name, app in get_commands().items() if app in APPS
        },
        "routes": sorted(PARAMETER.sub("<>", route) for route in routes()),
        "python": dict(_signatures(sorted({*released, *_library()}))),
        "migrations": {
            path.relative_to(ROOT).as_posix(): _hash(path)
            for app in APPS
            for path in sorted((ROOT / app).glob("**/migrations/0*.py"))
        },
    }
    return json.loads(json.dumps(interface))


def _flags(app, name):
    parser = load_command_class(app, name).create_parser("regardlab", name)
    actions = [action for action in parser._actions if action.help != argparse.SUPPRESS]
    positional = [action for action in actions if not action.option_strings]
    return {
        flag: {
            "required": action.required and action.nargs not in ("*", "?"),
            "values": action.nargs,
            "choices": action.choices and list(action.choices),
        }
        for action in actions
        for flag in action.option_strings or [f"argument {positional.index(action) + 1}"]
    }


def _signatures(names):
    """Of those that can be imported. Job handlers are among them, which stored jobs name."""
    for name in names:
        try:
            value = resolve_name(name)
        except (ImportError, AttributeError):
            continue
        yield name, _parameters(_function(value))


def _library():
    """From 0.2.0 on, the only Python names that a release adds to its promise."""
    for name in regardlab.__all__:
        yield f"regardlab.{name}"


def _function(member):
    is_property = isinstance(member, property | cached_property)
    inner = ("fget", "func") if is_property else ("__func__",)
    return next((getattr(member, name) for name in inner if hasattr(member, name)), member)


def _is_ours(function):
    return inspect.isfunction(function) and function.__module__.partition(".")[0] in APPS


def _parameters(value):
    function = value.__init__ if inspect.isclass(value) else inspect.unwrap(value)
    parameters = inspect.signature(function).parameters.values() if _is_ours(function) else ()
    return {
        each.name: {
            "required": each.default is each.empty and not each.kind.name.startswith("VAR"),
            "position": None if "POSITIONAL" not in each.kind.name else position,
        }
        for position, each in enumerate(parameters)
    }


def _hash(path):
    return hashlib.sha256(path.read_text(encoding="utf-8").encode()).hexdigest()
