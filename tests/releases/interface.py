"""What programs can be written against, as JSON that a later version is compared with."""

import argparse
import hashlib
import inspect
import json
from importlib import import_module

from django.core.management import get_commands, load_command_class

from regardlab import api_docs
from regardlab.cli import APPS
from tests.processes import ROOT
from tests.routes import PARAMETER, routes

# Programs reach these through routes and commands, and not by import.
BEHIND_ROUTES = {"admin", "api", "forms", "management", "migrations", "templatetags", "views"}


def describe():
    interface = {
        "openapi": json.loads(api_docs.schema_json()),
        "commands": {
            name: _flags(app, name) for name, app in get_commands().items() if app in APPS
        },
        "routes": sorted(PARAMETER.sub("<>", route) for route in routes()),
        "python": dict(entry for name in _modules() for entry in _callables(import_module(name))),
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


def _modules():
    for path in sorted(path for app in APPS for path in (ROOT / app).rglob("*.py")):
        parts = path.relative_to(ROOT).with_suffix("").parts
        if not BEHIND_ROUTES & set(parts) and parts[-1] != "__main__":
            yield ".".join(parts).removesuffix(".__init__")


def _callables(module):
    """Job handlers are among them, whose names and arguments stand in stored jobs."""
    for name, value in vars(module).items():
        is_own = getattr(value, "__module__", None) == module.__name__ and callable(value)
        if name.startswith("_") or not (is_own or name in getattr(module, "__all__", ())):
            continue
        yield f"{module.__name__}.{name}", _parameters(value)
        for member_name, member in vars(value).items() if inspect.isclass(value) else ():
            function = getattr(member, "__func__", None) or getattr(member, "fget", member)
            if not member_name.startswith("_") and _is_ours(function):
                yield f"{module.__name__}.{name}.{member_name}", _parameters(function)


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
