import threading

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command, interrupt

from rolegraph.graphs import orchestrate, pipeline
from rolegraph.nodes import Agent

from members import broken, codes, members, says
from provider import prompt_of


def plan(*steps, **more):
    """Each step is "id worker after..."."""
    words = [step.split() for step in steps]
    listed = [{"id": w[0], "worker": w[1], "task": f"Do {w[0]}.", "after": w[2:]} for w in words]
    return {"steps": listed, **more}


def team(*workers, plans, **options):
    return orchestrate(*workers, planner=says("planner", *plans), **{"combine": dict} | options)


def test_a_step_starts_the_moment_that_it_can(call):
    chain_ended = threading.Event()

    def quick(text):
        if "Do c." in text:
            chain_ended.set()
        return text

    def slow(text):
        return chain_ended.wait(20)

    run = call(team(quick, slow, plans=[plan("c quick b", "a quick", "b quick a", "s slow")]))
    assert run["result"]["s"] is True
    assert run["result"]["a"] == "Do a."
    assert all(part in run["result"]["b"] for part in ("Do b.", "Do a."))


@pytest.mark.parametrize(
    ("bad", "named"),
    [
        (plan("a nobody"), "The workers are w"),
        (plan("a w b", "b w a"), "cycle"),
        (plan("a w z"), "the steps are a"),
        (plan("a w", "a w"), "same id"),
        (plan(*(f"{n} w" for n in range(21))), "may have 20"),
    ],
)
def test_a_bad_plan_gets_one_correction(bad, named):
    planner = says("planner", bad, plan("a w"))
    run = orchestrate(says("w", "Done."), planner=planner, combine=dict).invoke({"task": "Go."})
    assert (run["status"], run["result"]) == ("success", {"a": "Done."})
    assert named in planner.given[1]

    run = team(says("w", "Done."), plans=[bad]).invoke({"task": "Go."})
    assert (run["status"], codes(run), members(run)) == ("failed", ["bad_output"], ["planner"] * 2)


def test_a_model_that_cannot_plan_costs_two_requests_before_the_fallback_plan(provider):
    provider.script(plan("a nobody"))
    graph = orchestrate(says("w", "Done."), combine=dict, fallback_plan=plan("a w"))
    run = graph.invoke({"task": "Go."})
    assert (run["status"], run["result"], run["usage"]["calls"]) == ("partial", {"a": "Done."}, 2)
    with pytest.raises(ValueError, match="fallback_plan"):
        orchestrate(says("w", "Done."), fallback_plan=plan("a nobody"))


def test_it_replans_around_a_failed_step_and_keeps_what_is_done(call):
    plans = [plan("a w", "b broken", "c w b"), plan("a w", "b2 w a", "c w b2")]
    run = call(team(says("w", "Done."), broken(), plans=plans))
    assert (run["status"], list(run["result"])) == ("success", ["a", "c", "b2"])
    assert members(run).count("w") == 3


def test_replanning_has_a_cap(call):
    combine = says("combine", "Some.")
    plans = [plan("a w", "b broken", "c w b")]
    run = call(team(says("w", "Done."), broken(), plans=plans, combine=combine, max_replans=2))
    assert (run["status"], codes(run), members(run).count("planner")) == ("partial", ["error"], 3)
    assert (combine.given, combine.steps[0].missing) == ([{"a": "Done."}], ["b", "c"])


@pytest.mark.parametrize(("asked", "result"), [({}, "Two."), ({"review": False}, "One.")])
def test_the_result_is_reviewed_unless_the_plan_says_not(asked, result):
    roles = {"combine": says("combine", "One.", "Two."), "reviewer": says("reviewer", False, True)}
    run = team(says("w", "Done."), plans=[plan("a w", **asked)], **roles).invoke({"task": "Go."})
    assert (run["status"], run["result"]) == ("success", result)


def test_with_no_workers_the_plan_describes_them(provider, call):
    roles = [{"name": "poet", "instructions": "Rhyme with {{care}}."}]
    provider.script(plan("a poet", roles=roles, review=True), "Verse.", "Poem.", {"score": 9})
    run = call(orchestrate())
    assert (run["result"], members(run)) == ("Poem.", ["planner", "poet", "combiner", "reviewer"])
    assert "Rhyme with" in prompt_of(provider.requests[1])


def test_orchestrators_nest_and_a_worker_may_share_a_default_roles_name(provider):
    inner = team(Agent("reviewer", "Work."), plans=[plan("x reviewer")], name="department")
    outer = team(inner, plans=[plan("a department")])
    run = outer.invoke({"task": "Go."})
    assert run["result"] == {"a": {"x": "Hello."}}
    assert ["orchestrate", "department"] in [step["path"] for step in run["trace"]]
    assert "department:reviewer" in outer.get_graph(xray=True).nodes


@pytest.mark.parametrize("nested", [False, True])
def test_two_steps_pause_at_once_and_each_gets_its_own_answer(provider, call, thread, nested):
    def person(text):
        return interrupt(text[:5])

    plans = [plan("a w", "p person", "q person a", "z w p q")]
    graph = team(Agent("w", "Work."), person, plans=plans, checkpointer=InMemorySaver())
    graph = pipeline(graph, checkpointer=InMemorySaver()) if nested else graph
    pauses = call(graph, "Go.", thread)["__interrupt__"]
    assert sorted(pause.value for pause in pauses) == ["Do p.", "Do q."]
    [left] = call(graph, Command(resume={pauses[0].id: pauses[0].value}), thread)["__interrupt__"]
    run = call(graph, Command(resume={left.id: left.value}), thread)
    assert run["result"] == {"a": "Hello.", "p": "Do p.", "q": "Do q.", "z": "Hello."}
    assert (len(provider.requests), len(run["trace"])) == (2, 6)
