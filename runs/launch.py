"""Starts or resumes a run: connects, claims it, follows it, and lets go before the output."""

from collections.abc import Callable, Mapping
from contextlib import AbstractAsyncContextManager, aclosing
from typing import Any

from ..nodes import TeamGraph
from .caller import Caller
from .cancellation import to_the_end
from .execution import Chunks, follow_run, is_mistake
from .store import catalogue, lifecycle
from .store.database import Database
from .store.status import has_ended
from .store.threads import is_superseded
from .submission import match_answers
from .targets import load_team, target_and_team

STORED_AS = "The run is kept as"

Connection = AbstractAsyncContextManager[Database]


def start_run(
    connection: Connection,
    id: str,
    thread: str | None,
    fields: Mapping[str, Any],
    team: TeamGraph,
    caller: Caller,
) -> Chunks:
    async def follow(database: Database) -> Chunks:
        run = await to_the_end(
            lambda: lifecycle.add_run(database, id, caller.owner, thread, fields)
        )
        try:
            async with aclosing(follow_run(database, run, team, {}, caller)) as chunks:
                async for chunk in chunks:
                    yield chunk
        except BaseException as error:
            if not (
                is_mistake(error) and await to_the_end(lambda: lifecycle.withdraw(database, run))
            ):
                error.add_note(f"{STORED_AS} {id!r}, and can be resumed.")
            raise

    return _connected(connection, id, follow)


def resume_run(connection: Connection, id: str, answer: Any, given: Any, caller: Caller) -> Chunks:
    def is_over(database: Database, run: Mapping[str, Any]) -> bool:
        return has_ended(run, caller.context) or is_superseded(database, run)

    def take(database: Database) -> tuple[dict[str, Any], bool]:
        run = catalogue.read(database, id, caller.owner)
        if run["thread"]:
            caller.thread(run["thread"])
        # An old turn can be read again while a later one holds the thread.
        if not is_over(database, run):
            run = lifecycle.claim_run(database, id, caller.owner)
        return run, is_over(database, run)

    async def follow(database: Database) -> Chunks:
        run, has_output = await to_the_end(lambda: take(database))
        answers = match_answers(run, answer)
        if has_output:
            yield "output", run["output"] | {"run_id": id}
            return
        team = _team_of(run, given)
        async with aclosing(follow_run(database, run, team, answers, caller)) as chunks:
            async for chunk in chunks:
                yield chunk

    return _connected(connection, id, follow)


async def _connected(
    connection: Connection, id: str, follow: Callable[[Database], Chunks]
) -> Chunks:
    last = None
    async with connection as database, aclosing(follow(database)) as chunks:
        async for chunk in chunks:
            # The id waits for the first chunk, so that a refusal or a mistake comes before it.
            if last is None:
                yield "run", id
            if (last := chunk)[0] != "output":
                yield chunk
    # Whoever has the output may send the next turn at once, so the claim has gone by now.
    assert last is not None
    yield last


def _team_of(run: Mapping[str, Any], given: Any) -> TeamGraph:
    if given is None and run["target"] is None:
        raise ValueError(f"The run {run['id']!r} was started with an object. Pass it as team=.")
    return load_team(run["target"]) if given is None else target_and_team(given)[1]
