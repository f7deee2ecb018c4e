"""A model that is down is passed over, and a rate limit holds back every call to its model."""

import threading
import time
from collections import Counter
from types import SimpleNamespace

import pytest
from langgraph.checkpoint.memory import InMemorySaver

from rolegraph.graphs import map_reduce, parallel, pipeline
from rolegraph.models import ModelError
from rolegraph.nodes import Agent

from provider import Stalls, refuses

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
    with_first(provider, reply)
    runs = [call(writer, fallback_models=["spare"], call_timeout=1.5) for _ in range(4)]
    assert {run["result"] for run in runs} == {"From a spare."}
    assert asked(provider) == {"warm": 1, "gpt-5-mini": to_find_out, "spare": 4}
    assert "Passed over model 'gpt-5-mini'" in runs[-1]["trace"][0]["notes"][0]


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


def test_one_rate_limit_holds_back_other_runs_but_no_other_model(provider, call):
    call(writer, model="other")
    provider.script(refuses(429, "Slow down.", {"Retry-After": 2}), "Hello.")
    limited = threading.Thread(target=call, args=(writer,))
    limited.start()
    while len(provider.requests) < 2:
        time.sleep(0.01)
    time.sleep(0.5)
    team = parallel(writer, Agent("editor", "Edit.", model="other"))
    assert call(team, max_concurrency=1)["status"] == "success"
    limited.join()
    _, refused, *later = zip(provider.arrivals, provider.requests, strict=True)
    assert [request["model"] for _, request in later] == ["other", "gpt-5-mini", "gpt-5-mini"]
    assert later[1][0] - refused[0] >= 2
