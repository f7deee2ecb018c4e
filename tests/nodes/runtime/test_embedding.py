"""A team inside a user's code or graph, with settings of its own, and runs of great size."""

import sqlite3
from contextlib import closing

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.types import Command

from rolegraph.advice import estimate
from rolegraph.graphs import as_node, parallel, pipeline
from rolegraph.nodes import Agent, Person, Stage, Tool

from members import codes, members, named, says
from provider import calls, prompt_of, tool_replies


def three_agents():
    return pipeline(*(Agent(name, "Work.") for name in "abc"))


def calling(team, **own):
    def inner(task):
        run = team.invoke({"task": task}, context=own)
        return {"codes": codes(run), "calls": run["usage"]["calls"]}

    return inner


def test_a_team_that_a_member_calls_uses_its_own_model(call, provider):
    call(pipeline(calling(three_agents(), model="small"), Agent("last", "Work.")))
    assert [request["model"] for request in provider.requests] == ["small"] * 3 + ["gpt-5-mini"]


def test_its_own_budget_stops_it_alone(call, provider):
    team = pipeline(Agent("first", "."), calling(three_agents(), max_calls=1), Agent("last", "."))
    run = call(team)
    assert run["results"]["inner"] == {"codes": ["budget"], "calls": 1}
    assert (run["status"], run["usage"]["calls"]) == ("success", 3)


def test_its_own_budget_does_not_lift_the_runs(call, provider):
    run = call(pipeline(calling(three_agents(), max_calls=50)), max_calls=2)
    assert (codes(run), len(provider.requests)) == (["budget"], 2)


def test_a_member_can_have_a_budget_in_its_config(call, provider):
    run = call(parallel(three_agents().with_config(max_calls=1), Agent("other", "Work.")))
    assert (codes(run), len(provider.requests)) == (["budget"], 2)


def test_a_node_of_a_chat_graph_can_have_its_own_settings(provider):
    node = as_node(three_agents(), context={"model": "small", "max_calls": 2})
    chat = StateGraph(MessagesState).add_node("team", node).add_edge(START, "team").compile()
    chat.invoke({"messages": ["Hello."]}, context={"model": "large"})
    assert [request["model"] for request in provider.requests] == ["small"] * 2


def test_a_run_that_had_deps_does_not_resume_without_them(call, thread):
    last = says("last", "Done.")
    team = pipeline(Person("boss"), last, checkpointer=InMemorySaver())
    call(team, "Go.", thread, deps={"tenant": "a"})
    with pytest.raises(ValueError, match="was given deps"):
        call(team, Command(resume="Yes."), thread)
    assert not last.given
    call(team, Command(resume="Yes."), thread, deps={"tenant": "a"})
    assert last.steps[0].deps == {"tenant": "a"}


def stages(count):
    return [named(f"stage{at}", lambda text: "Done.") for at in range(count)]


def test_the_stored_size_of_a_pipeline_grows_with_its_length_and_no_faster(thread):
    def stored(count):
        with closing(sqlite3.connect(":memory:", check_same_thread=False)) as database:
            team = pipeline(*stages(count), checkpointer=SqliteSaver(database))
            team.invoke({"task": "Go."}, thread)
            sizes = "(SELECT sum(length(checkpoint) + length(metadata)) FROM checkpoints)"
            query = f"SELECT {sizes} + (SELECT sum(length(value)) FROM writes)"
            return database.execute(query).fetchone()[0]

    assert stored(400) <= 8 * stored(50)


def test_a_long_pipeline_pauses_loops_back_and_takes_another_turn(call, thread):
    gate = says("gate", {"approved": False, "comment": "Again."}, {"approved": True})
    last = Stage(Person("boss"), gate=gate, back_to="stage0")
    team = pipeline(*stages(40), last, checkpointer=InMemorySaver())
    call(team, "Go.", thread)
    assert team.get_state(thread).next == ("boss",)
    call(team, Command(resume="No."), thread)
    run = call(team, Command(resume="Yes."), thread)
    assert (run["result"], members(run).count("stage20")) == ("Yes.", 2)
    assert len(call(team, "Again.", thread)["trace"]) == 40


def test_teams_nest_a_hundred_deep_and_no_deeper(call, thread):
    team = says("core", "Done.")
    for _ in range(99):
        team = pipeline(team)
    team = pipeline(team, checkpointer=InMemorySaver())
    run = call(team, "Go.", thread)
    assert (run["result"], len(run["trace"][0]["path"])) == ("Done.", 100)
    assert estimate(team, "Go.")["calls"]["max"] == 0
    with pytest.raises(ValueError, match="at most 100 deep"):
        pipeline(team)


def test_one_agent_can_serve_two_stages(call, provider):
    provider.script("First.", "Second.")
    writer = Agent("writer", "Write.")
    run = call(pipeline(writer, says("critic", "Shorter."), Stage(writer, sees=["writer"])))
    assert members(run) == ["writer", "critic", "writer"]
    assert run["results"] == {"writer": "Second.", "critic": "Shorter."}
    assert "First." in prompt_of(provider.requests[1])
    with pytest.raises(ValueError, match="Two members"):
        pipeline(writer, Agent("writer", "Write more."))


def test_its_second_stage_is_new_work_and_no_retry_of_the_first(call, provider):
    sent = []

    def send(text: str) -> str:
        """Send."""
        sent.append(text)
        return "Sent."

    provider.script(
        lambda r: "Done." if tool_replies(r) else calls(("send", {"text": len(sent) * "!"}))
    )
    mailer = Agent("mailer", "Mail.", tools=[Tool(send, repeatable=False)])
    call(pipeline(mailer, mailer))
    assert sent == ["", "!"]
