"""`Runs`, which stores runs so that they outlive the process that began them."""

import os
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, closing
from datetime import UTC, datetime, timedelta
from os import PathLike
from pathlib import Path
from typing import Any

from langchain_core.runnables import Runnable

from ..models import bridge
from ..nodes import MemberLike
from ..nodes.runtime.journal import Journal
from ..state import Context
from ..state.extras import needs_extra
from ..state.home import home_folder
from ..state.team import FullInput
from .execution import OnEvent, execute_run, is_mistake
from .pages.run_page import RunView
from .store import catalogue
from .store.database import Database
from .store.sqlite import Sqlite
from .store.status import has_ended, output_so_far, with_live_status
from .submission import match_answers, new_run
from .targets import Target, as_team, load_team, target_named

STORED_AS = "The run is kept as"
_POSTGRES = ("postgresql://", "postgres://")


class Runs:
    """A store of runs: a PostgreSQL URL or a SQLite file.

    By default it is `ROLEGRAPH_STORE`, or else a file under `ROLEGRAPH_HOME`.
    """

    def __init__(self, store: str | PathLike[str] | None = None) -> None:
        given = os.fspath(
            store or os.environ.get("ROLEGRAPH_STORE") or home_folder() / "runs.sqlite"
        )
        self.is_postgres = given.startswith(_POSTGRES)
        if self.is_postgres:
            needs_extra("postgres", "psycopg", "langgraph.checkpoint.postgres")
        elif "://" in given:
            raise ValueError("A store is a postgresql:// URL, or the path of a SQLite file.")
        self.location = given if self.is_postgres else str(Path(given).expanduser().absolute())

    def start(
        self,
        team: MemberLike | str,
        input: FullInput,
        *,
        id: str | None = None,
        context: Context = None,
        on_event: OnEvent | None = None,
    ) -> dict[str, Any]:
        """Run a team, or the one at `file.py:name`, and keep the run. The output adds `run_id`."""
        return bridge.drive(self.begin(*_target_and_team(team), input, id, context, on_event))

    async def astart(
        self,
        team: MemberLike | str,
        input: FullInput,
        *,
        id: str | None = None,
        context: Context = None,
        on_event: OnEvent | None = None,
    ) -> dict[str, Any]:
        work = self.begin(*_target_and_team(team), input, id, context, on_event)
        return await bridge.suspending(work)

    def resume(
        self,
        id: str,
        answer: Any = None,
        *,
        team: MemberLike | str | None = None,
        context: Context = None,
        on_event: OnEvent | None = None,
    ) -> dict[str, Any]:
        """Resume a run. `answer` is for its first pause, or is `{pause id: answer}`.

        `team` is needed if the run was started with an object and not a name. A run that ended on
        its budget or its `run_timeout` goes on if `context` gives a new one.
        """
        return bridge.drive(self._resume(id, answer, team, context, on_event))

    async def aresume(
        self,
        id: str,
        answer: Any = None,
        *,
        team: MemberLike | str | None = None,
        context: Context = None,
        on_event: OnEvent | None = None,
    ) -> dict[str, Any]:
        return await bridge.suspending(self._resume(id, answer, team, context, on_event))

    def all(self) -> list[dict[str, Any]]:
        """List runs, newest first: id, status, target, task, created, updated, usage, error."""
        with closing(self.connect()) as database:
            return [with_live_status(database, run) for run in catalogue.summaries(database)]

    def get(self, id: str) -> dict[str, Any]:
        """Return one run as in `all`, with its `input`, `settings`, and `output` if it has one."""
        with closing(self.connect()) as database:
            run = with_live_status(database, catalogue.read(database, id))
            settings, _ = bridge.drive(Journal(database.saver, id).read())
        return {k: v for k, v in run.items() if k not in ("shape", "turn", "wiring")} | {
            "settings": settings
        }

    def output(self, id: str) -> dict[str, Any]:
        """Return the run's output, or if it has none yet, its usage and its finished steps."""
        with closing(self.connect()) as database:
            return output_so_far(database, with_live_status(database, catalogue.read(database, id)))

    def view(self, id: str) -> RunView:
        """Return the run as a page, with the steps that have finished."""
        with closing(self.connect()) as database:
            run = with_live_status(database, catalogue.read(database, id))
            output = output_so_far(database, run)
        return RunView(output, run["wiring"], title=f"Run {id}: {run['task']}")

    def delete(self, id: str) -> None:
        """Delete a run and its checkpoints, unless it is still going."""
        with closing(self.connect()) as database:
            _claim(database, id)
            catalogue.remove(database, catalogue.read(database, id)["id"])

    def prune(self, older_than_days: float = 30, *, unfinished: bool = False) -> list[str]:
        """Delete runs that ended that long ago, and if `unfinished` those that stopped or wait."""
        before = (datetime.now(UTC) - timedelta(days=older_than_days)).isoformat(
            timespec="microseconds"
        )
        statuses = (*catalogue.ENDED, *(("stopped", "waiting") if unfinished else ()))
        old = [r["id"] for r in self.all() if r["status"] in statuses and r["updated"] <= before]
        for id in old:
            self.delete(id)
        if old:
            with closing(self.connect()) as database:
                database.reclaim_space()
        return old

    def connect(self) -> Database:
        if not self.is_postgres:
            return Sqlite(Path(self.location))
        from .store.postgres import Postgres

        return Postgres(self.location)

    @asynccontextmanager
    async def connected(self) -> AsyncIterator[Database]:
        with closing(await bridge.off_loop(self.connect)) as database:
            yield database

    async def begin(
        self,
        target: Target | None,
        team: Any,
        input: Mapping[str, Any],
        id: str | None,
        context: Any,
        on_event: OnEvent | None,
    ) -> dict[str, Any]:
        id = catalogue.new_id() if id is None else id
        fields = new_run(target, input, context)

        def add(database: Database) -> dict[str, Any]:
            catalogue.add(database, id, status="running", **fields)
            _claim(database, id)
            return catalogue.read(database, id)

        async with self.connected() as database:
            run = await bridge.off_loop(lambda: add(database))
            try:
                return await execute_run(database, run, team, {}, context, on_event)
            except BaseException as error:
                thread: Any = {"configurable": {"thread_id": id}}
                if is_mistake(error) and database.saver.get_tuple(thread) is None:
                    # Nothing was done, so the id is free for the corrected call.
                    catalogue.remove(database, id)
                else:
                    error.add_note(f"{STORED_AS} {id!r}, and can be resumed.")
                raise

    async def _resume(
        self, id: str, answer: Any, team: Any, context: Any, on_event: OnEvent | None
    ) -> dict[str, Any]:
        if isinstance(answer, Runnable):
            raise TypeError("The second argument is a person's answer. Pass the team as team=.")
        async with self.connected() as database:
            await bridge.off_loop(lambda: _claim(database, id))
            run = await bridge.off_loop(lambda: catalogue.read(database, id))
            answers = match_answers(run, answer)
            if has_ended(run, context):
                return run["output"] | {"run_id": id}
            if team is None and run["target"] is None:
                raise ValueError(f"The run {id!r} was started with an object. Pass it as team=.")
            team = load_team(run["target"]) if team is None else _target_and_team(team)[1]
            return await execute_run(database, run, team, answers, context, on_event)


def _target_and_team(given: Any) -> tuple[Target | None, Any]:
    if isinstance(given, str):
        target = target_named(given)
        return target, load_team(target)
    return None, as_team(given)


def _claim(database: Database, id: str) -> None:
    if not database.claim(id):
        raise ValueError(f"The run {id!r} is still going, in another process or call.")
