"""Imports only point down, and never go round in a circle, even inside functions or for types."""

import ast
from graphlib import TopologicalSorter
from importlib import import_module
from importlib.util import resolve_name

import pytest

from command import ROOT

# Each package's subpackages, highest first. Names in one string may not import each other.
LAYERS = {
    "": ["cli", "advice", "runs", "graphs", "nodes", "models knowledge", "state"],
    "advice": ["estimation evaluation recommendation"],
    "cli": ["commands", "conversation"],
    "runs": ["serving workers", "pages store"],
    "graphs": ["declarative"],
    "nodes": ["research patterns", "roles", "agent", "tools", "builder", "members", "runtime"],
    "nodes.agent": ["middleware"],
    "nodes.patterns": ["blackboard event_bus planning voting"],
    "models": ["calls", "providers", "usage"],
    "models.providers": ["adapters"],
    "knowledge": ["drafts", "reports", "extractive", "verify", "search", "loaders", "text"],
    "knowledge.loaders": ["office opendocument pdf rtf"],
    "knowledge.loaders.pdf": ["tables"],
    "knowledge.reports": ["page"],
    "knowledge.verify": ["support", "wording", "figures", "calculations", "sources"],
}
FILES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for folder in " ".join(LAYERS[""]).split()
    for path in (ROOT / folder).rglob("*.py")
}
PACKAGES = {name for name, path in FILES.items() if path.stem == "__init__"}


def imports_of(module):
    """Yield each import as its module's full name and the name that it takes from there."""
    package = "rolegraph." + (module if module in PACKAGES else module.rpartition(".")[0])
    for node in ast.walk(ast.parse(FILES[module].read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from ((alias.name, None) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            source = resolve_name("." * node.level + (node.module or ""), package)
            yield from ((source, alias.name) for alias in node.names)


def our_modules_in(imports):
    for source, name in imports:
        if source.partition(".")[0] == "rolegraph":
            whole = f"{source}.{name}".removeprefix("rolegraph.")
            yield whole if whole in FILES else source.removeprefix("rolegraph.")


IMPORTS = {module: set(imports_of(module)) for module in FILES}
NEEDS = {module: set(our_modules_in(imports)) for module, imports in IMPORTS.items()}


def child_of(package, module):
    inside = module.removeprefix(f"{package}.") if package else module
    return inside.partition(".")[0] if inside != module or not package else None


def test_no_module_imports_itself_through_others():
    assert len([*TopologicalSorter(NEEDS).static_order()]) == len(FILES)


def test_every_subpackage_has_a_layer():
    listed = {
        f"{package}.{name}".lstrip(".")
        for package, layers in LAYERS.items()
        for name in " ".join(layers).split()
    }
    assert listed == PACKAGES


@pytest.mark.parametrize("package", LAYERS)
def test_subpackages_import_only_those_below_them(package):
    depth = {name: at for at, layer in enumerate(LAYERS[package]) for name in layer.split()}
    upwards = [
        (module, needed)
        for module in FILES
        for needed in NEEDS[module]
        if (a := child_of(package, module)) in depth
        and (b := child_of(package, needed)) in depth
        and a != b
        and depth[b] <= depth[a]
    ]
    assert upwards == []


def test_no_private_module_of_a_library_is_imported_and_knowledge_needs_no_langgraph():
    for module, imports in IMPORTS.items():
        sources = {source for source, _ in imports}
        assert not [source for source in sources if "._" in source], module
        if module.startswith("knowledge"):
            assert not [source for source in sources if source.startswith("langgraph")], module


PATTERNS = [name for name in FILES if child_of("graphs", name) not in (None, "declarative")]


@pytest.mark.parametrize("module", PATTERNS)
def test_a_built_in_pattern_imports_only_public_names(module):
    for source, name in IMPORTS[module]:
        if source.startswith("rolegraph"):
            # One pattern's file stands for `rolegraph.graphs` when another pattern uses it.
            package = import_module("rolegraph.graphs" if ".graphs." in source else source)
            assert name in getattr(package, "__all__", ()), f"{source}.{name}"
