import json
import runpy
import sqlite3
import threading
from typing import TypedDict

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import START, StateGraph
from langgraph.types import Command, interrupt

from rolegraph.graphs import event_bus, parallel, pipeline, review_loop
from rolegraph.nodes import Agent, Message, Refusal

from command import ROOT
from members import broken, codes, members, named, says
from provider import Stalls, cooperative, growing_limits, prompt_of, refuses


def asker(*requests):
    """Sends the requests when it gets the task, and passes on whatever comes back."""

    def boss(message):
        if message["sender"] == "user":
            return list(requests)
        return message["code"] or message["content"]

    return boss


def rally():
    return says("a", Message("x" * 200, to="b")), says("b", Message("y" * 200, to="a"))


def route(run):
    return [(m["sender"], m["to"] or m["topic"], m["kind"], m["reply_to"]) for m in run["log"]]


@pytest.fixture
def stuck():
    """A function that does not return while the test runs."""
    over = threading.Event()
    yield named("stuck", lambda message: over.wait(60) and "Too late.")
    over.set()


def test_a_request_is_answered_and_all_of_it_is_logged(call):
    clerk = says("clerk", {"type": "human", "total": 7})
    run = call(event_bus(asker(Message("Sum?", to="clerk", priority=2)), clerk))
    assert (run["status"], run["result"]) == ("success", {"type": "human", "total": 7})
    assert route(run) == [
        ("user", "task", "request", None),
        ("boss", "clerk", "request", 1),
        ("clerk", "boss", "response", 2),
        ("boss", "user", "response", 1),
    ]
    assert clerk.given == [run["log"][1]]
    assert (clerk.given[0]["id"], clerk.given[0]["priority"], run["rounds"]) == (2, 2, 3)
    assert json.loads(json.dumps(run)) == run


def test_subscribers_run_side_by_side_and_are_logged_in_the_order_given(call):
    finished = threading.Event()

    def zebra(message):
        return f"Waited: {finished.wait(20)}"

    async def ant(message):
        finished.set()
        return "Ant."

    source = says("source", Message("News.", topic="news"))
    topics = {"zebra": "news", "ant": ["news"], "source": ["task", "news"]}
    run = call(event_bus(zebra, ant, source, broken(), subscriptions=topics))
    assert [m["content"] for m in run["log"][1:]] == ["News.", "Waited: True", "Ant."]
    assert (run["status"], len(run["trace"])) == ("success", 3)


def test_a_broadcast_reaches_everyone_else():
    crier = says("crier", [Message("Hear.", kind="broadcast"), Message("Told.")])
    run = event_bus(crier, says("a", None), says("b", [])).invoke({"task": "Go."})
    assert (run["status"], run["result"], members(run)) == ("success", "Told.", ["crier", "a", "b"])


def test_the_most_urgent_is_handled_first_and_then_the_oldest(call):
    clerk = says("clerk", "Done.")
    sent = [Message(text, to="clerk", priority=p) for text, p in (("a", 0), ("b", 5), ("c", 0))]
    call(event_bus(asker(*sent), clerk))
    assert [message["content"] for message in clerk.given] == ["b", "a", "c"]


def test_a_deferred_answer_goes_to_the_request_that_led_to_it():
    def desk(message):
        is_request = message["kind"] == "request"
        return Message(message["content"], to="store") if is_request else message["content"]

    def customer(name):
        return says(name, Message(name, to="desk"), "Served.")

    store = named("store", lambda message: message["content"].upper())
    a, b = customer("a"), customer("b")
    event_bus(a, b, desk, store, subscriptions={"a": "task", "b": "task"}).invoke({"task": "Go."})
    assert (a.given[1]["content"], b.given[1]["content"]) == ("A", "B")


@pytest.mark.parametrize("address", [{"to": "ghost"}, {"topic": "ghost"}])
@pytest.mark.parametrize(("then", "open"), [("Alone then.", []), (None, ["bad_output"])])
def test_a_message_to_nobody_comes_back_as_an_error(call, address, then, open):
    boss = says("boss", Message("Hello?", **address), then)
    run = call(event_bus(boss, says("clerk", "Unused.")))
    error = boss.given[1]
    assert (error["sender"], error["kind"], error["reply_to"]) == ("bus", "error", 2)
    assert all(name in error["content"] for name in ("ghost", "clerk"))
    assert codes(run) == open


@pytest.mark.parametrize(
    ("reply", "code", "open"),
    [
        (RuntimeError("No."), "error", ["error"]),
        (Refusal("needs_info", "Which year?"), "needs_info", ["needs_info"]),
        (Message("Yes.", reply_to=99), "bad_output", ["bad_output"]),
        (Message("I cannot.", kind="error"), "error", []),
        (None, "empty_reply", []),
    ],
)
def test_an_asker_is_told_when_no_answer_can_come(call, reply, code, open):
    run = call(event_bus(asker(Message("Sum?", to="clerk")), says("clerk", reply)))
    assert (run["result"], codes(run)) == (code, open)
    assert route(run)[2] == ("clerk", "boss", "error", 2)


def test_a_failure_that_a_second_try_mends_is_closed():
    boss = says("boss", *[Message("Sum?", to="clerk")] * 2, "Seven.")
    run = event_bus(boss, says("clerk", RuntimeError(), 7)).invoke({"task": "Go."})
    assert (run["status"], run["result"]) == ("success", "Seven.")


@pytest.mark.parametrize(
    ("reply", "code"),
    [
        (Refusal("out_of_scope", "Not mine."), "out_of_scope"),
        (Message("Which year?", to="user", kind="request"), "needs_info"),
        (Message("I cannot.", kind="error"), "error"),
        (None, "empty_reply"),
    ],
)
def test_only_a_response_is_a_result(reply, code):
    run = event_bus(says("boss", reply)).invoke({"task": "Go."})
    assert (run["status"], codes(run)) == ("failed", [code])


def test_the_latest_work_stands_in_when_the_last_member_fails(call):
    run = call(event_bus(says("writer", "Draft."), broken(), result_from="broken"))
    assert (run["status"], run["result"], codes(run)) == ("partial", "Draft.", ["error"])
    assert route(run)[1] == ("writer", "broken", "response", 1)


def test_the_cap(call):
    run = call(event_bus(*rally(), max_rounds=30))
    assert (run["status"], codes(run), len(run["trace"])) == ("partial", ["round_cap"], 30)


def test_a_spent_budget_stops_it(provider, call):
    provider.script({"messages": [{"to": "a", "kind": "response", "content": "Again."}]})
    run = call(event_bus(rally()[0], Agent("b", "Reply.")), max_calls=2)
    assert (run["status"], codes(run), run["rounds"]) == ("partial", ["budget"], 6)


@pytest.mark.parametrize("nested", [False, True])
def test_a_timeout_leaves_a_slow_function_behind_and_frees_its_slot(call, stuck, nested):
    slow = pipeline(stuck, name="stuck") if nested else stuck
    team = event_bus(asker(Message("Sum?", to="stuck", timeout=0.2)), slow, timeout=600)
    run = call(team, max_concurrency=1)
    assert (run["result"], codes(run)) == ("timeout", ["timeout"])
    assert members(run) == ["boss", "stuck", "boss"]


def test_a_timeout_hangs_up_on_a_model_and_counts_the_request(provider, call):
    provider.script("Warm.", Stalls(trickle=True))
    slow = Agent("slow", "Think.")
    call(slow)
    for seconds in growing_limits():
        run = call(event_bus(slow, timeout=seconds))
        if len(provider.requests) > 1:
            break
    assert (run["status"], codes(run)) == ("failed", ["timeout"])
    assert run["usage"]["calls"] == run["trace"][0]["calls"] == 1
    assert provider.hung_up.wait(20)


def test_a_resumed_run_keeps_a_timeout_and_repeats_nothing(call, thread, stuck):
    started = []

    def slow(message):
        started.append(message["id"])
        return stuck(message)

    def person(text):
        return interrupt(text)

    for seconds in growing_limits():
        first = says("first", "Ready?")
        hurried = Message("Sum?", to="slow", timeout=seconds)
        boss = asker(hurried, Message("Sign?", to="signing", timeout=600))
        signing = pipeline(first, person, name="signing")
        team = event_bus(boss, slow, signing, checkpointer=InMemorySaver())
        assert [pause.value for pause in call(team, "Go.", thread)["__interrupt__"]] == ["Ready?"]
        if started:
            break
    run = call(team, Command(resume="Signed."), thread)
    assert (run["result"], codes(run)) == ("Signed.", ["timeout"])
    assert (started, first.given) == ([2], ["Sign?"])


def test_two_members_pause_at_once_and_the_next_run_starts_clean(call, thread):
    a, b = (named(name, lambda message: interrupt(message["id"])) for name in "ab")
    team = event_bus(a, b, subscriptions={"a": "task", "b": "task"}, checkpointer=InMemorySaver())
    for _ in range(2):
        pauses = call(team, "Go.", thread)["__interrupt__"]
        run = call(team, Command(resume={pause.id: "Yes." for pause in pauses}), thread)
        assert (run["result"], [m["sender"] for m in run["log"]]) == ("Yes.", ["user", "a", "b"])


def test_an_agent_sends_through_a_strict_schema_and_may_answer_in_plain_text(provider, call):
    request = {"to": "clerk", "kind": "request", "content": "Sum?", "priority": 0}
    provider.script({"messages": [{"to": "clerk"}]}, {"messages": [request]}, "It is seven.")
    run = call(event_bus(Agent("boss", "Lead."), says("clerk", "Seven.")))
    assert (run["status"], run["result"]) == ("success", "It is seven.")
    assert provider.requests[0]["response_format"]["json_schema"]["strict"]
    assert all(text in prompt_of(provider.requests[2]) for text in ("Sum?", "Seven."))


def test_old_messages_are_dropped_from_a_prompt_that_is_too_long(provider):
    def model(request):
        prompt = prompt_of(request)
        if len(prompt) > 9_000:
            return refuses(400, "Too many tokens.", code="context_length_exceeded")
        to = "user" if "Part 9" in prompt else "teller"
        return {"messages": [{"to": to, "kind": "response", "content": "Noted."}]}

    provider.script(model)
    teller = says("teller", *(Message(f"Part {n} " + "x" * 2_000, to="scribe") for n in range(10)))
    run = event_bus(teller, Agent("scribe", "Note."), max_rounds=20).invoke({"task": "Listen."})
    assert (run["status"], run["result"]) == ("success", "Noted.")
    last = prompt_of(provider.requests[-1])
    assert "Listen." in last
    assert "Part 0" not in last


def test_graphs_are_members_and_get_the_content_as_their_task(call):
    class State(TypedDict):
        task: str
        result: str

    mine = StateGraph(State).add_node("shout", lambda state: {"result": state["task"].upper()})
    mine = mine.add_edge(START, "shout").compile(name="mine")
    panel = parallel(mine, named("echo", lambda task: task), name="panel")
    team = event_bus(asker(Message("Hello.", to="panel")), panel)
    assert call(team)["result"] == {"mine": "HELLO.", "echo": "Hello."}
    assert {"boss", "panel:echo"} <= team.get_graph(xray=True).nodes.keys()


def test_its_answer_takes_the_form_of_its_role(provider, call):
    provider.script(cooperative)
    run = call(review_loop(says("writer", "Draft."), event_bus(Agent("critic", "Judge."))))
    assert (run["status"], run["reviews"][0]["score"]) == ("success", 10)
    assert provider.requests[0]["response_format"]["json_schema"]["strict"]


def test_stored_size_grows_in_proportion(thread):
    def stored(rounds):
        database = sqlite3.connect(":memory:", check_same_thread=False)
        team = event_bus(*rally(), max_rounds=rounds, checkpointer=SqliteSaver(database))
        team.invoke({"task": "Go."}, thread)
        return len(database.serialize())

    assert stored(80) < 4.4 * stored(20)


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ({"subscriptions": {"typo": ["news"]}}, "no member's name"),
        ({"subscriptions": ["news"]}, "subscriptions must be"),
        ({"subscriptions": {"a": ["b"]}}, "two addresses"),
        ({"subscriptions": {"a": ["user"]}}, "two addresses"),
        ({"result_from": "typo"}, "no member's name"),
        ({"timeout": 0}, "more than 0"),
        ({"max_rounds": "3"}, "whole number"),
    ],
)
def test_mistakes_show_when_it_is_built(options, error):
    with pytest.raises((ValueError, TypeError), match=error):
        event_bus(*rally(), **options)


@pytest.mark.parametrize(
    "fields", [{"content": " "}, {"to": "a", "topic": "b"}, {"kind": "memo"}, {"priority": "high"}]
)
def test_a_message_checks_its_fields(fields):
    with pytest.raises((ValueError, TypeError)):
        Message(**{"content": "Hello."} | fields)


def test_the_newsroom(provider):
    def sends(to, kind, content):
        return {"messages": [{"to": to, "kind": kind, "content": content}]}

    graph = runpy.run_path(str(ROOT / "examples" / "newsroom.py"))["graph"]
    provider.script(
        sends("findings", "broadcast", "Up 29%."),
        sends("drafts", "broadcast", "Trips explode."),
        sends("writer", "request", "No hype."),
        sends("manager", "response", "Trips rose 29%."),
        sends("user", "response", "Trips rose 29%."),
        cooperative,
    )
    run = graph.invoke({"task": "Bus trips"})
    assert (run["status"], run["result"]) == ("success", "Trips rose 29%.")
    assert members(run) == ["analyst", "writer", "manager", "writer", "manager"]
    assert graph.invoke({"task": "Bus trips"})["status"] == "success"
