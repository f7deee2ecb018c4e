"""Imports only point down."""

import ast

import pytest

from command import ROOT

MAY_IMPORT = {
    "state": set(),
    "knowledge": {"state"},
    "models": {"state"},
    "nodes": {"models", "knowledge", "state"},
    "graphs": {"nodes", "models", "knowledge", "state"},
    "runs": {"graphs", "nodes", "models", "knowledge", "state"},
    "advice": {"runs", "graphs", "nodes", "models", "knowledge", "state"},
    "cli": {"advice", "runs", "graphs", "nodes", "models", "knowledge", "state"},
}


def imports_of(folder):
    """Each import as its level, counted from the folder, and its name."""
    for path in (ROOT / folder).rglob("*.py"):
        depth = len(path.relative_to(ROOT / folder).parts) - 1
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom):
                names = [node.module] if node.module else [alias.name for alias in node.names]
                yield from ((node.level and max(node.level - depth, 1), name) for name in names)
            elif isinstance(node, ast.Import):
                yield from ((0, alias.name) for alias in node.names)


@pytest.mark.parametrize("folder", MAY_IMPORT)
def test_a_folder_imports_only_those_below_it(folder):
    imports = set(imports_of(folder))
    assert imports
    assert {name.split(".")[0] for level, name in imports if level == 2} <= MAY_IMPORT[folder]
    outside = {name for level, name in imports if level == 0}
    assert not {name for name in outside if name.startswith("rolegraph") or "._" in name}
    if folder == "knowledge":
        assert not {name for name in outside if name.startswith("langgraph")}
