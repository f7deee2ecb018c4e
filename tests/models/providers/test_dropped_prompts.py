"""Ollama drops the first messages of a prompt that does not fit, and says nothing."""

from itertools import count

import pytest

from rolegraph.nodes import Agent

from wires import Ollama, Reply


def read():
    return "The quick brown fox jumps over the lazy dog. " * 40


@pytest.mark.parametrize("window", [2_000, 3_000, 100_000])
def test_no_turn_of_a_long_tool_loop_is_taken_without_the_task(serve, window):
    wire, turns = serve(Ollama, window=window), count(1)

    def reply(request):
        if "Count the foxes." not in request.text:
            return "What was the task?"
        return Reply(calls=[("read", {})]) if next(turns) < 9 else "Many."

    wire.script(reply)
    run = Agent("clerk", "Work.", tools=[read], model=wire.name).invoke(
        {"task": "Count the foxes."}
    )
    assert run["result"] == "Many."
    assert ("num_ctx" in " ".join(run["trace"][-1]["notes"])) == (window < 100_000)
