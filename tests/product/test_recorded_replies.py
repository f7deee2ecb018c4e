"""Each pattern and example, on what a strong model wrote for it behind a file relay.

`benchmarks/record_replies.py` records the cases in `recorded/` again.
"""

import json
import re
import runpy
from pathlib import Path
from uuid import uuid4

import pytest
from langchain_core.messages import AIMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from rolegraph.models import ScriptedModel

from command import ROOT

CASES = sorted(Path(__file__).with_name("recorded").glob("*.json"))


def replaying(unused):
    """Answer from the list `unused`. Parts that run side by side are told apart by their task."""

    def answer(request):
        task = [m.text for m in request.messages if m.type == "human"][-1].partition("\n")[0]
        fitting = [r for r in unused if (r["member"], r["task"]) == (request.member, task)]
        assert fitting, f"No reply is left for {request.member} on {task!r}."
        unused.remove(fitting[0])
        calls = [call | {"id": uuid4().hex} for call in fitting[0].get("calls", ())]
        return AIMessage(fitting[0].get("text", ""), tool_calls=calls)

    return ScriptedModel(answer)


@pytest.mark.parametrize("file", CASES, ids=lambda file: file.stem)
def test_natural_replies_lead_to_a_result_with_none_asked_for_again(file, thread):
    case = json.loads(file.read_text("utf-8"))
    path, _, name = case["target"].partition(":")
    team = runpy.run_path(str(ROOT / path))[name].builder.compile(InMemorySaver())
    unused = [*case["replies"]]
    settings = {"model": replaying(unused), "max_concurrency": 1}
    run = team.invoke(case["input"], thread, context=settings)
    while run["status"] == "waiting":
        run = team.invoke(Command(resume="yes"), thread, context=settings)
    assert (run["status"], run["issues"], unused) == ("success", [], [])
    assert [note for step in run["trace"] for note in step["notes"]] == []
    assert re.search(case["result_matches"], run["result"])
