"""Kills a run at a chosen request, and checks what resuming it repeats."""

import json
import threading
from collections import Counter
from pathlib import Path

from command import Command, rolegraph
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
    while beside and f"{beside} " not in (line := process.stderr.readline()):
        assert line
    assert reached.wait(60)
    # A step is shown a moment before it is stored.
    provider.closing.wait(0.5 if beside else 0)
    return process


def check_kill_and_resume(provider, member, *store):
    with begin(provider, member, *store) as process:
        process.kill()
    run = json.loads(rolegraph("resume", "job", "--json", *store).stdout)
    assert (run["status"], run["result"]) == ("success", "From last.")
    assert Counter(map(asker, provider.requests)) == Counter([*NESTED, member])
    assert sorted(step["member"] for step in run["trace"]) == sorted(NESTED)
    assert run["usage"]["calls"] == len(NESTED) + 1
