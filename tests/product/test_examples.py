import runpy

import pytest

from command import ROOT
from members import members
from provider import cooperative, prompt_of


def example(name):
    return runpy.run_path(str(ROOT / "examples" / f"{name}.py"))["graph"]


def test_the_content_studio(provider):
    provider.script(cooperative)
    run = example("content_studio").invoke({"task": "Sleep and memory"})
    assert run["status"] == "success"
    assert members(run).count("researcher") == 3
    assert run["result"] == f"# {run['results']['title']}\n\n{run['results']['editor']}"


@pytest.mark.parametrize("notes", ["Short notes.", "Long notes. " * 300])
def test_the_article_team(provider, notes):
    summary = ["Summary."] if len(notes) > 2_000 else []
    provider.script(notes, *summary, "Draft.", {"score": 7}, "Article.", {"score": 8})
    run = example("article_team").invoke({"task": "Bridges"})
    assert (run["status"], run["result"]) == ("success", "Article.")
    given = prompt_of(provider.requests[-2])
    assert [*summary, notes][0] in given
    assert "Long notes." not in given
