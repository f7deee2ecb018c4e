"""The events of a stored run, and what happens when their reader leaves."""

import asyncio
import json
import threading

import anyio
import pytest
from langgraph.config import get_stream_writer
from starlette.applications import Starlette
from starlette.responses import JSONResponse
from starlette.routing import Route
from starlette.testclient import TestClient

from rolegraph.graphs import pipeline
from rolegraph.nodes import Agent
from rolegraph.runs import RunError, Runs, TurnUnfinished, for_client, sse_response

import conversations
from conversations import HELPER, ask, paying, until
from provider import Says, Stalls, refuses

TWO_STAGES = pipeline(Agent("first", "Go."), Agent("second", "Go."))


@pytest.fixture
def runs():
    return Runs()


@pytest.fixture(params=["sync", "async"])
def read(request, runs):
    """Lists the events of `stream` or `stream_resume`, in each of the two ways."""

    async def listed(events):
        return [event async for event in events]

    def read(method, *args, **kwargs):
        if request.param == "sync":
            return [*getattr(runs, method)(*args, **kwargs)]
        return asyncio.run(listed(getattr(runs, f"a{method}")(*args, **kwargs)))

    return read


def of_kind(kind, events):
    return [event for event in events if event["event"] == kind]


def test_the_id_comes_first_then_steps_and_text_and_last_the_output(provider, runs, read):
    def notes(text):
        get_stream_writer()("Halfway.")
        return text

    provider.script("A draft.", "The final answer.")
    team = pipeline(Agent("first", "Go."), notes, Agent("second", "Go."))
    first, *events, last = read("stream", team, ask("Go."), id="job")
    assert first == {"event": "run", "run_id": "job"}
    steps = [(e["data"]["member"], e["data"]["rolegraph"]) for e in of_kind("step", events)]
    assert steps == [(m, s) for m in ("first", "notes", "second") for s in ("started", "finished")]
    assert of_kind("custom", events) == [{"event": "custom", "data": "Halfway."}]
    assert [e["text"] for e in of_kind("text", events)] == ["The", " fina", "l an", "swer", "."]
    assert last == {"event": "output", "output": runs.output("job") | {"run_id": "job"}}


def test_text_that_is_taken_back_is_withdrawn(provider, read):
    provider.script(Says("Cut o", "length"), "Whole.")
    shown = ""
    events = read("stream", HELPER, ask("Go."))
    for event in events:
        shown = "" if event["event"] == "withdrawn" else shown + event.get("text", "")
    assert (shown, of_kind("withdrawn", events)[0]["text"]) == ("Whole.", "Cut o")


def test_a_resumed_run_streams_and_one_that_has_ended_gives_its_answer_again(provider, read):
    clerk, paid = paying(provider)
    assert read("stream", clerk, ask("Pay."), id="job")[-1]["output"]["status"] == "waiting"
    for answer in ("yes", None):
        events = read("stream_resume", "job", answer, team=clerk)
        text = "".join(event["text"] for event in of_kind("text", events))
        assert (events[0]["run_id"], text, events[-1]["output"]["result"]) == (
            "job",
            *["Done."] * 2,
        )
    assert paid == [1]


def test_a_refusal_or_a_mistake_comes_before_any_event(provider, runs):
    runs.start(paying(provider)[0], ask("Pay."), thread="chat")
    with pytest.raises(TurnUnfinished):
        next(runs.stream(HELPER, ask("Go."), thread="chat"))
    with pytest.raises(ValueError, match="name"):
        next(runs.stream(Agent("a", "Greet {{name}}."), ask("Go.")))
    assert len(runs.all()) == 1


def test_the_thread_is_free_once_the_output_has_come(provider, runs):
    events = runs.stream(HELPER, ask("Go."), thread="chat")
    next(event for event in events if event["event"] == "output")
    assert runs.start(len, ask("Go."), thread="chat")["result"] == 3


def test_closing_a_sync_stream_stops_the_run(provider, runs):
    events = runs.stream(TWO_STAGES, ask("Go."), id="job")
    next(events)
    assert runs.get("job")["status"] == "running"
    events.close()
    assert (runs.get("job")["status"], len(provider.requests) <= 1) == ("stopped", True)
    assert runs.resume("job", team=TWO_STAGES)["status"] == "success"


@pytest.mark.parametrize("how", ["asyncio", "anyio"])
@pytest.mark.parametrize("streams", [True, False])
def test_a_cancelled_caller(provider, runs, how, streams):
    conversations.a_cancelled_caller_leaves_the_run_resumable(provider, runs, how, streams)


def test_a_reader_that_is_cancelled_between_two_events_stops_the_run(provider, runs):
    provider.script(Stalls(trickle=True))
    events = runs.astream(TWO_STAGES, ask("Go."), id="job")

    async def main():
        async def stuck():
            await anext(events)
            await asyncio.Future()

        reader = asyncio.create_task(stuck())
        await until(lambda: provider.requests)
        reader.cancel()
        await until(lambda: provider.hung_up.is_set() and runs.get("job")["status"] == "stopped")

    asyncio.run(main())
    assert len(provider.requests) == 1


def test_a_caller_that_is_cancelled_at_any_moment_leaves_nothing_claimed(runs):
    async def cancelled_after(seconds, thread):
        with anyio.move_on_after(seconds):
            await runs.astart(pipeline(len, str), ask("Go."), thread=thread)
        for turn in runs.turns(thread):
            assert (await runs.aresume(turn["id"], team=pipeline(len, str)))["result"] == "3"
        await runs.astart(len, ask("Go."), thread=thread)

    for step in range(30):
        asyncio.run(cancelled_after(step * 0.002, str(step)))


def test_a_locked_store_does_not_hold_up_the_event_loop(provider, runs):
    provider.script(Stalls(trickle=True))

    async def main():
        task = asyncio.create_task(runs.astart(HELPER, ask("Go."), id="job"))
        await until(lambda: provider.requests)
        async with runs.connected() as other:
            other.saver.conn.execute("BEGIN IMMEDIATE")
            # Only a loop that has been blocked leaves the lock to this timer.
            rescue = threading.Timer(20, other.saver.conn.rollback)
            rescue.start()
            task.cancel()
            await asyncio.wait([task], timeout=0.3)
            assert (task.done(), rescue.is_alive()) == (False, True)
            rescue.cancel()
            other.saver.conn.rollback()
        await asyncio.wait([task])

    asyncio.run(main())
    assert runs.get("job")["error"] == "It was interrupted."


def served(runs, team):
    async def turn(request):
        return sse_response(runs.astream(team, ask("Go."), thread="chat"))

    def refused(request, error):
        return JSONResponse({"error": type(error).__name__}, 409)

    return TestClient(Starlette(routes=[Route("/", turn)], exception_handlers={RunError: refused}))


def events_in(response):
    lines = [line.partition(": ")[2] for line in response.text.splitlines() if line]
    return [(kind, json.loads(data)) for kind, data in zip(lines[::2], lines[1::2], strict=True)]


def test_a_web_client_gets_the_answer_as_text_and_nothing_of_the_stages_before(provider, runs):
    answer = "One.\n\nevent: output\ndata: 二"
    provider.script("Internal notes.", answer)
    response = served(runs, TWO_STAGES).get("/")
    events = events_in(response)
    assert "".join(data["text"] for kind, data in events if kind == "text") == answer
    assert events[1] == ("step", {"member": "first", "path": ["pipeline"], "state": "started"})
    turn = for_client(runs.turns("chat")[0])
    assert events[-1][1].items() <= turn.items()
    assert (turn["result"], "Internal" in response.text + str(turn)) == (answer, False)


def test_a_fault_ends_the_stream_and_is_logged_and_a_refusal_has_a_status(provider, runs, caplog):
    provider.script(refuses(402, "No credit."))
    client = served(runs, HELPER)
    response = client.get("/")
    assert [events_in(response)[at][0] for at in (0, -1)] == ["run", "error"]
    shown = response.text + str(for_client(runs.turns("chat")[0]))
    assert (provider.url in shown, provider.url in caplog.text) == (False, True)
    again = client.get("/")
    assert (again.status_code, again.json()) == (409, {"error": "TurnUnfinished"})
