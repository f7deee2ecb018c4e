"""`compare(save=)` keeps what was paid for through upgrades, and drops what an edit made stale."""

import inspect
import io
import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from langchain.agents.middleware import ToolCallLimitMiddleware
from langchain_core.tools import tool
from langchain_openai import ChatOpenAI

from rolegraph import graphs
from rolegraph.advice import compare
from rolegraph.advice.evaluation.fingerprint import fingerprint
from rolegraph.knowledge import Library
from rolegraph.nodes import Agent, Person, Stage, Tool

from command import ROOT
from compared_teams import compare_all
from provider import prompt_of

PROGRAM = Path(__file__).with_name("compared_teams.py")
CASE = [{"task": "1", "expected": "1"}]


def reply(request):
    if request["messages"][0]["content"].startswith("Judge."):
        return {"score": 10, "comment": "Right."}
    return {"total": 4} if "total" in str(request.get("response_format")) else "The total is 4. [1]"


@pytest.fixture(params=["4fb6bd4", "71111d6"])
def saved_by_a_release(request, provider, tmp_path):
    """The folder in which that release, as a process of its own, ran the program."""
    archive = subprocess.run(
        ["git", "-C", ROOT, "archive", "--format=zip", request.param], capture_output=True
    )
    if archive.returncode:
        pytest.skip("Needs the repository's history.")
    zipfile.ZipFile(io.BytesIO(archive.stdout)).extractall(tmp_path / "release")
    (tmp_path / "documents").mkdir()
    (tmp_path / "documents" / "sums.md").write_text("The total is 4. Again, it is 4.")
    provider.script(reply)
    start = (
        "import runpy, sys, types; "
        "sys.modules['rolegraph'] = package = types.ModuleType('rolegraph'); "
        f"package.__path__ = [{str(tmp_path / 'release')!r}]; "
        f"runpy.run_path({str(PROGRAM)!r}, run_name='__main__')"
    )
    subprocess.run([sys.executable, "-c", start, tmp_path], check=True, cwd=tmp_path)
    assert b'"format"' not in (tmp_path / "saved.jsonl").read_bytes()
    provider.requests.clear()
    return tmp_path


def test_an_earlier_releases_runs_are_reused_unless_stale(saved_by_a_release, provider):
    folder = saved_by_a_release
    before = (folder / "saved.jsonl").read_text()
    paid = {json.loads(line)["value"].get("seconds") for line in before.splitlines()}

    def new_runs(**edits):
        runs = compare_all(folder, **edits).runs
        return {run["team"] for run in runs if run["seconds"] not in paid}

    assert (new_runs(), provider.requests) == (set(), [])
    assert (folder / "saved.jsonl").read_text().startswith(before)

    (folder / "saved.jsonl").write_text(before)
    os.utime(folder / "saved.jsonl", (0, (folder / "documents" / "sums.md").stat().st_ctime))
    (folder / "documents" / "sums.md").write_text("The total is 5. Again, it is 5.")
    assert new_runs(instructions="Solve it twice.") == {"vote", "nested", "research"}
    assert new_runs() == {"research"}


def test_fingerprints_are_the_same_in_every_release():
    """If this fails, users would pay again for all that they have saved."""
    writer = Agent("writer", "Write.", model="gpt-5-mini", tools=[Agent("helper", "Help.")])
    team = graphs.pipeline(Stage(graphs.vote(writer, samples=3), gate=Person()))
    assert [fingerprint(writer.graph), fingerprint(team)] == [
        "22d09a499d016bab",
        "9af6db497ee863e5",
    ]


def test_every_factory_keeps_its_recipe():
    factories = [getattr(graphs, name) for name in graphs.__all__ if name.islower()]
    factories.remove(graphs.load)
    patterns = [one for one in factories if "name" in inspect.signature(one).parameters]
    assert len(patterns) > 10
    assert [one.__name__ for one in patterns if not hasattr(one, "__wrapped__")] == []


def defined(source, **names):
    exec(source, names)
    return names["member"]


def asks(model):
    return Agent("asker", "Answer.", model=model)


def finder(text):
    library = Library.from_texts({"notes": text})
    return defined("def member(task): return library.search(task)[0].text", library=library)


def labelled(label):
    library = Library([], require_limit=True)
    library.add("notes", "1 is 1.", {"label": label})
    return graphs.research(library, where={"label": 1})


EDITS = {
    "documents' metadata": labelled,
    "a function's body": lambda n: defined(f"def member(task): return {n}"),
    "a helper": lambda n: defined(f"def helper(): return {n}\ndef member(task): return helper()"),
    "a constant": lambda n: defined("def member(task): return LIMIT", LIMIT=n),
    "a tool's body": lambda n: Agent("a", "Go.", tools=[defined(f"def member(): return {n}")]),
    "a tool's rules": lambda n: Agent("a", "Go.", tools=[Tool(reply, repeatable=n == 1)]),
    "a LangChain tool": lambda n: Agent(
        "a", "Go.", tools=[tool(defined(f"async def member():\n 'Count.'\n return {n}"))]
    ),
    "middleware": lambda n: Agent("a", "Go.", middleware=[ToolCallLimitMiddleware(run_limit=n)]),
    "a model": lambda n: asks(f"gpt-{n}"),
    "a model's effort": lambda n: asks(
        ChatOpenAI(model="gpt-5-mini", reasoning_effort=["", "low", "high"][n])
    ),
    "documents": lambda n: graphs.research(Library.from_texts({"notes": f"1 is {n}."})),
    "documents that a function searches": lambda n: finder(f"1 is {n}."),
    "sources": lambda n: graphs.research(
        Library.from_texts({"1": "One.", "2": "Two."}), sources=iter([str(n)])
    ),
}


@pytest.mark.parametrize("make", EDITS.values(), ids=EDITS)
def test_an_edit_makes_runs_stale_and_undoing_it_brings_them_back(provider, tmp_path, make):
    def saved_after(number):
        compare({"t": make(number)}, CASE, single=str, save=tmp_path / "saved")
        return len((tmp_path / "saved").read_text().splitlines())

    assert [saved_after(number) for number in (1, 1, 2, 1)] == [2, 2, 3, 3]


def test_a_new_case_or_a_counter_of_calls_costs_no_other_runs(provider, tmp_path):
    counting = defined("def member(task):\n global calls\n calls += 1\n return task", calls=0)
    for cases in (CASE, [{"task": "New.", "expected": "1"}, *CASE], CASE * 2):
        compare({"t": counting}, cases, save=tmp_path / "saved")
    assert ["New." in prompt_of(request) for request in provider.requests] == [False, True, False]
    assert counting.__globals__["calls"] == 3
