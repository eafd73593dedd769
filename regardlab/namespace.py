"""Keeps the library apart from a user's own `audit.py` or `modeling.py`.

Regardlab's packages have plain names. If a module of the user's would be found in place of one,
the library imports all of them under a private name, and the plain one stays the user's.
"""

import builtins
import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import module_from_spec
from pathlib import Path
from types import ModuleType
from typing import Any

PACKAGES = ("regardlab", "studies", "surveys", "annotation", "modeling", "audit")
PRIVATE = "_regardlab"
ROOT = Path(__file__).resolve().parents[1]


def is_shadowed() -> bool:
    for name in PACKAGES:
        spec = sys.modules[name].__spec__ if name in sys.modules else PathFinder.find_spec(name)
        if not spec or not spec.origin or Path(spec.origin).resolve().parent != ROOT / name:
            return True
    return False


def import_own(name: str) -> ModuleType:
    if PRIVATE not in sys.modules and not is_shadowed():
        for package in PACKAGES:  # A file that the user writes later must not take one's place.
            import_module(package)
        return import_module(name)
    if PRIVATE not in sys.modules:
        spec = ModuleSpec(PRIVATE, None, is_package=True)
        spec.submodule_search_locations = [str(ROOT)]
        sys.modules[PRIVATE] = module_from_spec(spec)
        sys.meta_path.insert(0, _Finder())
    return import_module(f"{PRIVATE}.{name}")


class _Finder:
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name.startswith(f"{PRIVATE}.") else None
        if spec and spec.origin:
            spec.loader = _Loader(name, spec.origin)
        return spec


class _Loader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__builtins__"] = {**vars(builtins), "__import__": _import}
        super().exec_module(module)


def _import(
    name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
) -> ModuleType:
    """The import statement, for our modules alone."""
    package = name.partition(".")[0]
    if level or package not in PACKAGES:
        return builtins.__import__(name, globals, locals, fromlist, level)
    module = builtins.__import__(f"{PRIVATE}.{name}", globals, locals, fromlist)
    return module if fromlist else getattr(module, package)
