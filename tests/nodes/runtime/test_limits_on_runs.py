"""A run that ends on its budget or its clock keeps what it has, and can go on with more."""

import asyncio
import threading
from collections import Counter

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from rolegraph.graphs import map_reduce, parallel, pipeline, review_loop, vote
from rolegraph.models import ModelError
from rolegraph.nodes import Agent, Person, Tool
from rolegraph.runs import Runs

from provider import Stalls, calls, growing_limits, prompt_of, refuses, tool_replies


def agents(*names):
    return [Agent(name, f"You are {name}.") for name in names]


def speaker(request):
    return prompt_of(request).partition("You are ")[2].partition(".")[0]


def codes(run):
    return {found["code"] for found in run["issues"]}


def test_a_larger_budget_finishes_the_run_and_repeats_nothing(provider, call, thread):
    provider.script(lambda request: f"From {speaker(request)}.")
    filed = []

    def file_it(text):
        filed.append(text)
        return text

    a, b, c, d = agents("a", "b", "c", "d")
    team = pipeline(a, file_it, parallel(b, c), d, checkpointer=InMemorySaver())
    assert codes(call(team, "Go.", thread, max_calls=2)) == {"budget"}
    assert codes(call(team, None, thread)) == {"budget"}
    assert codes(call(team, None, thread, max_calls=3)) == {"budget"}

    run = call(team, None, thread, max_calls=10)
    assert (run["status"], run["result"], run["usage"]["calls"]) == ("success", "From d.", 4)
    assert sorted(map(speaker, provider.requests)) == ["a", "b", "c", "d"]
    assert sorted(step["member"] for step in run["trace"]) == ["a", "b", "c", "d", "file_it"]
    assert filed == ["From a."]


def test_a_tool_loop_goes_on_from_its_last_turn(provider, call, thread):
    paid = []

    def pay(amount: int) -> str:
        """Pay."""
        paid.append(amount)
        return "Paid."

    def reply(request):
        done = len(tool_replies(request))
        return calls(("pay", {"amount": done + 1})) if done < 3 else "All paid."

    provider.script(reply)
    clerk = Agent("clerk", "Pay.", tools=[Tool(pay, repeatable=False)])
    team = pipeline(clerk, checkpointer=InMemorySaver())
    assert codes(call(team, "Go.", thread, max_calls=2)) == {"budget"}
    run = call(team, None, thread, max_calls=None)
    assert (run["result"], paid, len(provider.requests)) == ("All paid.", [1, 2, 3], 4)
    assert tool_replies(provider.requests[-1]) == ["Paid."] * 3
    assert sum(step["calls"] for step in run["trace"]) == run["usage"]["calls"] == 4


def test_samples_of_one_prompt_are_each_used_once(provider, call, thread):
    provider.script(*(f"Answer {letter}" for letter in "abcde"))
    team = vote(
        *agents("a"), samples=5, early_stop=False, combine=len, checkpointer=InMemorySaver()
    )
    call(team, "Go.", thread, max_calls=2)
    call(team, None, thread, max_calls=4)
    run = call(team, None, thread, max_calls=5)
    assert (run["result"], len(run["tally"]), len(provider.requests)) == (5, 5, 5)


def test_only_the_items_that_were_refused_are_sent(provider, call, thread):
    provider.script(lambda request: prompt_of(request)[-1].upper())
    team = map_reduce(*agents("a"), checkpointer=InMemorySaver())
    call(team, {"task": "Go.", "items": list("uvwxyz")}, thread, max_calls=4)
    run = call(team, None, thread, max_calls=6)
    assert (run["result"], len(provider.requests)) == (list("UVWXYZ"), 6)


def test_a_person_is_not_asked_twice_and_a_fault_midway_loses_nothing(provider, call, thread):
    team = pipeline(*agents("a"), Person(), *agents("b", "c"), checkpointer=InMemorySaver())
    assert call(team, "Go.", thread, max_calls=1)["status"] == "waiting"
    assert codes(call(team, Command(resume="Fine."), thread)) == {"budget"}
    provider.script("From b.", refuses(401, "Bad key."), "From c.")
    with pytest.raises(ModelError):
        call(team, None, thread, max_calls=9)
    assert call(team, None, thread)["result"] == "From c."
    assert Counter(map(speaker, provider.requests)) == {"a": 1, "b": 1, "c": 2}


def test_the_thread_remembers_the_finished_turn_alone(provider, call, thread):
    provider.script("Rough.", {"score": 2, "comment": "No."}, "Polished.", {"score": 9})
    team = review_loop(*agents("writer", "editor"), checkpointer=InMemorySaver())
    assert call(team, "Go.", thread, max_calls=2)["result"] == "Rough."
    assert call(team, None, thread, max_calls=4)["result"] == "Polished."
    assert [turn["content"] for turn in team.get_state(thread).values["history"]] == [
        "Go.",
        "Polished.",
    ]


def test_a_later_run_on_the_thread_reuses_nothing(provider, call, thread):
    team = parallel(*agents("a", "b"), checkpointer=InMemorySaver())
    for _ in range(2):
        call(team, {"messages": ["Earlier.", "Go."]}, thread, max_calls=1)
        assert call(team, None, thread, max_calls=2)["status"] == "success"
    assert len(provider.requests) == 4


def test_a_stored_run_goes_on_with_a_larger_budget(provider):
    runs, team = Runs(), pipeline(*agents("a", "b"))
    runs.start(team, {"task": "Go."}, id="tight", context={"max_calls": 1})
    assert runs.resume("tight", team=team)["status"] == "failed"
    assert runs.resume("tight", team=team, context={"max_calls": 2})["status"] == "success"
    assert (runs.get("tight")["status"], len(provider.requests)) == ("success", 2)


def test_an_outage_that_uses_up_the_calls_is_named(provider, call, thread):
    provider.script(refuses(503, "Down for repairs.", {"Retry-After": 0}))
    team = pipeline(*agents("a"), checkpointer=InMemorySaver())
    [found] = call(team, "Go.", thread, max_calls=2)["issues"]
    assert "outage took 2 requests" in found["message"]
    assert "503: Down for repairs" in found["message"]
    provider.script("Back.")
    assert call(team, None, thread, max_calls=3)["result"] == "Back."


def test_the_clock_ends_a_run_with_what_it_has(provider, call, thread):
    call(*agents("warm"))
    for seconds in growing_limits():
        provider.requests.clear()
        provider.script(lambda request: "Rough." if speaker(request) == "writer" else Stalls())
        team = review_loop(*agents("writer", "editor"), checkpointer=InMemorySaver())
        run = call(team, "Go.", thread, run_timeout=seconds)
        if "editor" in map(speaker, provider.requests):
            break
    assert (run["status"], run["result"], codes(run)) == ("partial", "Rough.", {"timeout"})
    assert f"run_timeout={seconds}" in run["issues"][0]["message"]
    assert run["trace"][-1]["calls"] == 1
    provider.script({"score": 9})
    assert call(team, None, thread, run_timeout=60)["status"] == "success"
    assert [*map(speaker, provider.requests)] == ["writer", "editor", "editor"]


@pytest.mark.parametrize("kind", ["sync", "async"])
def test_the_clock_does_not_wait_for_a_function(call, kind):
    release, reached, started = threading.Event(), threading.Event(), []

    def hangs(_):
        reached.set()
        return release.wait(60)

    async def sleeps(_):
        reached.set()
        await asyncio.sleep(60)

    slow = hangs if kind == "sync" else sleeps
    team = parallel(lambda _: "Quick.", pipeline(slow, started.append))
    for seconds in growing_limits():
        run = call(team, run_timeout=seconds)
        if reached.is_set() and run["result"]:
            break
    release.set()
    assert (run["result"], codes(run), started) == ({"lambda_1": "Quick."}, {"timeout"}, [])


def test_the_clock_cuts_a_long_wait_for_a_rate_limit_short(provider, call):
    provider.script(refuses(429, "Slow down.", {"Retry-After": 100}))
    run = call(map_reduce(*agents("a")), {"task": "Go.", "items": range(600)}, run_timeout=1)
    assert (run["status"], codes(run)) == ("failed", {"timeout"})
    assert len(provider.requests) <= 16
