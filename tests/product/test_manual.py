"""Every Python example in the manual, and every notebook, runs."""

import re
import runpy
import shlex
import sys

import nbformat
import pytest
from nbclient import NotebookClient

from command import ROOT, rolegraph
from provider import cooperative

PAGES = [*sorted(ROOT.glob("README*.md")), *sorted(ROOT.glob("docs/*.md"))]
QUOTED = "You ask within 7 days of purchase. [1]"
NOTEBOOKS = sorted(ROOT.glob("notebooks/*.ipynb"))


def examples_in(page, language="python"):
    block = rf"^```{language}\n(.*?)^```"
    return re.findall(block, page.read_text("utf-8"), re.DOTALL | re.MULTILINE)


def save_if_named(example, folder):
    if named := re.match(r"# (\w+\.py)\n", example):
        (folder / named[1]).write_text(example, "utf-8")


@pytest.mark.parametrize("page", [*filter(examples_in, PAGES)], ids=lambda page: page.name)
def test_the_examples_on_a_page_run(page, provider, monkeypatch, tmp_path):
    provider.script(cooperative)
    monkeypatch.delenv("ROLEGRAPH_MODEL")
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "team", raising=False)
    names = {"__name__": "manual"}
    for example in examples_in(page):
        save_if_named(example, tmp_path)
        exec(compile(example, page.name, "exec"), names)
        assert names.get("run", {}).get("status") != "failed", names["run"]["issues"]
    for name in [name for name in names if name.startswith("test_")]:
        names[name]()


def test_the_commands_for_getting_started_run(provider, monkeypatch, tmp_path):
    page = ROOT / "docs" / "getting-started.md"
    provider.script(
        lambda request: cooperative(request) if "response_format" in request else QUOTED
    )
    monkeypatch.delenv("ROLEGRAPH_MODEL")
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    for example in examples_in(page):
        save_if_named(example, tmp_path)
    commands = re.findall(r"^rolegraph ([a-z]+ .*)", "".join(examples_in(page, "sh")), re.MULTILINE)
    assert len(commands) > 5
    for command in commands:
        done = rolegraph(*shlex.split(command), cwd=tmp_path)
        assert done.returncode == 0, (command, done.stderr)


def test_the_page_of_commands_is_current():
    written = runpy.run_path(ROOT / "docs" / "write_commands.py")["page"]()
    assert written == (ROOT / "docs" / "commands.md").read_text("utf-8"), "Run: make commands"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_on_a_page_lead_somewhere(page):
    for file, anchor in re.findall(
        r"\]\((?!https?:)([^)#\s]*)#?([\w-]*)\)", page.read_text("utf-8")
    ):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


def pictures_in(notebook):
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    return sum("image/svg+xml" in output.get("data", {}) for output in outputs)


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.name)
def test_a_notebook_runs_and_is_stored_with_its_pictures(path):
    notebook = nbformat.read(path, as_version=4)
    stored = pictures_in(notebook)
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": path.parent}}).execute()
    assert pictures_in(notebook) == stored > 0
