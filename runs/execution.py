"""Runs a claimed run until it ends, pauses or fails, and records that in the store."""

from collections.abc import Callable, Mapping
from contextlib import aclosing, closing, suppress
from functools import partial
from typing import Any

from langgraph.types import Command

from ..models import bridge
from ..models.errors import redact
from ..nodes import TeamGraph
from ..state import Settings, StepEvent
from .pages.wiring import describe_wiring
from .store import catalogue
from .store.database import Database, StoreError
from .structure import describe_structure, difference
from .submission import pending_pauses

OnEvent = Callable[[StepEvent], object]
"""A callback for each chunk of the run's `custom` stream, such as a step that starts or ends."""


async def execute_run(
    database: Database,
    run: Mapping[str, Any],
    team: TeamGraph,
    answers: Mapping[str, Any],
    context: Any,
    on_event: OnEvent | None,
) -> dict[str, Any]:
    id, structure = run["id"], describe_structure(team)
    if changed := run["shape"] and difference(run["shape"], structure):
        raise ValueError(f"The run {id!r} cannot go on, as its graph has changed. {changed}.")
    config: Any = {"configurable": {"thread_id": id, "checkpoint_ns": ""}}
    note = partial(catalogue.update, database, id)
    begun = await bridge.off_loop(lambda: database.saver.get_tuple(config))
    await bridge.off_loop(
        lambda: note(status="running", shape=structure, wiring=describe_wiring(team), error=None)
    )
    input = run["input"] if begun is None else Command(resume=dict(answers)) if answers else None
    if begun is None:
        context = run["orders"]["settings"] | Settings.given_in(context)
    try:
        team = team.copy({"checkpointer": database.saver})
        output = await _follow(team, input, config, context, on_event or (lambda _: None))
    except BaseException as error:
        # This blocks the event loop, since a task that is being cancelled might never resume.
        with suppress(StoreError):
            said = redact(str(error)) or "It was interrupted."
            note(
                status="waiting" if is_mistake(error) and pending_pauses(run) else "stopped",
                error=said,
            )
        raise
    stored = output | {"__interrupt__": _plain(output)} if "__interrupt__" in output else output
    await bridge.off_loop(
        lambda: note(status=output["status"], usage=output["usage"], output=stored)
    )
    return output | {"run_id": id}


def is_mistake(error: BaseException) -> bool:
    """Check for a mistake in the call, which is raised before anything runs."""
    return isinstance(error, TypeError | ValueError)


def _plain(output: dict[str, Any]) -> list[dict[str, Any]]:
    return [{"id": pause.id, "value": pause.value} for pause in output["__interrupt__"]]


async def _follow(team: TeamGraph, input: Any, config: Any, context: Any, on_event: OnEvent) -> Any:
    arguments = (input, config, context, "custom")
    chunk: Any = None
    if bridge.blocking():
        with closing(team.follow(*arguments, durability="sync")) as chunks:
            for mode, chunk in chunks:
                if mode == "custom":
                    on_event(chunk)
        return chunk
    async with aclosing(team.afollow(*arguments, durability="sync")) as async_chunks:
        async for mode, chunk in async_chunks:
            if mode == "custom":
                on_event(chunk)
    return chunk
