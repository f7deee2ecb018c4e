"""A team as remote callers see it. They give tasks, and have no say in the settings."""

import asyncio
import logging
from collections.abc import AsyncGenerator, Awaitable, Callable, Mapping
from contextlib import aclosing
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from ...knowledge.search.limits import narrowed_to
from ...models import bridge
from ...models.errors import redact
from ...nodes import TeamGraph
from ...nodes.members.person import describe_pause
from ..execution import OnEvent, is_mistake
from ..manager import Runs
from ..store.database import StoreError
from ..store.errors import RunBusy, RunError
from ..submission import pending_pauses
from ..targets import Target
from ..web import SHOWN_TO_CLIENTS
from .callers import Caller
from .tasks import FINAL, Task, Tasks

UNAVAILABLE = "The server cannot reach its model or its store. Its log says why."
_POLL_SECONDS = 0.5
_SECONDS_TO_STOP = 1
_log = logging.getLogger("rolegraph.serve")

T = TypeVar("T")


class Refused(Exception):
    """A request was refused. The message is safe to show to the caller."""


class Service:
    """A task that is not the caller's own raises `RunNotFound`, as one that does not exist."""

    def __init__(
        self,
        team: TeamGraph,
        target: Target | None,
        runs: Runs,
        context: Mapping[str, Any],
        *,
        description: str | None,
        max_runs: int,
        callers_answer: bool,
    ) -> None:
        self.name = team.name or "team"
        members = ", ".join(member.name for member in team.builder.roster)
        self.description = description or f"Give a task to a team of agents: {members}."
        self.callers_answer = callers_answer
        self._team = team
        self._target = target
        self._runs = runs
        self._context = dict(context)
        self._max_runs = max_runs
        self._tasks = Tasks(runs, target["name"] if target else self.name)
        self._jobs: dict[str, asyncio.Task[str | None]] = {}
        """The runs that this process is carrying. Each gives a reason if it was refused."""
        self._cancelling: list[str] = []
        self.is_closing = False

    async def start(
        self, caller: Caller, id: str, input: Mapping[str, Any], context_id: str, message_id: str
    ) -> None:
        """Start a task, and return once it is under way. It goes on if this call is cancelled."""

        async def begin(on_event: OnEvent) -> None:
            earlier = await _stored(self._tasks.add, caller.name, id, context_id, message_id)
            given = {**input, "messages": [*earlier, ("user", input["task"])]}
            arguments = (self._target, self._team, given, id, self._context, on_event)
            await bridge.suspending(self._runs.begin(*arguments, owner=caller.name))

        await self._launch(caller, id, begin)

    async def answer(self, caller: Caller, id: str, answer: Any) -> None:
        task = await self.read(caller, id)
        if not self.callers_answer or task.state != "waiting":
            raise Refused("That run is not waiting for an answer from you.")
        # The pause is named, so that an answer which comes twice cannot settle the next one too.
        answers = {pending_pauses(task.run)[0]["id"]: answer}
        await self._launch(caller, id, partial(self._resume, caller, id, answers))

    async def get(self, caller: Caller, id: str) -> Task:
        """Return a task. If a server went away while running it, it now goes on."""
        task = await self.read(caller, id)
        if task.is_abandoned and not self._why_not_now(id):
            self._spawn(caller, id, partial(self._recover, caller, id))
        return task

    async def summaries(self, caller: Caller) -> list[Task]:
        return await _stored(self._tasks.summaries, caller.name)

    async def follow(self, caller: Caller, id: str) -> AsyncGenerator[Task]:
        """Yield a task, and again whenever it changes, until it is final or the server closes."""
        last = None
        while True:
            job, was_closing = self._jobs.get(id), self.is_closing
            task = await self.get(caller, id)
            now = (task.state, task.state == "waiting" and task.updated)
            if now != last:
                yield task
            last, job = now, job or self._jobs.get(id)
            if task.state in FINAL or (was_closing and not job):
                return
            # Only the store can tell what the operator or another server does with it.
            await (asyncio.wait([job]) if job else asyncio.sleep(_POLL_SECONDS))

    async def settled(self, caller: Caller, id: str) -> Task:
        """Wait until a task has ended or paused. It is still working only if the server closes."""
        task = None
        async with aclosing(self.follow(caller, id)) as changes:
            async for task in changes:
                if task.state != "working":
                    break
        assert task is not None
        return task

    async def cancel(self, caller: Caller, id: str) -> Task:
        """Stop a task for good, so that no later approval can make it go on."""
        if (await self.read(caller, id)).state in FINAL:
            raise Refused("That task has already ended.")
        return await self.withdraw(caller, id)

    async def withdraw(self, caller: Caller, id: str) -> Task:
        """Cancel a task that is known to be the caller's, and that may not be stored yet."""
        self._cancelling.append(id)
        try:
            if job := self._jobs.get(id):
                job.cancel()
                await asyncio.wait([job])
            if not await _stored(partial(self._runs.cancel, id, owner=caller.name)):
                raise Refused("That task has already ended.")
        except RunBusy:
            raise Refused("Another process is running that task.") from None
        finally:
            self._cancelling.remove(id)
        return await self.read(caller, id)

    async def close(self, grace_seconds: float) -> None:
        """Take no more work, and let what is running finish. The rest is stopped, to be resumed."""
        self.is_closing = True
        if self._jobs:
            await asyncio.wait(self._jobs.values(), timeout=grace_seconds)
        for job in self._jobs.values():
            job.cancel()
        if self._jobs:
            await asyncio.wait(self._jobs.values(), timeout=_SECONDS_TO_STOP)

    def shown(self, task: Task) -> dict[str, Any]:
        """Return what a caller may see of a task that has ended or paused."""
        output = task.run["output"]
        shown = {key: output[key] for key in SHOWN_TO_CLIENTS if key in output} | {
            "run_id": task.id
        }
        if self.callers_answer and (pauses := pending_pauses(task.run)):
            shown["question"] = describe_pause(pauses[0]["value"])
        return shown

    async def read(self, caller: Caller, id: str) -> Task:
        """Return a task, and start nothing."""
        was_going = id in self._jobs
        task = await _stored(self._tasks.get, caller.name, id)
        # A run that is being answered still says in the store that it waits.
        is_answered = task.state == "waiting" and (was_going or id in self._jobs)
        return replace(task, state="working") if is_answered else task

    def _why_not_now(self, id: str) -> str | None:
        if self.is_closing:
            return "The server is shutting down. Try again later."
        if id in self._jobs or id in self._cancelling:
            return "That run is not waiting for an answer from you."
        if len(self._jobs) >= self._max_runs:
            return "The server is running as many tasks as it can. Try again later."
        return None

    async def _launch(
        self, caller: Caller, id: str, work: Callable[[OnEvent], Awaitable[None]]
    ) -> None:
        if reason := self._why_not_now(id):
            raise Refused(reason)
        begun = asyncio.get_running_loop().create_future()
        job = self._spawn(
            caller, id, partial(work, lambda _: begun.done() or begun.set_result(None))
        )
        await asyncio.wait([begun, job], return_when=asyncio.FIRST_COMPLETED)
        if job.done() and not job.cancelled() and (reason := job.result()):
            raise Refused(reason)

    def _spawn(
        self, caller: Caller, id: str, work: Callable[[], Awaitable[None]]
    ) -> asyncio.Task[str | None]:
        async def carry() -> str | None:
            try:
                with narrowed_to(caller.sources, caller.where):
                    await work()
            except Refused as refusal:
                return str(refusal)
            except Exception as error:
                if is_mistake(error):
                    return redact(str(error))
                _log.error("The run %s has stopped: %s", id, redact(str(error)))
                return UNAVAILABLE
            return None

        job = self._jobs[id] = asyncio.create_task(carry())
        job.add_done_callback(lambda _: self._jobs.pop(id))
        return job

    async def _resume(
        self, caller: Caller, id: str, answers: Any, on_event: OnEvent | None
    ) -> None:
        options = {"team": self._team, "context": self._context, "on_event": on_event}
        await self._runs.aresume(id, answers, owner=caller.name, **options)

    async def _recover(self, caller: Caller, id: str) -> None:
        try:
            await self._resume(caller, id, None, None)
        except (RunError, StoreError):
            await asyncio.sleep(_POLL_SECONDS)  # Another process has it, or may have it soon.
        except Exception as error:
            _log.error("The run %s cannot go on: %s", id, said := redact(str(error)))
            await _stored(self._tasks.note_fault, id, said or type(error).__name__)


async def _stored(read: Callable[..., T], *arguments: Any) -> T:
    try:
        return await asyncio.to_thread(read, *arguments)
    except OSError as error:
        _log.error("%s", redact(str(error)))
        raise Refused(UNAVAILABLE) from None
