"""Makes the paths in `studies.old_paths` importable."""

import sys
from collections.abc import Sequence
from functools import partial
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pkgutil import resolve_name
from types import ModuleType
from typing import Any

from studies.old_paths import MODULES, NAMES

_WITH_MOVED_NAMES = {name.rpartition(".")[0] for name in NAMES}
_PACKAGES = {name.rpartition(".")[0] for name in MODULES}


def install() -> None:
    # Under another name (see `regardlab.namespace`), the old paths may be the user's own modules.
    if __name__ == "studies.old_imports":
        sys.meta_path.insert(0, _Finder())


class _Finder:
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name not in MODULES and name not in _WITH_MOVED_NAMES:
            return None
        # Below an old package, `path` is its successor's folder, whose files have other names.
        parent = name.rpartition(".")[0]
        is_current = sys.modules[parent].__name__ == parent if parent else True
        spec = PathFinder.find_spec(name, path) if is_current else None
        if spec and spec.origin:
            spec.loader = _Remaining(name, spec.origin)
            return spec
        return ModuleSpec(name, _Gone(), is_package=True)  # type: ignore[arg-type]


class _Remaining(SourceFileLoader):
    """For a path that still has a file, which no longer holds all of its old names."""

    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        _forward(module, self.name)


class _Gone:
    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        old = module.__name__
        successor = (name := MODULES.get(old)) and import_module(name)
        if successor and (old not in _PACKAGES or hasattr(successor, "__path__")):
            # The module itself and no copy, so that setting a name in it takes effect.
            sys.modules[old] = module = successor
        _forward(module, old)


def _forward(module: ModuleType, old: str) -> None:
    vars(module)["__getattr__"] = partial(_old_name, module, old)


def _old_name(module: ModuleType, old: str, name: str) -> Any:
    # Several old modules may have become this one.
    merged = (each for each, new in MODULES.items() if new == module.__name__)
    places = [old, module.__name__, *merged]
    successor = MODULES.get(old)
    if name == "__all__":  # For `from old import *`.
        moved = [n.rpartition(".")[2] for n in NAMES if n.rpartition(".")[0] in places]
        present = [*vars(module), *(vars(import_module(successor)) if successor else ())]
        return [each for each in (*present, *moved) if not each.startswith("_")]
    for each in places:
        if place := NAMES.get(f"{each}.{name}"):
            return resolve_name(place)
    # A package may stand where the module stood. Its own modules come first.
    is_own = name.startswith("__") or PathFinder.find_spec(name, vars(module).get("__path__", []))
    if successor and successor != module.__name__ and not is_own:
        return getattr(import_module(successor), name)
    raise AttributeError(f"module {old!r} has no attribute {name!r}")
