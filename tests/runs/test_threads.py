"""Runs as turns of a conversation, and runs that have owners."""

import asyncio
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from langchain_core.callbacks import BaseCallbackHandler
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.config import get_config, get_store
from langgraph.store.memory import InMemoryStore

from rolegraph.graphs import parallel, pipeline, research, review_loop
from rolegraph.knowledge import Library, limited_to
from rolegraph.models import ModelError
from rolegraph.nodes import Agent, Person
from rolegraph.runs import RunBusy, RunExists, RunNotFound, RunNotWaiting, Runs, TurnUnfinished

import conversations
from command import rolegraph
from conversations import HELPER, ask, paying
from members import members
from provider import refuses


@pytest.fixture
def runs():
    return Runs()


def said_in(request):
    return [message["content"] for message in request["messages"][1:]]


def test_a_turn_remembers_earlier_ones_and_has_its_own_steps_and_settings(provider, runs):
    provider.script("One.", "Two.", "Three.")
    runs.start(HELPER, ask("First."), thread="chat", context={"max_calls": 7})
    config = {"configurable": {"thread_id": "chat"}}
    asyncio.run(Runs().astart(HELPER, ask("Second."), config=config))
    last = runs.start(HELPER, ask("Third."), thread="chat", context={"max_calls": 9})
    assert said_in(provider.requests[-1]) == ["First.", "One.", "Second.", "Two.", "Third."]
    assert (members(last), last["usage"]["calls"]) == (["helper"], 1)
    assert [
        (turn["input"]["task"], turn["output"]["result"], turn["settings"]["max_calls"])
        for turn in runs.turns("chat")
    ] == [("First.", "One.", 7), ("Second.", "Two.", None), ("Third.", "Three.", 9)]


def test_another_team_can_take_the_next_turn(provider, runs):
    def count(text, step):
        return len(step.conversation)

    teams = [HELPER, parallel(len, HELPER), review_loop(HELPER, lambda _: True), pipeline(count)]
    outputs = [runs.start(team, ask("Go."), thread="chat") for team in teams]
    assert ([output["status"] for output in outputs], outputs[-1]["result"]) == (["success"] * 4, 6)


def test_a_new_turn_is_refused_until_the_last_has_ended(provider, runs):
    team = pipeline(Agent("first", "Go."), Agent("second", "Go."), Person())
    runs.start(HELPER, ask("Earlier."), thread="chat")
    provider.script("One.", refuses(402, "Pay."), "Two.")
    with pytest.raises(ModelError):
        runs.start(team, ask("Unfinished."), thread="chat", id="job")
    output = runs.output("job")
    assert (members(output), output["usage"]["calls"]) == (["first"], 2)
    for state, answer in (("stopped", None), ("waiting", "Signed.")):
        with pytest.raises(TurnUnfinished, match=state) as refusal:
            runs.start(HELPER, ask("Too early."), thread="chat")
        runs.resume(refusal.value.run_id, answer, team=team)
    runs.start(HELPER, ask("Next."), thread="chat")
    assert said_in(provider.requests[-1]) == [
        "Earlier.",
        "Hello.",
        "Unfinished.",
        "Signed.",
        "Next.",
    ]
    assert len(runs.all()) == 3


def test_a_thread_whose_turn_is_going_is_busy_but_only_for_its_owner(runs):
    going, may_end = threading.Event(), threading.Event()

    def slow(text):
        going.set()
        return may_end.wait(60)

    mine = {"thread": "chat", "owner": "a"}
    runs.start(len, ask("Go."), id="old", **mine)
    with ThreadPoolExecutor() as pool:
        pool.submit(runs.start, slow, ask("Go."), id="job", **mine)
        try:
            assert going.wait(60)
            for refused in (
                lambda: runs.start(len, ask("Go."), **mine),
                lambda: runs.delete_thread(**mine),
                lambda: runs.resume("job", team=slow, owner="a"),
                lambda: runs.cancel("job", owner="a"),
            ):
                with pytest.raises(RunBusy) as refusal:
                    refused()
                assert refusal.value.run_id == "job"
            with pytest.raises(RunNotFound):
                runs.resume("job", team=slow, owner="b")
            assert (runs.resume("old", owner="a")["result"], runs.prune(0)) == (3, [])
            assert runs.start(len, ask("Go."), thread="chat", owner="b")["result"] == 3
        finally:
            may_end.set()


@pytest.mark.parametrize("writes", range(5))
def test_a_turn_that_stops_at_any_early_checkpoint_loses_no_turn(
    provider, runs, monkeypatch, writes
):
    provider.script("One.", "Two.", {"score": 9}, "Three.")
    team = review_loop(HELPER, Agent("editor", "Check."), max_rounds=0)
    earlier = runs.start(team, ask("First."), thread="chat", context={"max_calls": 1})
    assert (earlier["result"], earlier["issues"][0]["code"]) == ("One.", "budget")
    put, allowed = SqliteSaver.put, iter(range(writes))

    def fails_soon(saver, config, *rest):
        if not config["configurable"]["checkpoint_ns"] and next(allowed, None) is None:
            raise OSError("The disk is full.")
        return put(saver, config, *rest)

    with monkeypatch.context() as patch, pytest.raises(OSError, match="full"):
        patch.setattr(SqliteSaver, "put", fails_soon)
        runs.start(team, ask("Second."), thread="chat", id="job", context={"max_calls": 5})
    assert runs.resume("job", team=team, context={"max_calls": 5})["status"] == "success"
    runs.start(HELPER, ask("Third."), thread="chat")
    assert said_in(provider.requests[-1]) == ["First.", "One.", "Second.", "Two.", "Third."]


def test_only_the_last_turn_goes_on_with_a_larger_budget(provider, runs):
    team = pipeline(HELPER, Agent("more", "Go on."))
    for id in ("old", "new"):
        runs.start(team, ask(id), thread="chat", id=id, context={"max_calls": 1})
    resumed = [runs.resume(id, team=team, context={"max_calls": 5}) for id in ("old", "new")]
    assert [run["issues"] == [] for run in resumed] == [False, True]
    assert len(provider.requests) == 3


def test_a_mistake_leaves_no_turn_and_spares_the_threads_memory(provider, runs):
    runs.start(HELPER, ask("First."), thread="chat")
    with pytest.raises(ValueError, match="name"):
        runs.start(Agent("a", "Greet {{name}}."), ask("Second."), thread="chat")
    runs.start(HELPER, ask("Third."), thread="chat")
    assert (said_in(provider.requests[-1])[0], len(runs.turns("chat"))) == ("First.", 2)


def stored_text(runs):
    with closing(sqlite3.connect(runs.location)) as database:
        database.execute("VACUUM")
        return database.serialize()


def test_a_thread_is_deleted_and_pruned_whole(provider, runs):
    for thread in ("deleted", "pruned", "waits"):
        runs.start(HELPER, ask(f"Words of {thread}."), thread=thread, id=f"{thread}-1")
        runs.start(Person() if thread == "waits" else len, ask("Go."), thread=thread, id=thread)
    with pytest.raises(ValueError, match="whole thread"):
        runs.delete("deleted-1")
    assert runs.delete_thread("deleted") == ["deleted-1", "deleted"]
    assert (runs.prune(), runs.prune(0)) == ([], ["pruned-1", "pruned"])
    # There is a lock for the store's tables, for the thread that is left and for its two turns.
    assert len([*Path(f"{runs.location}.locks").iterdir()]) <= 4
    stored = stored_text(runs)
    assert [b"of " + name in stored for name in (b"deleted", b"pruned", b"waits")] == [0, 0, 1]
    runs.start(HELPER, ask("Anew."), thread="deleted")
    assert said_in(provider.requests[-1]) == ["Anew."]


def test_a_threads_size_is_in_proportion_to_its_turns(tmp_path):
    def stored(turns):
        runs = Runs(tmp_path / f"{turns}.sqlite")
        for turn in range(turns):
            runs.start(len, ask(f"{turn} " + "word " * 400), thread="chat")
        return len(stored_text(runs))

    assert stored(50) <= 6 * stored(10)


def test_names_are_users_text(provider, runs):
    names = [
        ("a/b", "c"),
        ("a", "b/c"),
        ("a%2Fb", "c"),
        (None, "a/c"),
        ("a", "c"),
        ("李\u3000明", "' OR 1"),
    ]
    for owner, thread in names:
        runs.start(HELPER, ask("Go."), owner=owner, thread=thread)
    runs.start(HELPER, ask("Go."), id="job")
    runs.start(HELPER, ask("Go."), thread="job")
    assert [said_in(request) for request in provider.requests] == [["Go."]] * 8
    for bad in ("", "nul\0", "\ud800", "x" * 201, 7):
        for refused in (
            lambda name: runs.start(len, ask("Go."), thread=name),
            lambda name: runs.start(len, ask("Go."), owner=name),
            lambda name: runs.all(owner=name),
            lambda name: runs.turns("c", owner=name),
        ):
            with pytest.raises((ValueError, TypeError), match="must be"):
                refused(bad)


def test_a_taken_id_tells_another_owner_nothing_of_its_run(runs):
    runs.start(Person(), ask("Go."), id="job", owner="a")
    for owner, cure in (("a", "Resume it"), ("b", r"already\. Choose")):
        with pytest.raises(RunExists, match=cure):
            runs.start(len, ask("Go."), id="job", owner=owner)


def test_a_config_reaches_callbacks_and_members_on_start_and_resume(provider, runs):
    seen = []

    class Watcher(BaseCallbackHandler):
        def on_chat_model_start(self, *_, tags, metadata, **__):
            seen.append(("mine" in tags, metadata["request"]))

    def user(text):
        return get_config()["configurable"]["user"]

    def config(number):
        about = {"tags": ["mine"], "metadata": {"request": number}}
        return {"callbacks": [Watcher()], "configurable": {"user": "ana", "thread_id": 7}, **about}

    team = pipeline(HELPER, Person(), Agent("last", "End."), user)
    id = runs.start(team, ask("Go."), config=config(1))["run_id"]
    with pytest.raises(ValueError, match="thread is '7'"):
        runs.resume(id, "Yes.", team=team, config={"configurable": {"thread_id": "other"}})
    assert runs.resume(id, "Yes.", team=team, config=config(2))["result"] == "ana"
    assert (seen, runs.get(id)["thread"]) == ([(True, 1), (True, 2)], "7")
    with pytest.raises(ValueError, match="checkpoints"):
        runs.start(len, ask("Go."), config={"configurable": {"checkpoint_id": "1"}})


def test_a_teams_own_store_is_kept(runs):
    store = InMemoryStore()
    store.put(("notes",), "drink", {"text": "Tea."})
    team = pipeline(lambda _: get_store().get(("notes",), "drink").value, store=store)
    assert runs.start(team, ask("Go."), thread="chat")["result"] == {"text": "Tea."}


def test_a_lone_agent_remembers_what_its_tools_said_after_an_approval(provider, runs):
    clerk, _ = paying(provider)
    runs.resume(runs.start(clerk, ask("Pay."), thread="chat")["run_id"], "yes", team=clerk)
    provider.script("Yes.")
    Runs().start(clerk, ask("Did you pay?"), thread="chat")
    assert "Paid." in str(provider.requests[-1]["messages"])


def test_a_repeated_approval_does_not_approve_the_next_call(provider, runs):
    clerk, paid = paying(provider, payments=2)
    run = runs.start(clerk, ask("Pay."))
    approval = {run["__interrupt__"][0].id: "yes"}
    assert runs.resume(run["run_id"], approval, team=clerk)["status"] == "waiting"
    with pytest.raises(RunNotWaiting):
        runs.resume(run["run_id"], approval, team=clerk)
    assert (paid, runs.get(run["run_id"])["status"]) == ([1], "waiting")


LIMIT = {"sources": ["ours"]}
LIMITED = {
    "context": lambda start: start(context={"document_limit": LIMIT}),
    "config": lambda start: start(config={"configurable": {"document_limit": LIMIT}}),
    "block": lambda start: limited_to(**LIMIT)(start)(),
}


@pytest.mark.parametrize("how", LIMITED)
@pytest.mark.parametrize("has_checkpoints", [True, False])
def test_a_stored_run_keeps_its_limit_on_documents(runs, monkeypatch, how, has_checkpoints):
    library = Library.from_texts({name: f"Refunds are {name}." for name in ("ours", "theirs")})
    team = pipeline(Person(), research(library))

    def start(**options):
        return runs.stream(team, ask("Refunds?"), id="job", **options)

    with monkeypatch.context() as patch:
        if has_checkpoints:
            [*LIMITED[how](start)]
        else:
            patch.setattr(SqliteSaver, "put", lambda *_: 1 / 0)
            with pytest.raises(ZeroDivisionError):
                [*LIMITED[how](start)]
    lifted = {"team": team, "context": {"document_limit": None}}
    runs.resume("job", **lifted)
    run = runs.resume("job", "What are refunds?", **lifted)
    assert [passage["source"] for passage in run["evidence"]] == ["ours"]


def test_a_run_that_stopped_before_its_first_checkpoint_needs_its_deps(runs, monkeypatch):
    team = pipeline(lambda text, step: step.deps)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(SqliteSaver, "put", lambda *_: 1 / 0)
        runs.start(team, ask("Go."), id="job", context={"deps": "Mine."})
    with pytest.raises(ValueError, match="deps"):
        runs.resume("job", team=team)
    assert runs.resume("job", team=team, context={"deps": "Mine."})["result"] == "Mine."


def test_the_commands_show_threads_and_refuse_a_cancelled_run(runs):
    runs.start(Person(), ask("Sign."), id="job", thread="chat", owner="acme")
    runs.cancel("job")
    for words in (["runs"], ["show", "job"]):
        printed = rolegraph(*words).stdout
        assert ("cancelled" in printed, "owner=acme  thread=chat" in printed) == (True, True)
    refused = rolegraph("resume", "job", "--answer", "yes")
    assert (refused.returncode, "was cancelled" in refused.stderr) == (1, True)


@pytest.mark.parametrize(
    "check",
    [
        conversations.owners_are_kept_apart,
        conversations.approvals_at_once_run_the_tool_once,
        conversations.a_cancelled_run_never_runs_its_tool,
        conversations.fifty_runs_go_at_once_among_many_reads,
    ],
)
def test_on_sqlite(provider, runs, check):
    check(provider, runs)


def test_memory_in_the_same_file(runs):
    conversations.memory_outlives_threads(runs)


def test_the_last_turns_can_be_read_alone(runs):
    for word in ("one", "two", "three"):
        runs.start(len, ask(word), thread="chat")
    assert runs.turns("chat", last=2) == runs.turns("chat")[1:]
    with pytest.raises(ValueError, match="last"):
        runs.turns("chat", last=0)
