import threading
from functools import partial
from typing import Annotated

import pytest
from langchain_core.tools import tool
from langchain_openai import ChatOpenAI
from pydantic import BaseModel, Field

from rolegraph.graphs import pipeline
from rolegraph.models import ScriptedModel
from rolegraph.nodes import Agent, Tool

from members import codes, members, says
from provider import calls, prompt_of, refuses, tool_replies


def add(a: int, b: Annotated[int, Field(description="The second.")] = 1) -> int:
    """Add two numbers."""
    return a + b


def agent_with(*tools, **options):
    return Agent("clerk", "Work.", tools=tools, **options)


@pytest.mark.parametrize("model", [lambda: "gpt-5-mini", lambda: ChatOpenAI(model="gpt-5-mini")])
def test_a_call_is_run_traced_and_sent_back(provider, call, model):
    provider.script(calls(("add", {"a": 2, "b": 3})), "It is 5.")
    run = call(agent_with(add), model=model())
    assert (run["result"], tool_replies(provider.requests[1])) == ("It is 5.", ["5"])
    used, clerk = run["trace"]
    assert (used["path"], used["input"], used["output"]) == (["clerk"], {"a": 2, "b": 3}, 5)
    assert clerk["calls"] == run["usage"]["calls"] == 2
    offered = provider.requests[0]["tools"][0]["function"]
    assert (offered["description"], offered["parameters"]["required"]) == (
        "Add two numbers.",
        ["a"],
    )
    assert offered["parameters"]["properties"]["b"]["description"] == "The second."


def test_every_kind_of_tool_and_all_at_once(provider, call):
    everyone = threading.Barrier(4, timeout=20)

    def plain(step):
        everyone.wait()
        return step.deps

    async def awaited():
        return None

    @tool
    def theirs(word: str) -> str:
        """Shout."""
        everyone.wait()
        return word.upper()

    @tool
    async def theirs_awaited(word: str) -> str:
        """Whisper."""
        return word.lower()

    asked = [("plain", {}), ("theirs", {"word": "a"})] * 2
    asked += [("awaited", ""), ("theirs_awaited", {"word": "B"}), ("add", {"a": 1})]
    provider.script(calls(*asked), "Done.")
    call(agent_with(plain, awaited, theirs, theirs_awaited, partial(add, b=9)), deps="db")
    replies = tool_replies(provider.requests[1])
    assert replies == ["db", "A", "db", "A", "Done, with nothing to report.", "b", "10"]
    assert "step" not in str(provider.requests[0]["tools"])


@pytest.mark.parametrize(("repeatable", "tries"), [(True, 3), (False, 1)])
def test_a_tool_that_raises(provider, call, repeatable, tries):
    tried = []

    def pay():
        tried.append(True)
        raise OSError("The bank is down.")

    provider.script(calls(("pay", {})), "Sorry.")
    run = call(agent_with(Tool(pay, repeatable=repeatable)))
    assert (len(tried), run["result"], run["trace"][0]["status"]) == (tries, "Sorry.", "failed")
    assert "The bank is down." in tool_replies(provider.requests[1])[0]


def test_an_unknown_tool_or_bad_arguments_go_back_to_the_model(provider):
    provider.script(calls(("sum", {}), ("add", {"a": "x"}), ("add", {"a": 1, "c": 2})), "Sorry.")
    assert members(agent_with(add).invoke({"task": "Go."})) == ["clerk"]
    unknown, mistyped, extra = tool_replies(provider.requests[1])
    assert "The tools are add" in unknown
    assert "valid integer" in mistyped
    assert "Extra inputs" in extra


@pytest.mark.parametrize("finish", ["length", "tool_calls"])
@pytest.mark.parametrize("modes", [["values"], ["values", "messages"]])
def test_a_tool_does_not_run_on_cut_arguments(provider, finish, modes):
    provider.script(calls(("add", '{"a": 12'), finish=finish))
    *_, (_, run) = agent_with(add).stream({"task": "Go."}, stream_mode=modes)
    assert (codes(run), members(run)) == (["cut_off"], ["clerk"])


def test_reasoning_is_sent_back_with_tool_results(provider, call):
    provider.script(calls(("add", {"a": 1}), reasoning_content="Hmm."), "Two.")
    call(agent_with(add))
    assert provider.requests[1]["messages"][2]["reasoning_content"] == "Hmm."


def test_the_loop_has_a_cap(provider):
    provider.script(lambda _: calls(("add", {"a": 1})))
    run = agent_with(add).invoke({"task": "Go."})
    assert (codes(run), len(provider.requests)) == (["round_cap"], 25)


def test_a_long_result_is_shortened_when_the_prompt_does_not_fit(provider):
    too_long = refuses(400, "Too long.", code="context_length_exceeded")
    provider.script(calls(("dump", {})), lambda r: too_long if len(prompt_of(r)) > 9_000 else "Ok.")
    assert (
        agent_with(Tool(lambda: "x " * 9_000, name="dump")).invoke({"task": "Go."})["result"]
        == "Ok."
    )


def test_tools_and_then_structured_output():
    class Sum(BaseModel):
        total: int

    model = ScriptedModel([ScriptedModel.calls("add", a=1), {"total": 2}])
    assert agent_with(add, output=Sum, model=model).invoke({"task": "Go."})["result"] == {
        "total": 2
    }


@pytest.mark.parametrize("inherit", [False, True])
def test_a_member_as_a_tool(provider, call, inherit):
    expert = pipeline(Agent("expert", "Advise."), name="advice")
    provider.script(calls(("advice", {"task": "The part."})), "Advised.", "Done.")
    given = {"messages": [("user", "Earlier."), ("ai", "Yes."), ("user", "The whole.")]}
    run = call(agent_with(Tool(expert, inherit=inherit)), given)
    asked = prompt_of(provider.requests[1])
    assert "The part." in asked
    assert ("Earlier." in asked, "The whole." in asked) == (inherit, inherit)
    assert (run["usage"]["calls"], run["trace"][0]["path"]) == (3, ["clerk", "advice"])


def test_a_function_as_a_member_tool_and_the_budget(provider):
    provider.script(lambda _: calls(("note", {"task": "Go."}), ("other", {"task": "Go."})))
    note = says("note", "Noted.")
    agent = agent_with(Tool(note, inherit=False), Agent("other", "Work."))
    run = agent.invoke({"task": "Go."}, context={"max_calls": 1})
    assert (note.given, codes(run), len(provider.requests)) == (["Go."], ["budget"], 1)


@pytest.mark.parametrize("tools", [add, [add, add], ["add"]])
def test_a_mistake_shows_when_the_agent_is_made(tools):
    with pytest.raises((TypeError, ValueError)):
        Agent("clerk", "Work.", tools=tools)
