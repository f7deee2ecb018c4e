"""`Runs`, which stores runs so that they outlive the process that began them."""

import os
import threading
from collections.abc import AsyncGenerator, AsyncIterator, Generator, Iterator, Mapping
from contextlib import ExitStack, asynccontextmanager, closing, contextmanager, suppress
from datetime import UTC, datetime, timedelta
from functools import cache
from pathlib import Path
from typing import Any

from langchain_core.runnables import Runnable, RunnableConfig
from langgraph.store.base import BaseStore

from ..knowledge.search.source_filter import StrPath
from ..models import bridge
from ..nodes import MemberLike
from ..nodes.builder import require_int
from ..state import Context
from ..state.extras import needs_extra
from ..state.home import home_path
from ..state.team import FullInput
from .caller import Caller
from .cancellation import to_the_end
from .events import RunEvent, async_events, sync_events
from .execution import Chunks, OnEvent, output_of
from .launch import resume_run, start_run
from .pages.run_page import RunView
from .store import catalogue, lifecycle
from .store.database import Database
from .store.errors import RunError
from .store.memory import Memory
from .store.sqlite import Sqlite
from .store.status import described, live_summaries, output_so_far, with_live_status
from .store.threads import Thread
from .structure import describe_structure
from .submission import new_run
from .targets import Target, as_team, target_and_team

_POSTGRES = ("postgresql://", "postgres://")
_MOST_BRIEF_CONNECTIONS = 8


class Runs:
    """A store of runs: a PostgreSQL URL or a SQLite file.

    By default it is `ROLEGRAPH_STORE`, or else a file under `ROLEGRAPH_HOME`.

    A run that is started with an `owner` does not exist for a call with any other. A call with no
    owner is the operator's, and finds every run.
    """

    def __init__(self, store: StrPath | None = None) -> None:
        given = os.fspath(store or os.environ.get("ROLEGRAPH_STORE") or home_path() / "runs.sqlite")
        self.is_postgres = given.startswith(_POSTGRES)
        if self.is_postgres:
            needs_extra("postgres", "psycopg", "langgraph.checkpoint.postgres")
        elif "://" in given:
            raise ValueError("A store is a postgresql:// URL, or the path of a SQLite file.")
        self.location = given if self.is_postgres else str(Path(given).expanduser().absolute())

    def start(
        self,
        team: MemberLike | StrPath,
        input: FullInput,
        *,
        id: str | None = None,
        thread: str | None = None,
        owner: str | None = None,
        config: RunnableConfig | None = None,
        context: Context = None,
        on_event: OnEvent | None = None,
    ) -> dict[str, Any]:
        """Run a team, or the one at `file.py:name`, and keep the run. The output adds `run_id`.

        With `thread`, or a `thread_id` in `config`, the run is the next turn of that conversation.
        """
        caller = Caller(owner, context, config)
        chunks = self._start(*target_and_team(team), input, id, thread, caller)
        return bridge.drive(output_of(chunks, on_event))

    async def astart(
        self,
        team: MemberLike | StrPath,
        input: FullInput,
        *,
        id: str | None = None,
        thread: str | None = None,
        owner: str | None = None,
        config: RunnableConfig | None = None,
        context: Context = None,
        on_event: OnEvent | None = None,
    ) -> dict[str, Any]:
        """The async form of `start`. If it is cancelled, the run stops and can be resumed."""
        caller = Caller(owner, context, config)
        chunks = self._start(*target_and_team(team), input, id, thread, caller)
        return await bridge.suspending(output_of(chunks, on_event))

    def stream(
        self,
        team: MemberLike | StrPath,
        input: FullInput,
        *,
        id: str | None = None,
        thread: str | None = None,
        owner: str | None = None,
        config: RunnableConfig | None = None,
        context: Context = None,
    ) -> Generator[RunEvent]:
        """Start a run, and yield its id, its steps, the answer's text and last its output."""
        caller = Caller(owner, context, config, wants_text=True)
        return sync_events(self._start(*target_and_team(team), input, id, thread, caller))

    def astream(
        self,
        team: MemberLike | StrPath,
        input: FullInput,
        *,
        id: str | None = None,
        thread: str | None = None,
        owner: str | None = None,
        config: RunnableConfig | None = None,
        context: Context = None,
    ) -> AsyncGenerator[RunEvent]:
        """The async form of `stream`. Closing either stops the run, which can be resumed."""
        caller = Caller(owner, context, config, wants_text=True)
        return async_events(self._start(*target_and_team(team), input, id, thread, caller))

    def resume(
        self,
        id: str,
        answer: Any = None,
        *,
        team: MemberLike | StrPath | None = None,
        owner: str | None = None,
        config: RunnableConfig | None = None,
        context: Context = None,
        on_event: OnEvent | None = None,
    ) -> dict[str, Any]:
        """Resume a run. `answer` is for its first pause, or is `{pause id: answer}`.

        `team` is needed if the run was started with an object and not a name. A run that ended on
        its budget or its `run_timeout` goes on if `context` gives a new one.
        """
        chunks = self._resume(id, answer, team, Caller(owner, context, config))
        return bridge.drive(output_of(chunks, on_event))

    async def aresume(
        self,
        id: str,
        answer: Any = None,
        *,
        team: MemberLike | StrPath | None = None,
        owner: str | None = None,
        config: RunnableConfig | None = None,
        context: Context = None,
        on_event: OnEvent | None = None,
    ) -> dict[str, Any]:
        """The async form of `resume`."""
        chunks = self._resume(id, answer, team, Caller(owner, context, config))
        return await bridge.suspending(output_of(chunks, on_event))

    def stream_resume(
        self,
        id: str,
        answer: Any = None,
        *,
        team: MemberLike | StrPath | None = None,
        owner: str | None = None,
        config: RunnableConfig | None = None,
        context: Context = None,
    ) -> Generator[RunEvent]:
        """Resume a run, and yield its events as `stream` does."""
        caller = Caller(owner, context, config, wants_text=True)
        return sync_events(self._resume(id, answer, team, caller))

    def astream_resume(
        self,
        id: str,
        answer: Any = None,
        *,
        team: MemberLike | StrPath | None = None,
        owner: str | None = None,
        config: RunnableConfig | None = None,
        context: Context = None,
    ) -> AsyncGenerator[RunEvent]:
        """The async form of `stream_resume`."""
        caller = Caller(owner, context, config, wants_text=True)
        return async_events(self._resume(id, answer, team, caller))

    def all(self, *, owner: str | None = None) -> list[dict[str, Any]]:
        """List runs, newest first, each without its input and its output."""
        with self._briefly() as database:
            return live_summaries(database, owner)

    def get(self, id: str, *, owner: str | None = None) -> dict[str, Any]:
        """Return one run as in `all`, with its `input`, `settings`, and `output` if it has one."""
        with self._briefly() as database:
            return described(database, catalogue.read(database, id, owner))

    def output(self, id: str, *, owner: str | None = None) -> dict[str, Any]:
        """Return the run's output, or if it has none yet, its usage and its finished steps."""
        with self._briefly() as database:
            run = with_live_status(database, catalogue.read(database, id, owner))
            return output_so_far(database, run)

    def view(self, id: str, *, owner: str | None = None) -> RunView:
        """Return the run as a page, with the steps that have finished."""
        with self._briefly() as database:
            run = with_live_status(database, catalogue.read(database, id, owner))
            output = output_so_far(database, run)
        folder = (run["target"] or {}).get("cwd", ".")
        return RunView(output, run["wiring"], task=run["input"]["task"], id=id, folder=folder)

    def turns(
        self, thread: str, *, owner: str | None = None, last: int | None = None
    ) -> list[dict[str, Any]]:
        """Return a thread's runs, or its `last` few, as `get` does and oldest first."""
        last = None if last is None else require_int("last", last, least=1)
        with self._briefly() as database:
            return [described(database, run) for run in Thread(thread, owner).turns(database, last)]

    def finished(
        self, team: MemberLike, *, limit: int = 20, owner: str | None = None
    ) -> list[dict[str, Any]]:
        """Return the `input` and `output` of the latest runs of such a team that gave a result.

        This only reads, and raises `StoreError` if the store has not been made yet.
        """
        with self._briefly(set_up=False) as database:
            return catalogue.finished(database, describe_structure(as_team(team)), limit, owner)

    def cancel(self, id: str, *, owner: str | None = None) -> bool:
        """End a waiting, stopped or queued run for good. Return false if it had finished first."""
        with self._briefly() as database:
            return lifecycle.cancel_run(database, id, owner)

    def delete(self, id: str, *, owner: str | None = None) -> None:
        """Delete a run and its checkpoints, unless it is still going or is a turn of a thread."""
        with self._briefly() as database:
            lifecycle.delete_run(database, id, owner)

    def delete_thread(self, thread: str, *, owner: str | None = None) -> list[str]:
        """Delete a thread's turns and its memory, unless a turn is going. Return the turns' ids."""
        with self._briefly() as database:
            return lifecycle.delete_thread(database, Thread(thread, owner))

    def prune(
        self, older_than_days: float = 30, *, unfinished: bool = False, owner: str | None = None
    ) -> list[str]:
        """Delete runs that ended that long ago, and if `unfinished` those that stopped or wait.

        A thread goes whole, when its last turn would.
        """
        before = (datetime.now(UTC) - timedelta(days=older_than_days)).isoformat(
            timespec="microseconds"
        )
        statuses = (*catalogue.ENDED, *(("stopped", "waiting") if unfinished else ()))
        deleted: list[str] = []
        for run in self.all(owner=owner):
            if run["status"] in statuses and run["updated"] <= before:
                # A run that was taken up or deleted since it was listed is left alone.
                with suppress(RunError), self._briefly() as database:
                    deleted += lifecycle.delete_if_unchanged(database, run)
        if deleted:
            with self._briefly() as database:
                database.reclaim_space()
        return deleted

    @property
    def memory(self) -> BaseStore:
        """A LangGraph store in the same database. Give it to a team as `store=`."""
        return Memory(self._briefly)

    def connect(self, *, set_up: bool = True) -> Database:
        if not self.is_postgres:
            return Sqlite(Path(self.location), set_up=set_up)
        from .store.postgres import Postgres

        return Postgres(self.location, set_up=set_up)

    @asynccontextmanager
    async def connected(self) -> AsyncIterator[Database]:
        opened = ExitStack()
        try:
            yield await to_the_end(lambda: opened.enter_context(closing(self.connect())))
        finally:
            await to_the_end(opened.close)

    async def begin(
        self,
        target: Target | None,
        team: Any,
        input: Mapping[str, Any],
        id: str | None,
        context: Any,
        on_event: OnEvent | None,
        *,
        thread: str | None = None,
        owner: str | None = None,
        config: RunnableConfig | None = None,
    ) -> dict[str, Any]:
        caller = Caller(owner, context, config)
        return await output_of(self._start(target, team, input, id, thread, caller), on_event)

    def _start(
        self,
        target: Target | None,
        team: Any,
        input: Mapping[str, Any],
        id: str | None,
        thread: str | None,
        caller: Caller,
    ) -> Chunks:
        id = catalogue.new_id() if id is None else id
        fields = new_run(target, input, caller.context, caller.config)
        return start_run(self.connected(), id, caller.thread(thread), fields, team, caller)

    def _resume(self, id: str, answer: Any, team: Any, caller: Caller) -> Chunks:
        if isinstance(answer, Runnable):
            raise TypeError("The second argument is a person's answer. Pass the team as team=.")
        return resume_run(self.connected(), id, answer, team, caller)

    @contextmanager
    def _briefly(self, *, set_up: bool = True) -> Iterator[Database]:
        with _brief_connections(self.location), closing(self.connect(set_up=set_up)) as database:
            yield database


@cache
def _brief_connections(location: str) -> threading.BoundedSemaphore:
    """A burst of reads must not take the connections that runs need."""
    return threading.BoundedSemaphore(_MOST_BRIEF_CONNECTIONS)
