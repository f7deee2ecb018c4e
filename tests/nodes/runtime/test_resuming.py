"""With a checkpointer, nothing is paid for twice and each run starts clean."""

import sqlite3

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import START, StateGraph
from langgraph.types import Command, interrupt

from rolegraph.graphs import pipeline, research
from rolegraph.knowledge import Library
from rolegraph.models import ModelError, ScriptedModel
from rolegraph.nodes import BEGIN, FINISH, Agent, Team
from rolegraph.state import TeamState

from provider import prompt_of, refuses

library = Library.from_texts({"Tea": "Tea is served at four.", "Cake": "Cake is free on Fridays."})
PLAN, DRAFT = {"queries": ["tea"]}, "Tea is served at four. [1]"
APPROVAL = {"approved": True, "comment": ""}


def person(draft):
    return interrupt(draft)


def test_a_run_carries_on_after_a_model_error_with_its_settings(provider, call, thread):
    team = research(library, checkpointer=InMemorySaver())
    provider.script(PLAN, DRAFT, refuses(402, "Pay first."), APPROVAL)
    with pytest.raises(ModelError, match="reviewer"):
        call(team, "When is tea?", thread, model="chosen")
    run = call(team, None, thread)
    assert (run["status"], run["usage"]["calls"]) == ("success", 4)
    assert [request["model"] for request in provider.requests] == ["chosen"] * 4
    assert [step["member"] for step in run["trace"]].count("writer") == 1


def test_what_was_spent_still_counts_after_resuming(provider, call, thread):
    team = research(library, checkpointer=InMemorySaver())
    provider.script(PLAN, DRAFT, refuses(402, "Pay first."), APPROVAL)
    with pytest.raises(ModelError):
        call(team, "When is tea?", thread, max_calls=3)
    run = call(team, None, thread)
    assert (run["status"], run["issues"][0]["code"]) == ("partial", "budget")
    assert len(provider.requests) == 3


def test_a_pause_is_waiting_and_the_next_run_starts_clean(provider, call, thread):
    team = research(library, reviewer=person, checkpointer=InMemorySaver())
    for _ in range(2):
        provider.script(PLAN, DRAFT)
        paused = call(team, "When is tea?", thread)
        assert (paused["status"], paused["result"]) == ("waiting", None)
        assert (paused["__interrupt__"][0].value, paused["usage"]["calls"]) == (DRAFT, 2)
        run = call(team, Command(resume=APPROVAL), thread)
        assert (run["result"], run["usage"]["calls"], len(run["reviews"])) == (DRAFT, 2, 1)
        assert [step["member"] for step in run["trace"]].count("planner") == 1


def test_a_call_before_a_pause_in_the_same_node_is_not_repeated(provider, call, thread):
    team = Team("mine")
    writer, approver = team.enrol(Agent("writer", "Write."), person)

    async def both(state, scope):
        draft = await scope.ask(writer, scope.brief)
        said = await scope.ask(approver, scope.brief.plus(input=draft["result"]))
        return {"result": said["result"]}

    team.add_edge(BEGIN, team.add_step("both", both)).add_edge("both", FINISH)
    graph = team.build(
        lambda s: {"result": s["result"], "issues": []}, checkpointer=InMemorySaver()
    )
    call(graph, "Go.", thread)
    run = call(graph, Command(resume="Fine."), thread)
    assert (run["result"], len(provider.requests)) == ("Fine.", 1)
    assert [step["member"] for step in run["trace"]] == ["writer", "person"]


def test_inside_a_users_graph_spending_still_counts(provider, call, thread):
    """This fails if LangGraph stops lending a parent's checkpointer through `configurable`."""
    mine = StateGraph(TeamState).add_node("team", research(library, reviewer=person))
    graph = mine.add_edge(START, "team").compile(InMemorySaver())
    provider.script(PLAN, DRAFT)
    call(graph, "When is tea?", thread)
    run = call(graph, Command(resume=APPROVAL), thread)
    assert (run["result"], run["usage"]["calls"], len(provider.requests)) == (DRAFT, 2, 2)


def test_a_thread_keeps_earlier_turns_and_no_earlier_task(provider, call, thread):
    team = research(library, checkpointer=InMemorySaver())
    provider.script(PLAN, DRAFT, APPROVAL, PLAN, DRAFT, APPROVAL)
    call(team, "When is tea?", thread)
    run = call(team, {"messages": [("user", "And on Fridays?")]}, thread)
    assert run["trace"][0]["input"] == "And on Fridays?"
    assert f"When is tea?\n{DRAFT}\nAnd on Fridays?\n\nLibrary:" in prompt_of(provider.requests[3])


def test_a_model_object_must_be_given_again(thread):
    team = research(library, reviewer=person, checkpointer=InMemorySaver())
    context = {"model": ScriptedModel([PLAN, DRAFT])}
    team.invoke({"task": "When is tea?"}, thread, context=context)
    with pytest.raises(ValueError, match="model object"):
        team.invoke(Command(resume=APPROVAL), thread)
    assert team.invoke(Command(resume=APPROVAL), thread, context=context)["status"] == "success"


def test_neither_keys_nor_deps_are_stored(provider, thread):
    database = sqlite3.connect(":memory:", check_same_thread=False)
    team = research(library, checkpointer=SqliteSaver(database))
    provider.script(PLAN, refuses(401, f"Bad key {provider.key}"))
    with pytest.raises(ModelError):
        team.invoke({"task": "When is tea?"}, thread, context={"deps": "my-password"})
    stored = database.serialize()
    assert b"When is tea?" in stored
    assert provider.key.encode() not in stored
    assert b"my-password" not in stored


def test_a_checkpointer_needs_a_thread():
    with pytest.raises(ValueError, match="thread_id"):
        research(library, checkpointer=InMemorySaver()).invoke({"task": "When is tea?"})


def test_a_huge_number_is_stored_as_its_digits(thread):
    team = pipeline(lambda task: [2**70], checkpointer=InMemorySaver())
    assert team.invoke({"task": "Go."}, thread)["result"] == [str(2**70)]
