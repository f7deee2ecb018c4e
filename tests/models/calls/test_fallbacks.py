"""A model that is down is passed over, and a rate limit holds back every call to its model."""

import threading
import time
from collections import Counter
from types import SimpleNamespace

import pytest
from langgraph.checkpoint.memory import InMemorySaver

from rolegraph.graphs import map_reduce, parallel, pipeline
from rolegraph.models import ModelError, bridge
from rolegraph.nodes import Agent

from provider import Stalls, growing_limits, refuses

writer = Agent("writer", "Write.")
DOWN = refuses(503, "Down.", {"Retry-After": 0})


@pytest.fixture(autouse=True)
def no_jitter(monkeypatch):
    monkeypatch.setattr("random.uniform", lambda low, high: low)


@pytest.fixture
def clock(monkeypatch):
    """Set `ahead` to move the circuit breaker's clock on."""
    clock = SimpleNamespace(ahead=0, monotonic=lambda: time.monotonic() + clock.ahead)
    monkeypatch.setattr("rolegraph.models.calls.health.time", clock)
    return clock


def with_first(provider, reply):
    provider.script(lambda request: reply if request["model"] == "gpt-5-mini" else "From a spare.")


def asked(provider):
    return Counter(request["model"] for request in provider.requests)


def test_the_runs_fallbacks_serve_agents_that_name_none(provider, call):
    with_first(provider, DOWN)
    team = pipeline(writer, Agent("editor", "Edit.", fallback_models="own"))
    run = call(team, fallback_models=["spare"])
    assert [step["model"] for step in run["trace"]] == ["spare", "own"]


def test_the_runs_fallbacks_are_stored_for_a_resume(provider, call, thread):
    provider.script(refuses(401, "Bad key."))
    team = pipeline(writer, checkpointer=InMemorySaver())
    with pytest.raises(ModelError, match=r"gpt-5-mini.*spare"):
        call(team, "Go.", thread, fallback_models="spare")
    with_first(provider, DOWN)
    assert call(team, None, thread)["result"] == "From a spare."


@pytest.mark.parametrize(
    ("reply", "to_find_out"), [(DOWN, 5), (refuses(404, "No model."), 1), (Stalls(), 1)]
)
def test_later_runs_do_not_find_out_again(provider, call, reply, to_find_out):
    call(writer, model="warm")
    provider.script(lambda request: reply if "down" in request["model"] else "From a spare.")
    for seconds in growing_limits():
        # What is known of a model outlasts a run, so each try has models of its own.
        down, spare = f"down-{seconds}", f"spare-{seconds}"
        models = {"model": down, "fallback_models": [spare]}
        runs = [call(writer, **models, call_timeout=seconds)]
        if runs[0]["result"] and asked(provider)[down] >= to_find_out:
            break
    runs += [call(writer, **models) for _ in range(3)]
    assert {run["result"] for run in runs} == {"From a spare."}
    assert (asked(provider)[down], asked(provider)[spare]) == (to_find_out, 4)
    assert f"Passed over model '{down}'" in runs[-1]["trace"][0]["notes"][0]


def test_after_its_rest_a_model_is_tried_once_and_can_come_back(provider, call, clock):
    with_first(provider, DOWN)
    call(writer, fallback_models=["spare"])
    clock.ahead = 31
    call(map_reduce(writer), {"task": "Go.", "items": range(5)}, fallback_models=["spare"])
    assert asked(provider) == {"gpt-5-mini": 6, "spare": 6}

    with_first(provider, "Back.")
    clock.ahead = 62
    assert call(writer, fallback_models=["spare"])["result"] == "From a spare."
    clock.ahead = 100
    assert [call(writer, fallback_models=["spare"])["result"] for _ in "ab"] == ["Back."] * 2


def test_a_resting_model_is_still_the_last_resort(provider, call):
    with_first(provider, DOWN)
    call(writer, fallback_models=["spare"])
    provider.script(lambda request: DOWN if request["model"] == "spare" else "Back.")
    assert call(writer, fallback_models=["spare"])["result"] == "Back."


def test_one_rate_limit_holds_back_other_runs_but_no_other_model(
    provider, call, clock, monkeypatch
):
    waiting, other_was_asked, waits = threading.Semaphore(0), threading.Event(), []
    clock.monotonic = lambda: clock.ahead

    async def sleep(seconds):
        waits.append(seconds)
        waiting.release()
        while not (other_was_asked.is_set() and len(waits) > 1):
            await real_sleep(0.01)
        clock.ahead = 2

    def reply(request):
        if request["model"] == "other":
            other_was_asked.set()
        return "Hello."

    real_sleep = bridge.sleep
    monkeypatch.setattr(bridge, "sleep", sleep)
    provider.script(refuses(429, "Slow down.", {"Retry-After": 2}), reply)
    limited = threading.Thread(target=call, args=(writer,), daemon=True)
    limited.start()
    assert waiting.acquire(timeout=60)
    team = parallel(writer, Agent("editor", "Edit.", model="other"))
    assert call(team, max_concurrency=1, run_timeout=60)["status"] == "success"
    assert len(waits) == 2 and min(waits) >= 2
    limited.join()
    assert [request["model"] for request in provider.requests[1:]] == ["other", *["gpt-5-mini"] * 2]
