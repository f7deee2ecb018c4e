"""Inputs, settings, and the ways in which a graph can be called."""

import json
from dataclasses import dataclass

import pytest
from langchain_core.messages import AIMessage, HumanMessage
from langgraph.graph import START, StateGraph
from langgraph.graph.state import CompiledStateGraph

from rolegraph.graphs import parallel, pipeline, research, review_loop
from rolegraph.knowledge import Library
from rolegraph.models import ModelError, ScriptedModel
from rolegraph.nodes import Agent
from rolegraph.state import Settings, TeamState

writer = Agent("writer", "Write.")
library = Library.from_texts({"Tea": "Tea is served at four.", "Cake": "Cake is free on Fridays."})


@pytest.mark.parametrize(
    "given",
    [{}, {"task": " "}, {"task": 7}, {"task": [7]}, {"messages": []}, {"messages": [("user", "")]}],
)
def test_a_bad_input_is_refused_before_any_request(provider, call, given):
    with pytest.raises((ValueError, TypeError), match=r"task"):
        call(writer, given)
    assert provider.requests == []


@pytest.mark.parametrize(
    "context",
    [{"max_tokens": 5}, {"api_key": "sk-secret"}, {"max_calls": -1}, {"call_timeout": None}],
)
def test_a_bad_setting_is_named(provider, context):
    with pytest.raises(ValueError, match=next(iter(context))) as raised:
        writer.invoke({"task": "Go."}, context=context)
    assert "secret" not in str(raised.value)


def test_an_agent_with_no_model_names_the_cure():
    with pytest.raises(ValueError, match="ROLEGRAPH_MODEL"):
        writer.invoke({"task": "Go."})


def test_the_agents_model_beats_the_runs_which_beats_the_environment(provider):
    writer.invoke({"task": "Go."})
    writer.invoke({"task": "Go."}, context=Settings(model="of-run"))
    Agent("a", "Write.", model="of-agent").invoke({"task": "Go."}, context={"model": "of-run"})
    assert [r["model"] for r in provider.requests] == ["gpt-5-mini", "of-run", "of-agent"]


def test_vars_fill_instructions_and_nothing_else():
    model = ScriptedModel(["Hi."])
    agent = Agent("writer", 'Write in {{ tone }} style, as {"a": 1}.', model=model)
    with pytest.raises(ValueError, match="tone"):
        agent.invoke({"task": "Go."})
    agent.invoke({"task": "Say {{tone}}.", "vars": {"tone": "{{dry}}"}})
    assert model.requests[0].text == 'Write in {{dry}} style, as {"a": 1}.\n\nSay {{tone}}.'


def test_a_conversation_is_the_input():
    model = ScriptedModel(["Hi."])
    messages = [
        ("system", "Be brief."),
        HumanMessage("One."),
        AIMessage("Two."),
        ("user", "Three."),
    ]
    run = writer.invoke({"messages": messages}, context={"model": model})
    sent = [(message.type, message.text) for message in model.requests[0].messages]
    assert sent == [
        ("system", "Write.\n\nBe brief."),
        ("human", "One."),
        ("ai", "Two."),
        ("human", "Three."),
    ]
    assert run["trace"][0]["input"] == "Three."


def test_the_output_is_plain_data(call):
    team = research(library)
    assert isinstance(team, CompiledStateGraph)
    run = call(team, "When is tea served?", deps=object())
    assert json.loads(json.dumps(run)) == run


def test_each_run_of_a_batch_has_its_own_budget(provider):
    runs = writer.batch([{"task": "One."}] * 3, {"max_concurrency": 2}, context={"max_calls": 1})
    assert [(run["status"], run["usage"]["calls"]) for run in runs] == [("success", 1)] * 3


def test_a_graph_with_config_is_still_checked_and_metered(provider):
    run = writer.graph.with_config(tags=["mine"]).invoke({"task": "Go."}, context={"max_calls": 0})
    assert run["issues"][0]["code"] == "budget"


def test_a_node_of_a_users_graph_reads_known_settings_from_its_context(provider):
    @dataclass
    class Mine:
        model: str
        customer: str

    mine = StateGraph(TeamState, Mine).add_node("team", writer.graph).add_edge(START, "team")
    run = mine.compile().invoke({"task": "Go."}, context=Mine("theirs", "c1"))
    assert (run["result"], len(run["trace"])) == ("Hello.", 1)
    assert provider.requests[0]["model"] == "theirs"


def test_a_scripted_model_is_strict():
    model = ScriptedModel({"writer": ["One."], "editor": ["Unused."]})
    assert writer.invoke({"task": "Go."}, context={"model": model})["result"] == "One."
    assert model.unused == ["Unused."]
    with pytest.raises(ModelError, match="no reply left for 'writer'"):
        writer.invoke({"task": "Go."}, context={"model": model})


def test_a_notebook_gets_a_picture_drawn_here():
    picture = research(library)._repr_mimebundle_()["image/svg+xml"]
    assert all(role in picture for role in ("planner", "retriever", "writer", "reviser"))


def test_nested_graphs_of_one_name_are_drawn():
    team = parallel(pipeline(review_loop(len, str), repr), review_loop(int, float))
    assert "subgraph review_loop_1 in pipeline_1" in team.get_graph(xray=True).draw_mermaid()
    picture = team._repr_mimebundle_()["image/svg+xml"]
    assert all(f">{name}<" in picture for name in ("len", "str", "repr", "int", "float"))


def test_a_budget_in_the_wrong_place_is_kept_or_warned_of(provider):
    team = pipeline(writer, Agent("editor", "Edit."))
    with pytest.warns(UserWarning, match=r"context=\{'max_calls'"):
        team.invoke({"task": "Go.", "max_calls": 1})
    with pytest.warns(UserWarning, match=r"context=\{'max_cost'"):
        team.invoke({"task": "Go."}, max_cost=1)
    for config in ({"max_calls": 1}, {"configurable": {"max_calls": 1}}):
        assert team.invoke({"task": "Go."}, config)["issues"][0]["code"] == "budget"
        assert team.invoke({"task": "Go."}, config, context={"max_calls": 2})["issues"] == []


def test_a_script_says_why_it_was_asked_again_and_lets_no_assertion_be_swallowed():
    def checking(request):
        assert "tea" in request.text

    with pytest.raises(ModelError, match="assertion in the script failed"):
        writer.invoke({"task": "Go."}, context={"model": ScriptedModel(checking)})
    with pytest.raises(ModelError, match="not a valid review"):
        review_loop(str, writer).invoke(
            {"task": "Go."}, context={"model": ScriptedModel(["Good."])}
        )
