"""Functions and users' graphs as members."""

import pytest
from langchain.agents import create_agent
from langchain_openai import ChatOpenAI
from langgraph.graph import START, StateGraph
from typing_extensions import TypedDict

from rolegraph.graphs import parallel, pipeline
from rolegraph.models import ModelError
from rolegraph.nodes import Agent, Handoff

from members import codes, members, says
from provider import Says, refuses


class Mine(TypedDict):
    task: str
    result: str


def graph_of(node):
    return StateGraph(Mine).add_node("work", node).add_edge(START, "work")


@pytest.mark.parametrize(
    ("result", "code"),
    [
        (None, "empty_reply"),
        (" ", "empty_reply"),
        (object(), "bad_output"),
        (StopIteration(), "error"),
        (Handoff("b"), "out_of_scope"),
    ],
)
def test_what_is_not_a_result(call, result, code):
    assert codes(call(pipeline(says("a", result)))) == [code]


@pytest.mark.parametrize("result", [0, False, [], {}])
def test_what_is_a_result_though_it_is_falsy(result):
    run = pipeline(says("a", result), lambda same: same).invoke({"task": "Go."})
    assert (run["status"], run["result"]) == ("success", result)


def test_a_function_cannot_change_an_earlier_result():
    run = pipeline(str.split, lambda words: words.pop()).invoke({"task": "a b"})
    assert run["results"]["split"] == run["trace"][0]["output"] == ["a", "b"]


def test_names_never_clash(call):
    mine = graph_of(lambda state: {"result": "Mine."}).compile()
    odd = [says(name, 1) for name in ("finish", "a:b|c", "result", "写手")]
    team = parallel(lambda t: 1, lambda t: 2, pipeline(len), pipeline(len), mine, *odd)
    assert list(call(team)["result"]) == [
        *("lambda_1", "lambda_2", "pipeline_1", "pipeline_2", "graph_1"),
        *("finish", "a:b|c", "result", "写手"),
    ]
    assert "pipeline_2:len" in team.get_graph(xray=True).nodes


def test_a_users_graph_that_loops_for_ever_is_stopped(call):
    endless = graph_of(lambda state: {}).add_edge("work", "work").compile()
    assert codes(call(pipeline(endless), config={"recursion_limit": 20})) == ["round_cap"]


def test_a_team_inside_a_users_graph_or_function_is_part_of_the_run(provider, call):
    inner = pipeline(Agent("writer", "Write."), lambda text: text, name="inner")

    def wrapper(task):
        return inner.invoke({"task": task})["result"]

    team = pipeline(graph_of(inner).compile(name="mine"), wrapper, name="outer")
    run = call(team, max_concurrency=1)
    assert members(run) == ["writer", "lambda_1", "mine", "writer", "lambda_1", "wrapper"]
    assert (run["usage"]["calls"], run["trace"][0]["path"]) == (2, ["outer", "mine", "inner"])
    assert sum(step["calls"] for step in run["trace"]) == 2


def test_a_langchain_agent_is_counted_and_checked(provider, call):
    def team():
        return pipeline(create_agent(ChatOpenAI(model="gpt-5-mini"), name="theirs"))

    run = call(team())
    assert (run["result"], run["usage"]["calls"], run["trace"][0]["output_tokens"]) == (
        "Hello.",
        1,
        5,
    )
    assert codes(call(team(), max_calls=0)) == ["budget"]
    provider.script(Says("The ans", "length"))
    assert codes(call(team())) == ["cut_off"]
    provider.script(refuses(401, "Bad key."))
    with pytest.raises(ModelError, match="theirs"):
        call(team())


def test_a_mistake_deep_in_a_nest_shows_before_any_request(provider):
    team = pipeline(Agent("a", "Write."), parallel(Agent("b", "Be {{tone}}.")))
    with pytest.raises(ValueError, match="tone"):
        team.invoke({"task": "Go."})
    assert provider.requests == []
