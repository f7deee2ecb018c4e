"""Instructions and tool lists that are functions of the step."""

import json
from itertools import count

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from rolegraph.advice import estimate
from rolegraph.advice.evaluation.fingerprint import fingerprint
from rolegraph.graphs import pipeline
from rolegraph.nodes import Agent, Tool

from members import codes
from provider import calls, tool_replies


def read():
    return "Read."


def erase():
    return "Erased."


def greet(step):
    """Helps one user."""
    return f"Help {step.deps['name']}."


async def allowed(step):
    return [read, erase] if step.deps["admin"] else []


def test_each_user_gets_their_own(provider, call):
    agent = Agent("helper", greet, tools=allowed)
    provider.script(calls(("erase", {})), "Done.")
    for user in ({"name": "Ada", "admin": True}, {"name": "{{name}}", "admin": False}):
        assert call(agent, deps=user)["status"] == "success"
    first, second, other = provider.requests
    assert (first["messages"][0]["content"], tool_replies(second)) == ("Help Ada.", ["Erased."])
    assert (other["messages"][0]["content"], other.get("tools")) == ("Help {{name}}.", None)
    assert agent.description == "Helps one user."


def test_a_loop_sends_the_same_bytes_after_a_resume_and_a_withdrawn_tool_does_not_run(
    provider, call, thread
):
    clock, ran = count(), []

    async def instructions(step):
        return f"It is {next(clock)} o'clock."

    def tools(step):
        made = {
            name: Tool(lambda n=name: ran.append(n), name=name, needs_approval=name == "erase")
            for name in step.deps
        }
        return made.values()

    team = pipeline(Agent("helper", instructions, tools=tools), checkpointer=InMemorySaver())
    provider.script(calls(("gone", {}), ("read", {})), calls(("erase", {})), "Done.")
    call(team, "Go.", thread, deps=["gone", "read", "erase"])
    assert call(team, Command(resume="yes"), thread, deps=["new", "read"])["status"] == "success"
    assert sorted(ran) == ["gone", "read"]
    assert "no longer available" in tool_replies(provider.requests[2])[2]
    for before, after in zip(provider.requests, provider.requests[1:], strict=False):
        assert json.dumps(after["tools"]) == json.dumps(before["tools"])
        assert json.dumps(after["messages"]).startswith(json.dumps(before["messages"])[:-1])


@pytest.mark.parametrize(
    ("instructions", "tools"),
    [(lambda step: 1 / 0, ()), (lambda _: None, ()), ("Go.", lambda _: 1)],
)
def test_a_function_that_fails_is_a_failed_step(provider, instructions, tools):
    run = Agent("helper", instructions, tools=tools).invoke({"task": "Go."})
    assert (codes(run), provider.requests) == (["error"], [])


def test_a_function_that_takes_no_step_is_a_mistake():
    with pytest.raises(TypeError, match="function of the step"):
        Agent("helper", read)


def test_it_is_estimated_drawn_and_fingerprinted_without_calling_them(provider):
    def team(instructions=greet, tools=allowed):
        return pipeline(Agent("helper", instructions, tools=tools))

    assert estimate(team(), "Go.")["calls"]["max"] == 25
    assert "helper" in team().get_graph(xray=True).draw_mermaid()
    others = [team(), team(), team(lambda step: "Other."), team(tools=lambda step: [read])]
    assert len({fingerprint(one) for one in others}) == 3
