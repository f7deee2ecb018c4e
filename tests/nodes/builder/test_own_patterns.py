"""A pattern of the user's, and what its writer is told of each easy mistake."""

import asyncio
import operator
from typing import Annotated
from xml.etree import ElementTree

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import END, START
from langgraph.types import Command

from rolegraph.advice import estimate
from rolegraph.graphs import group_chat, pipeline
from rolegraph.nodes import BEGIN, FINISH, Team
from rolegraph.state import Outcomes, TeamState, issue

from command import ROOT
from members import named


class State(TeamState):
    tries: Outcomes
    seen: Annotated[list, operator.add]
    total: Annotated[int, operator.add]
    rounds: int


def done(state):
    return {"result": "Done.", "issues": []}


def one_step(body, conclude=done, **options):
    team = Team("mine", State)
    team.add_edge(BEGIN, team.add_step("work", body)).add_edge("work", FINISH)
    return team.build(conclude, **options)


def counting_to(cap, expected=None, **options):
    team = Team("mine", State)
    team.add_step("count", lambda state, scope: {"rounds": state["rounds"] + 1})
    team.add_edge(BEGIN, "count")
    team.add_route("count", lambda s: FINISH if s["rounds"] == cap else "count", ["count", FINISH])
    if expected:
        team.expect(team.enrol(len), 1, expected)
    return team.build(
        lambda s: {"result": s["rounds"], "issues": []}, start={"rounds": 0}, **options
    )


def test_langgraphs_own_reducers_work_and_start_clean_on_a_thread(call, thread):
    graph = one_step(
        lambda state, scope: {"seen": [state["task"]], "total": 2},
        lambda state: {"result": [state["seen"], state["total"]], "issues": []},
        start={"total": 10},
        checkpointer=InMemorySaver(),
    )
    assert call(graph, "One.", thread)["result"] == [["One."], 12]
    assert call(graph, "Two.", thread)["result"] == [["Two."], 12]


def test_a_body_can_give_nothing(call):
    async def ask_only(state, scope):
        await scope.ask(Team("other").enrol(len)[0], scope.brief)

    assert [step["member"] for step in call(one_step(ask_only))["trace"]] == ["len"]


def test_a_loop_that_lost_its_cap_is_stopped_at_any_depth(call):
    endless = counting_to(None, backstop=100)
    for graph, path in [(endless, "mine"), (pipeline(endless), "pipeline/mine_1")]:
        with (
            pytest.raises(ValueError, match=f"{path} took 102 steps without reaching FINISH"),
            pytest.warns(UserWarning, match=f"{path} took 12 steps"),
        ):
            call(graph)


def test_a_long_loop_that_is_not_declared_is_only_warned_of():
    with pytest.warns(UserWarning, match="mine took 1,002 steps"):
        assert counting_to(1_010).invoke({"task": "Go."})["result"] == 1_010


def test_a_long_chat_is_not_taken_for_a_loop_without_a_cap():
    run = group_chat(lambda _: "Yes.", lambda _: "No.", max_turns=510).invoke({"task": "Go."})
    assert len(run["trace"]) == 510


@pytest.mark.parametrize("how", [{"expected": 50, "backstop": 5}, {"backstop": None}])
def test_a_long_loop_that_is_declared_runs(call, how):
    assert call(counting_to(50, **how))["result"] == 50


def test_the_backstop_is_for_one_run_of_a_thread(call, thread):
    graph = counting_to(8, backstop=100, checkpointer=InMemorySaver())
    assert [call(graph, "Go.", thread)["result"] for _ in range(3)] == [8, 8, 8]


@pytest.mark.parametrize(
    ("edges", "told"),
    [
        ([(BEGIN, "a"), ("a", "b")], "No edge leads on from b"),
        ([(BEGIN, "a"), ("a", "b"), ("b", END)], "No edge leads on from b"),
        ([(BEGIN, "a"), (["a", "b"], FINISH)], "Nothing leads to b"),
    ],
)
def test_a_missing_edge_is_named_when_the_graph_is_built(edges, told):
    team = Team("mine")
    team.add_junction("a"), team.add_junction("b")
    for edge in edges:
        team.add_edge(*edge)
    with pytest.warns(UserWarning, match=told):
        graph = team.build(done)
    with pytest.raises(ValueError, match="without reaching FINISH"):
        graph.invoke({"task": "Go."})


def test_a_node_can_go_to_finish_with_a_command(call):
    team = Team("mine")
    team.add_edge(BEGIN, team.add_step("jump", lambda state, scope: Command(goto=FINISH)))
    with pytest.warns(UserWarning, match="No edge leads on from jump"):
        graph = team.build(done)
    assert call(graph)["status"] == "success"


def test_issues_can_be_any_iterable(call):
    def conclude(state):
        return done(state) | {"issues": iter([issue("error", "work", "Late.")])}

    assert call(one_step(lambda state, scope: None, conclude))["status"] == "partial"


def test_a_reducer_that_takes_none_starts_from_that(call):
    class Lowest(TeamState):
        low: Annotated[int, lambda held, new: new if None in (held, new) else min(held, new)]

    team = Team("mine", Lowest)
    team.add_edge(BEGIN, team.add_step("work", lambda state, scope: {"low": 5}))
    graph = team.add_edge("work", FINISH).build(lambda s: {"result": s["low"], "issues": []})
    assert call(graph)["result"] == 5


def test_a_dead_end_is_an_error_only_for_a_run_that_ends_in_it(call):
    team = Team("mine")
    team.add_junction("stuck")
    team.add_route(BEGIN, lambda state: state["task"], ["stuck", FINISH])
    graph = team.build(done)
    assert call(graph, FINISH)["status"] == "success"
    with pytest.raises(ValueError, match="without reaching FINISH, at stuck"):
        call(graph, "stuck")
    with pytest.raises(ValueError, match="chose 'stick', but its targets are 'stuck', 'finish'"):
        call(graph, "stick")


@pytest.mark.parametrize(
    ("body", "conclude", "told"),
    [
        (lambda state, scope: scope.ask(len, scope.brief), done, "team.enrol"),
        (lambda state, scope: scope.ask(Team("x").enrol(len)[0], "Go."), done, "scope.brief"),
        (lambda state, scope: scope.brief.plus("More."), done, "Section.of"),
        (lambda state, scope: {"tries": {"result": 1}}, done, "'tries' a list"),
        (lambda state, scope: None, lambda state: {"result": 1}, '"issues"'),
        (
            lambda state, scope: None,
            lambda state: {"result": 1, "issues": ["Bad."]},
            "issue\\(code",
        ),
    ],
)
def test_a_wrong_value_is_told_with_its_cure(call, body, conclude, told):
    with pytest.raises(TypeError, match=told):
        call(one_step(body, conclude))


def test_what_would_be_dropped_is_warned_of(call):
    with pytest.warns(UserWarning, match="'work' gave 'round'"):
        call(one_step(lambda state, scope: {"round": 1}))
    with pytest.warns(UserWarning, match="leaves out 'rounds'"):
        call(one_step(lambda state, scope: None, lambda state: done(state) | {"rounds": 1}))
    with pytest.warns(UserWarning, match="The orders are in_turn, together"):
        Team("mine").expect([], 1, 1, "parallel")
    with pytest.warns(UserWarning, match="not at START"):
        Team("mine").add_edge(START, FINISH).build(done)


@pytest.mark.parametrize("seconds", [0, 0.01])
def test_awaiting_the_event_loop_in_a_sync_run_is_explained(seconds):
    with pytest.raises(RuntimeError, match="side by side as nodes"):
        one_step(lambda state, scope: asyncio.sleep(seconds)).invoke({"task": "Go."})


def test_a_built_team_compiles_again_with_langgraphs_options(call, thread):
    built = pipeline(str.upper, len, name="measure")
    graph = built.builder.compile(InMemorySaver(), interrupt_before=["len"])
    assert (graph.name, call(graph, "Four", thread)["status"]) == ("measure", "waiting")
    assert call(graph, None, thread)["result"] == 4
    assert call(pipeline(built.builder.compile(), str), "Three")["result"] == "5"


def test_compiling_a_team_before_it_is_built_says_what_to_do():
    with pytest.raises(ValueError, match=r"team\.build"):
        Team("mine").compile()


def test_a_copy_of_a_built_in_pattern_is_a_pattern(call):
    source = (ROOT / "graphs" / "review_loop.py").read_text("utf-8")
    names = {"__name__": "mine"}
    exec(source.replace("from ..", "from rolegraph."), names)
    graph = names["review_loop"](str.upper, lambda draft: {"score": 9})
    assert call(pipeline(graph, len), "Four")["results"] == {"review_loop_1": "FOUR", "len": 4}


def test_expecting_no_members_can_be_estimated():
    team = Team("mine").add_edge(BEGIN, FINISH)
    team.expect(team.enrol(len), 1, 1)
    team.expect([], 0, 1)
    assert estimate(team.build(done), "Go.")["calls"] == {"min": 0, "max": 0}


def test_names_with_punctuation_are_drawn():
    svg = pipeline(pipeline(named('审稿 ("人")', lambda _: 1), name="中文 组"), len).svg()
    assert all(text in "".join(ElementTree.fromstring(svg).itertext()) for text in ("审稿", "中文"))
