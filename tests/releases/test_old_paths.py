"""The table of old and new paths, beyond the signatures that `test_interface` compares."""

import ast
import subprocess
import sys
from importlib import import_module
from pkgutil import resolve_name

import pytest

from regardlab.cli import APPS
from studies.old_paths import MODULES, NAMES
from tests.processes import ROOT


def exists(module):
    path = ROOT.joinpath(*module.split("."))
    return path.with_suffix(".py").exists() or (path / "__init__.py").exists()


def test_every_line_of_the_table_leads_somewhere():
    for old, new in MODULES.items():
        assert import_module(old) and (new is None or exists(new)), old
    for old, new in NAMES.items():
        assert resolve_name(old) == resolve_name(new), old


def test_an_old_module_is_the_new_one_and_no_copy():
    assert import_module("studies.tables.limits") is import_module("studies.core.tables.limits")
    assert resolve_name("studies.errors.InputError") is resolve_name("regardlab.InputError")
    with pytest.raises(ImportError):
        import_module("audit.statistics.nothing")


def test_a_star_import_gives_the_old_names():
    names = {}
    exec("from annotation.gold import *; from audit.regard import *", names)
    assert {"freeze_gold_set", "analyse_regard", "Tally"} <= names.keys()


def test_an_old_import_works_as_a_programs_first_line():
    script = (
        "from audit.statistics.comparison import compare, DIFFERS\n"
        "import audit.statistics.planning\n"
        "from studies import labels\n"
        "print(compare([[9, 1], [1, 9]], 'ab', 'xy').verdict == DIFFERS,"
        " audit.statistics.planning.MARGIN, labels.Regard(-1).word)"
    )
    result = subprocess.run(
        [sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True
    )
    assert result.stdout == "True 0.05 negative\n", result.stderr


def test_our_own_code_imports_no_old_path():
    gone = {old for old in MODULES if not exists(old)}
    for path in (path for app in APPS for path in (ROOT / app).rglob("*.py")):
        nodes = () if "migrations" in path.parts else ast.walk(ast.parse(path.read_bytes()))
        for node in (node for node in nodes if isinstance(node, ast.ImportFrom)):
            used = {node.module, *(f"{node.module}.{alias.name}" for alias in node.names)}
            assert not used & (gone | NAMES.keys()), path
