"""One budget and one concurrency limit hold across nested and parallel branches."""

import signal
import subprocess
import sys
import threading
import time
from itertools import dropwhile

import pytest
from langchain.agents import create_agent
from langchain_core.rate_limiters import BaseRateLimiter
from langchain_openai import ChatOpenAI

from rolegraph.graphs import map_reduce, parallel
from rolegraph.models import ModelError
from rolegraph.nodes import Agent

from members import codes
from provider import Says, Stalls, limit_of, prompt_of, refuses

nest = map_reduce(parallel(*(Agent(name, "Write.") for name in "abcd")))
ITEMS = {"task": "Go.", "items": list(range(8))}


@pytest.mark.parametrize("limit", [3, 32])
def test_calls_in_flight_reach_the_limit_and_do_not_pass_it(provider, call, limit):
    full = threading.Event()

    def reply(_):
        if provider.in_flight >= limit:
            full.set()
        time.sleep(0.01)
        return str(full.wait(20))

    provider.script(reply)
    assert call(nest, ITEMS, max_concurrency=limit)["status"] == "success"
    assert provider.most_in_flight == limit


def test_functions_keep_to_the_limit_too(call):
    slots = threading.Semaphore(2)

    def work(item):
        assert slots.acquire(blocking=False)
        time.sleep(0.005)
        slots.release()
        return item

    assert call(map_reduce(work), ITEMS, max_concurrency=2)["status"] == "success"


@pytest.mark.parametrize(
    ("setting", "most", "spent"),
    [
        ("max_calls", 7, lambda usage: usage["calls"]),
        ("max_total_tokens", 5_000, lambda usage: usage["input_tokens"] + usage["output_tokens"]),
        ("max_cost", 0.01, lambda usage: usage["cost"]),
    ],
)
def test_a_budget_is_not_passed_and_most_of_it_is_used(provider, call, setting, most, spent):
    provider.script(lambda r: Says("Text.", usage=(len(prompt_of(r)) // 4, min(limit_of(r), 400))))
    run = call(nest, ITEMS, **{setting: most})
    assert (run["status"], set(codes(run))) == ("partial", {"budget"})
    assert 0.9 * most <= spent(run["usage"]) <= most
    assert run["usage"]["calls"] == len(provider.requests)


def test_a_rate_limit_is_shared_between_runs(provider, call):
    class Counting(BaseRateLimiter):
        asked = ()

        def acquire(self, *, blocking=True):
            self.asked += (True,)

        async def aacquire(self, *, blocking=True):
            self.acquire()

    rate = Counting()
    for _ in range(2):
        call(Agent("a", "Write."), rate_limiter=rate)
    assert len(rate.asked) == 2


def test_a_bad_key_is_not_tried_by_every_branch(provider, call):
    provider.script(refuses(401, "Bad key."))
    with pytest.raises(ModelError):
        call(nest, ITEMS, max_concurrency=2)
    assert len(provider.requests) <= 2


def test_after_a_model_error_other_branches_send_nothing_new(provider, call):
    def reply(request):
        if request["model"] == "gone":
            return refuses(404, "No such model.")
        # Those that follow the refusal are slow, so that it is heard however busy the machine is.
        time.sleep(0.5 if since_refusal() else 0)
        return "Text."

    def since_refusal():
        return [*dropwhile(lambda request: request["model"] != "gone", provider.requests)]

    provider.script(reply)
    with pytest.raises(ModelError, match="gone"):
        call(parallel(Agent("a", "Write.", model="gone"), nest), ITEMS, max_concurrency=2)
    assert len(since_refusal()) < 20


def test_ctrl_c_stops_a_sync_run(provider):
    provider.script(Stalls(trickle=True))
    program = (
        "from rolegraph.graphs import map_reduce; from rolegraph.nodes import Agent;"
        "import signal; signal.signal(signal.SIGINT, signal.default_int_handler);"
        "map_reduce(Agent('a', 'Go.')).invoke({'task': 'Go.', 'items': range(40)})"
    )
    with subprocess.Popen([sys.executable, "-c", program], stderr=subprocess.PIPE) as process:
        while len(provider.requests) < 16 and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
        assert b"KeyboardInterrupt" in process.communicate(timeout=60)[1]
    assert len(provider.requests) == 16


def test_a_users_graph_keeps_to_the_concurrency_limit(provider, call):
    provider.script(lambda _: time.sleep(0.02) or "Text.")
    theirs = map_reduce(create_agent(ChatOpenAI(model="gpt-5-mini")))
    assert call(theirs, ITEMS, max_concurrency=2)["status"] == "success"
    assert provider.most_in_flight <= 2


def test_a_budget_that_a_function_hides_is_still_reported(provider):
    def quiet(task):
        return Agent("a", "Write.").invoke({"task": task})["result"] or "Nothing."

    assert codes(parallel(quiet).invoke({"task": "Go."}, context={"max_calls": 0})) == ["budget"]


def test_one_item_that_the_server_chokes_on_fails_alone(provider, monkeypatch):
    monkeypatch.setattr("random.uniform", lambda low, high: 0.02)
    choked = refuses(500, "Internal error.", {"Retry-After": 0})
    provider.script(lambda r: choked if "poison" in prompt_of(r) else "Text.")
    given = {"task": "Go.", "items": ["poison", "a", "b"]}
    run = map_reduce(Agent("a", "Write.")).invoke(given)
    assert (run["result"], codes(run)) == ([None, "Text.", "Text."], ["error"])
