"""A `research` inside another team passes its evidence and its claims up to the caller."""

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph

from rolegraph.graphs import as_node, parallel, pipeline, research, review_loop, router
from rolegraph.knowledge import Library
from rolegraph.models import ScriptedModel
from rolegraph.nodes import Agent

from members import says

QUESTION = "How long do refunds take?"


def researcher(days=7, name="docs"):
    return research(Library.from_texts({name: f"Refunds take {days} days."}), name=name)


def with_tool():
    model = ScriptedModel([ScriptedModel.calls("docs", task=QUESTION), "A week. [1]"])
    return Agent("helper", "Help.", tools=[researcher()], model=model)


@pytest.mark.parametrize(
    "build",
    [
        lambda: pipeline(researcher(), str.upper),
        lambda: pipeline(router(researcher(), choose=lambda task: "docs")),
        lambda: review_loop(researcher(), says("editor", {"approved": True})),
        with_tool,
        lambda: pipeline(with_tool()),
    ],
)
def test_the_caller_gets_the_evidence_and_the_claims(build, call):
    run, alone = call(build(), QUESTION), call(researcher(), QUESTION)
    assert alone["claims"]
    assert (run["evidence"], run["claims"]) == (alone["evidence"], alone["claims"])


def test_of_several_answers_the_one_that_became_the_result_counts(call):
    both = [researcher(7, "old"), researcher(30, "new")]
    run = call(parallel(*both, combine=lambda results: results["new"]), QUESTION)
    assert [passage["source"] for passage in run["evidence"]] == ["new"]


def test_answers_that_are_joined_have_one_list_of_evidence(call):
    run = call(parallel(researcher(7, "a"), researcher(30, "b")), QUESTION)
    assert len(run["claims"]) == 2
    for claim in run["claims"]:
        assert run["evidence"][claim["cites"][0] - 1]["text"] == claim["claim"]
    assert run["result"] == {"a": "Refunds take 7 days. [1]", "b": "Refunds take 30 days. [2]"}


def test_an_agent_that_asks_twice_cites_each_answer_by_its_new_number(call):
    asks = [ScriptedModel.calls(name, task=QUESTION) for name in "ab"]
    model = ScriptedModel([*asks, "Now it is 30 days. [1] It was 7 days. [1]"])
    agent = Agent("helper", "Help.", tools=[researcher(7, "a"), researcher(30, "b")], model=model)
    assert call(agent, QUESTION)["result"] == "Now it is 30 days. [2] It was 7 days. [1]"


def test_a_turn_with_no_research_has_no_evidence_from_the_turn_before(call, thread):
    choose = says("choose", "docs", "chat")
    team = router(researcher(), says("chat", "Hi."), choose=choose, checkpointer=InMemorySaver())
    assert call(team, QUESTION, thread)["evidence"]
    run = call(team, "Hello.", thread)
    assert run["evidence"] == run["claims"] == []


def test_a_chat_message_carries_its_evidence():
    chat = StateGraph(MessagesState).add_node("team", as_node(researcher())).add_edge(START, "team")
    answer = chat.compile().invoke({"messages": [QUESTION]})["messages"][-1]
    assert answer.response_metadata["evidence"][0]["source"] == "docs"
