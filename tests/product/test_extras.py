"""The base install works alone, and what needs an extra says how to get it."""

import ast
import re
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions

import pytest

from command import ROOT, rolegraph

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
OF_EXTRAS = [
    "a2a",
    "fastembed",
    "langgraph_cli",
    "mcp",
    "psycopg",
    "sentence_transformers",
    "starlette",
    "temporalio",
    "uvicorn",
]
WITHOUT_EXTRAS = f"""
import sys
sys.modules.update(dict.fromkeys({OF_EXTRAS}))
import rolegraph.advice, rolegraph.cli
from rolegraph.nodes import MCPServer, RemoteAgent
"""
TEAM = "examples/handbook_research.py:graph"


def command(*words):
    return f"sys.argv[1:] = {list(words)}; rolegraph.cli.main()"


def test_the_main_job_needs_no_extra():
    # A new interpreter, so that all the imports are made with the extras missing.
    code = WITHOUT_EXTRAS + command("run", TEAM, "What is the refund policy?")
    assert "7 days" in subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True)


@pytest.mark.parametrize(
    ("extra", "code"),
    [
        ("semantic", command("ask", "Refunds?", "examples/handbook", "--semantic")),
        ("local", command("ask", "Refunds?", "examples/handbook", "--entailment")),
        ("serve", command("serve", TEAM)),
        ("serve", "RemoteAgent('far', 'http://127.0.0.1')"),
        ("postgres", command("runs", "--store", "postgresql://127.0.0.1/runs")),
        ("worker", command("worker", TEAM)),
        ("mcp", "MCPServer('server')"),
    ],
)
def test_a_missing_extra_names_its_install_line(extra, code):
    done = rolegraph(code=WITHOUT_EXTRAS + code, cwd=ROOT)
    assert (done.returncode, extra in PROJECT["project"]["optional-dependencies"]) == (1, True)
    assert f'pip install ".[{extra}]"' in done.stderr.splitlines()[-1]


def imports_in(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module.split(".")[0]


def test_every_base_dependency_is_used_by_code_that_needs_no_extra():
    files = [
        f for folder in PROJECT["tool"]["pyright"]["include"] for f in (ROOT / folder).rglob("*.py")
    ]
    imports = [set(imports_in(file)) for file in files]
    base = {name for names in imports if names.isdisjoint(OF_EXTRAS) for name in names}
    owners = packages_distributions()
    used = {owner.lower().replace("_", "-") for name in base for owner in owners.get(name, ())}
    declared = {re.match(r"[\w-]+", line)[0] for line in PROJECT["project"]["dependencies"]}
    assert declared - used == set()
