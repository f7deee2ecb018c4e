"""Runs a member under a time limit."""

import asyncio
import threading
import time
from concurrent.futures import Future
from contextlib import suppress
from copy import copy
from datetime import UTC, datetime
from functools import reduce
from typing import Any, cast

from ...models import bridge
from ...models.limiter import Limiter
from ...models.usage.budget import Spend
from ...state import Outcome
from ..runtime.brief import Brief
from ..runtime.member import Member, Scope
from ..runtime.results import Refusal, Work
from ..runtime.run import Run
from .node import graph_of

_SECONDS_TO_HANG_UP = 2


async def ask_within(seconds: float | None, member: Member, brief: Brief, scope: Scope) -> Outcome:
    """As `scope.ask`, but a member that runs out of time is stopped and fails with `timeout`.

    It must be all that its node asks, so that the clock's verdict is stored with the node.
    """
    if seconds is None:
        return await scope.ask(member, brief)
    started, clock = datetime.now(UTC), time.perf_counter()
    part = _PartOfRun(scope.frame.run)
    frame = copy(scope.frame)
    frame.run, frame.backstop = part.run, None
    wait = _wait_blocking if bridge.blocking() else _wait_suspending
    # A node waits for every task that it starts, so the ask needs a graph of its own.
    graph = graph_of("timed", lambda inner: inner.ask(member, brief), asks=member)
    try:
        asked = await wait(graph, frame.attach_to(scope.config), seconds, part)
    finally:
        part.run.cancel()
    if asked:
        scope.steps.extend(asked["trace"])
        return asked["outcome"]
    stopped = _OutOfTime(member.name, seconds, part.spent())
    inner = Scope(scope.config, saved_with_node=stopped)
    outcome = await inner.ask(stopped, brief)
    scope.steps.extend(inner.steps)
    scope.steps[-1].update({"started": started.isoformat(), "seconds": time.perf_counter() - clock})
    return outcome


async def _wait_suspending(graph: Any, config: Any, seconds: float, part: "_PartOfRun") -> Any:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            return await graph.ainvoke({}, config)
    return None


async def _wait_blocking(graph: Any, config: Any, seconds: float, part: "_PartOfRun") -> Any:
    running = bridge.in_thread(lambda: graph.invoke({}, config))
    with suppress(TimeoutError):
        return await bridge.wait(running, seconds)
    part.run.cancel()
    await part.slots.give_back()
    if part.has_requests_in_flight():
        # Requests in flight count in the run's usage only once their connections have closed.
        with suppress(Exception):
            await bridge.wait(running, _SECONDS_TO_HANG_UP)
    return None


class _PartOfRun:
    """A copy of the run that shares its budget and limits, but can be cancelled alone."""

    def __init__(self, whole: Run) -> None:
        self._record = whole.session.record
        self._requests: dict[str, tuple[bool, Spend]] = {}
        self.slots = _Borrowed(whole.function_slots)
        self.run = copy(whole)
        self.run.stop = Future()
        self.run.function_slots = cast(Limiter, self.slots)
        self.run.session = copy(whole.session)
        self.run.session.record = self._note

    def spent(self) -> Spend:
        return reduce(Spend.plus, (tally for _, tally in [*self._requests.values()]), Spend())

    def has_requests_in_flight(self) -> bool:
        return not all(settled for settled, _ in [*self._requests.values()])

    async def _note(self, request: str, settled: bool, tally: Spend) -> None:
        self._requests[request] = (settled, tally)
        if self._record:
            await self._record(request, settled, tally)


class _Borrowed:
    """Tracks function slots, so that they can be taken back from a function that hangs."""

    def __init__(self, limiter: Limiter) -> None:
        self._limiter = limiter
        self._held = threading.Semaphore(0)

    async def __aenter__(self) -> None:
        await self._limiter.__aenter__()
        self._held.release()

    async def __aexit__(self, *_: object) -> None:
        if self._held.acquire(blocking=False):
            await self._limiter.__aexit__()

    async def give_back(self) -> None:
        while self._held.acquire(blocking=False):
            await self._limiter.__aexit__()


class _OutOfTime(Member):
    """Stands in the trace for a member that was stopped, with all that it had spent."""

    def __init__(self, name: str, seconds: float, spent: Spend) -> None:
        self.name = name
        self._seconds = seconds
        self._spent = spent

    async def perform(self, brief: Brief, scope: Scope, work: Work) -> None:
        work.spent = self._spent
        work.result = Refusal("timeout", f"It did not finish within {self._seconds:g} seconds.")
