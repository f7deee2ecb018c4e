"""Kills a run at a chosen request, and checks what resuming it repeats."""

import json
import threading
import time
from collections import Counter
from pathlib import Path

from rolegraph.runs import Runs

from command import Command, rolegraph
from members import members
from provider import Stalls

TEAMS = Path(__file__).with_name("teams.py")
NESTED = ["first", "left", "right", "after", "join", "last"]


def asker(request):
    return request["messages"][0]["content"]


def stall_once_at(provider, member):
    """Gives an event that is set when that member's request is in flight."""
    reached = threading.Event()

    def reply(request):
        if asker(request) == member and not reached.is_set():
            reached.set()
            return Stalls(trickle=True)
        return f"From {asker(request)}."

    provider.script(reply)
    return reached


def begin(provider, member, *words):
    """A process that is waiting for that member, with all that can finish beside it stored."""
    reached = stall_once_at(provider, member)
    process = Command("run", f"{TEAMS}:nested", "Go.", "--id", "job", *words)
    beside = {"left": "after", "right": "left", "after": "left"}.get(member)
    assert reached.wait(60)
    deadline = time.monotonic() + 60
    while beside and beside not in members(Runs().output("job")):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return process


def check_kill_and_resume(provider, member):
    with begin(provider, member) as process:
        process.kill()
    run = json.loads(rolegraph("resume", "job", "--json").stdout)
    assert (run["status"], run["result"]) == ("success", "From last.")
    assert Counter(map(asker, provider.requests)) == Counter([*NESTED, member])
    assert sorted(step["member"] for step in run["trace"]) == sorted(NESTED)
    assert run["usage"]["calls"] == len(NESTED) + 1
