"""No files import each other in a circle, even for type checking. Only a method may import what it calls."""

import ast
from importlib.util import find_spec
from pathlib import Path

import grimp
import networkx as nx
import pytest


def lines_in_methods(module):
    tree = ast.parse(Path(find_spec(module).origin).read_text(encoding="utf-8"))
    members = (member for node in ast.walk(tree) if isinstance(node, ast.ClassDef) for member in node.body)
    methods = (member for member in members if isinstance(member, ast.FunctionDef))
    return {line for method in methods for line in range(method.lineno, method.end_lineno + 1)}


def circles(package):
    imports, graph = grimp.build_graph(package, cache_dir=None), nx.DiGraph()
    for module in imports.modules:
        excused = lines_in_methods(module)
        for imported in imports.find_modules_directly_imported_by(module):
            details = imports.get_import_details(importer=module, imported=imported)
            if any(detail["line_number"] not in excused for detail in details):
                graph.add_edge(module, imported)
    assert graph.edges
    return [sorted(component) for component in nx.strongly_connected_components(graph) if len(component) > 1]


def test_no_files_import_each_other():
    assert circles("indicant") == []


@pytest.mark.parametrize(
    ("package", "way_back", "is_circle"),
    [
        ("at_the_top", "import {}.a", True),
        ("for_types", "from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    import {}.a", True),
        ("in_a_function", "def f():\n    import {}.a", True),
        ("in_a_method", "class B:\n    def f(self):\n        import {}.a", False),
    ],
)
def test_a_circle_is_found(package, way_back, is_circle, tmp_path, monkeypatch):
    (tmp_path / package).mkdir()
    for name, text in {"__init__": "", "a": "import {}.b", "b": way_back}.items():
        (tmp_path / package / f"{name}.py").write_text(text.format(package))
    monkeypatch.syspath_prepend(tmp_path)
    assert circles(package) == ([[f"{package}.a", f"{package}.b"]] if is_circle else [])
