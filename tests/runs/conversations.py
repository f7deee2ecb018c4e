"""Checks of threads, owners and concurrent runs, which each kind of store must pass."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

import anyio
import pytest
from langgraph.config import get_store

from rolegraph.graphs import pipeline
from rolegraph.nodes import Agent, Person, Tool
from rolegraph.runs import RunBusy, RunCancelled, RunNotFound, RunNotWaiting

from provider import Stalls, calls, prompt_of, tool_replies

HELPER = Agent("helper", "Help.")


def ask(task):
    return {"task": task}


def paying(provider, payments=1):
    """An agent that asks to make payments one after another, and the list of those it made."""
    paid = []

    def pay(amount: int) -> str:
        """Pay."""
        paid.append(amount)
        return "Paid."

    def reply(request):
        made = len(tool_replies(request))
        return calls(("pay", {"amount": made + 1})) if made < payments else "Done."

    provider.script(reply)
    return Agent("clerk", "Pay.", tools=[Tool(pay, needs_approval=True)]), paid


async def until(condition):
    with anyio.fail_after(60):
        while not condition():
            await anyio.sleep(0.005)


def owners_are_kept_apart(provider, runs):
    for owner in ("a", "b", None):
        runs.start(HELPER, ask(f"Secret of {owner}."), thread="chat", owner=owner)
    runs.start(HELPER, ask("Again."), thread="chat", owner="a")
    assert [f"of {who}" in prompt_of(provider.requests[-1]) for who in ("a", "b", None)] == [
        1,
        0,
        0,
    ]
    assert [len(runs.turns("chat", owner=owner)) for owner in ("a", "b", None, "c")] == [2, 1, 1, 0]

    person = Person()
    runs.start(person, ask("Sign."), id="waits", owner="a")
    runs.start(person, ask("Sign."), id="nobodys")
    for method in (runs.get, runs.output, runs.view, runs.resume, runs.cancel, runs.delete):
        said = set()
        for id in ("waits", "nobodys", "absent", "nul\0"):
            with pytest.raises(RunNotFound) as refusal:
                method(id, owner="b")
            said.add(str(refusal.value).replace(repr(id), ""))
        assert len(said) == 1
    assert [len(runs.finished(HELPER, owner=owner)) for owner in ("b", "c", None)] == [1, 0, 4]
    assert [run["task"] for run in runs.all(owner="b")] == ["Secret of b."]
    assert len(runs.prune(0, unfinished=True, owner="b")) == 1
    assert runs.delete_thread("chat", owner="b") == []
    assert len(runs.all()) == 5
    assert runs.resume("waits", "Signed.", team=person, owner="a")["result"] == "Signed."


def approvals_at_once_run_the_tool_once(provider, runs):
    clerk, paid = paying(provider)
    id = runs.start(clerk, ask("Pay."), thread="chat")["run_id"]
    together = threading.Barrier(6)

    def approve(_):
        together.wait()
        try:
            return runs.resume(id, "yes", team=clerk)["status"]
        except (RunBusy, RunNotWaiting):
            return "refused"

    with ThreadPoolExecutor(6) as pool:
        assert sorted(pool.map(approve, range(6))) == ["refused"] * 5 + ["success"]
    with pytest.raises(RunNotWaiting):
        runs.resume(id, "yes", team=clerk)
    assert paid == [1]


def a_cancelled_run_never_runs_its_tool(provider, runs):
    clerk, paid = paying(provider)
    id = runs.start(clerk, ask("Pay."), thread="chat")["run_id"]
    assert (runs.cancel(id), runs.cancel(id)) == (True, True)
    for answer in ("yes", None):
        with pytest.raises(RunCancelled):
            runs.resume(id, answer, team=clerk, context={"max_calls": 9})
    provider.script("Hello.")
    after = runs.start(clerk, ask("Yes."), thread="chat")
    assert (after["result"], runs.cancel(after["run_id"]), paid) == ("Hello.", False, [])
    assert [turn["status"] for turn in runs.turns("chat")] == ["cancelled", "success"]
    output = runs.output(id)
    assert (output["usage"]["calls"], "__interrupt__" in output) == (1, False)


def a_cancelled_caller_leaves_the_run_resumable(provider, runs, how, streams):
    team = pipeline(Agent("first", "Go."), Agent("second", "Go."), Agent("third", "Go."))
    provider.script("One.", Stalls(trickle=True), "Two.", "Three.")

    async def call():
        if not streams:
            return await runs.astart(team, ask("Go."), id="job", thread="chat")
        return [event async for event in runs.astream(team, ask("Go."), id="job", thread="chat")]

    async def main():
        if how == "anyio":
            async with anyio.create_task_group() as group:
                group.start_soon(call)
                await until(lambda: len(provider.requests) == 2)
                group.cancel_scope.cancel()
        else:
            task = asyncio.create_task(call())
            await until(lambda: len(provider.requests) == 2)
            task.cancel()
            await asyncio.wait([task])
        run = runs.get("job")
        assert (run["status"], run["error"]) == ("stopped", "It was interrupted.")
        await until(provider.hung_up.is_set)
        assert len(provider.requests) == 2
        return await runs.aresume("job", team=team)

    assert (asyncio.run(main())["result"], len(provider.requests)) == ("Three.", 4)


def fifty_runs_go_at_once_among_many_reads(provider, runs):
    all_arrived = threading.Barrier(51, timeout=120)
    may_answer = threading.Event()

    def reply(request):
        all_arrived.wait()
        may_answer.wait(120)
        return request["messages"][-1]["content"]

    def read_while_all_go():
        try:
            all_arrived.wait()
            together = threading.Barrier(100)
            with ThreadPoolExecutor(100) as pool:
                read = pool.map(lambda n: (together.wait(), runs.turns(str(n % 50))), range(100))
                return [turns[0]["status"] for _, turns in read]
        finally:
            may_answer.set()

    async def main():
        started = [runs.astart(HELPER, ask(f"Task {n}"), thread=str(n)) for n in range(50)]
        return await asyncio.gather(asyncio.to_thread(read_while_all_go), *started)

    provider.script(reply)
    statuses, *outputs = asyncio.run(main())
    assert statuses == ["running"] * 100
    assert [output["result"] for output in outputs] == [f"Task {n}" for n in range(50)]


def memory_outlives_threads(runs):
    def note(text):
        get_store().put(("notes",), text, {"text": text})
        return "Noted."

    async def recall(text):
        return sorted(item.value["text"] for item in await get_store().asearch(("notes",)))

    runs.start(pipeline(note, store=runs.memory), ask("Tea."), thread="one")
    again = type(runs)(runs.location)
    team = pipeline(note, recall, store=again.memory)
    assert asyncio.run(again.astart(team, ask("Milk."), thread="two"))["result"] == [
        "Milk.",
        "Tea.",
    ]
