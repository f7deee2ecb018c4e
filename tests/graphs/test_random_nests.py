"""Random nests of patterns, with members that fail at random, keep the contract."""

import json
from collections import Counter

import pytest
from langgraph.checkpoint.memory import InMemorySaver

from members import codes
from nests import Nest


@pytest.mark.parametrize("seed", range(80))
def test_a_nest_keeps_the_contract(seed, call, thread):
    nest = Nest(seed, failure_rate=0.15)
    graph = nest.pattern(depth=2, checkpointer=InMemorySaver() if seed % 4 == 0 else None)
    budget = nest.random.choice(
        [{}, {"max_calls": 4}, {"max_total_tokens": 2_500}, {"max_cost": 0.002}]
    )
    run = call(graph, {"task": "Go.", "items": ["x", "y"]}, thread, **nest.settings, **budget)

    assert json.loads(json.dumps(run)) == run
    assert run["status"] in ("success", "partial", "failed")
    assert (run["result"] is None) == (run["status"] == "failed")
    assert (run["issues"] == []) == (run["status"] == "success")
    assert "CUT" not in json.dumps(run["result"])
    assert run["result"] != ""
    # Only the members' own failures, and none of the library's.
    assert all("Planned" in i["message"] for i in run["issues"] if i["code"] == "error")
    assert budget or "budget" not in codes(run)

    functions = Counter(step["member"] for step in run["trace"] if step["member"][0] == "f")
    assert functions == nest.function_runs
    usage = run["usage"]
    assert usage["calls"] == len(nest.model.requests) == sum(s["calls"] for s in run["trace"])
    assert usage["calls"] <= budget.get("max_calls", usage["calls"])
    tokens = usage["input_tokens"] + usage["output_tokens"]
    assert tokens <= budget.get("max_total_tokens", tokens)
    assert usage["cost"] <= budget.get("max_cost", usage["cost"])
