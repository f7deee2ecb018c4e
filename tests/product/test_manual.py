"""Every Python example in the manual, and every notebook, runs."""

import re

import nbformat
import pytest
from nbclient import NotebookClient

from command import ROOT
from provider import cooperative

PAGES = [*sorted(ROOT.glob("README*.md")), *sorted(ROOT.glob("docs/*.md"))]
NOTEBOOKS = sorted(ROOT.glob("notebooks/*.ipynb"))


def examples_in(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("page", [*filter(examples_in, PAGES)], ids=lambda page: page.name)
def test_the_examples_on_a_page_run(page, provider, monkeypatch, tmp_path):
    provider.script(cooperative)
    monkeypatch.delenv("ROLEGRAPH_MODEL")
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "manual"}
    for example in examples_in(page):
        exec(compile(example, page.name, "exec"), names)
        assert names.get("run", {}).get("status") != "failed", names["run"]["issues"]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_on_a_page_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:|#)([^)#\s]+)", page.read_text("utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


def pictures_in(notebook):
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    return sum("image/svg+xml" in output.get("data", {}) for output in outputs)


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.name)
def test_a_notebook_runs_and_is_stored_with_its_pictures(path):
    notebook = nbformat.read(path, as_version=4)
    stored = pictures_in(notebook)
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": path.parent}}).execute()
    assert pictures_in(notebook) == stored > 0
