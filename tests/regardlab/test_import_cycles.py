from graphlib import TopologicalSorter

import grimp

from regardlab.cli import APPS


def test_no_modules_import_each_other_in_a_circle():
    """Imports inside a function or for type checking count too. A failure names the circle."""
    graph = grimp.build_graph(*APPS, cache_dir=None)
    imports = {name: graph.find_modules_directly_imported_by(name) for name in graph.modules}

    order = list(TopologicalSorter(imports).static_order())

    assert order.index("audit.report.limits") < order.index("audit.report.sections")
