import nbformat
import pytest
from nbclient import NotebookClient

from command import ROOT


def pictures_in(notebook):
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    return sum("image/svg+xml" in output.get("data", {}) for output in outputs)


@pytest.mark.parametrize("path", sorted(ROOT.glob("notebooks/*.ipynb")), ids=lambda path: path.name)
def test_a_notebook_runs_and_is_stored_with_its_pictures(path):
    notebook = nbformat.read(path, as_version=4)
    stored = pictures_in(notebook)
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": path.parent}}).execute()
    assert pictures_in(notebook) == stored > 0
