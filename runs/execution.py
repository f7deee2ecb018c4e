"""Runs a claimed run until it ends, pauses or fails, and records that in the store."""

from collections.abc import AsyncGenerator, Callable, Mapping
from contextlib import aclosing, closing, suppress
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.graph import START
from langgraph.types import Command

from ..knowledge.search.limits import DocumentLimit, enforcing
from ..models import bridge
from ..models.errors import redact
from ..nodes import BEGIN, TeamGraph
from ..state import StepEvent
from .caller import Caller
from .cancellation import to_the_end
from .pages.wiring import describe_wiring
from .store import catalogue
from .store.database import Database, StoreError
from .store.status import record_output
from .store.threads import checkpoint_key, has_checkpoints
from .structure import describe_structure, difference
from .submission import pending_pauses, starting_settings, with_plain_pauses

INTERRUPTED = "It was interrupted."
"""The error of a run that was stopped from outside, and not by a fault."""

OnEvent = Callable[[StepEvent], object]
"""A callback for each chunk of the run's `custom` stream, such as a step that starts or ends."""

Chunks = AsyncGenerator[tuple[str, Any]]
"""Each stream mode with its chunk, as from `TeamGraph.follow`. The last mode is `output`.

A stream that `Runs` makes opens with the mode `run`, and the run's id.
"""


async def execute_run(
    database: Database,
    run: Mapping[str, Any],
    team: TeamGraph,
    answers: Mapping[str, Any],
    context: Any,
    on_event: OnEvent | None,
) -> dict[str, Any]:
    chunks = follow_run(database, run, team, answers, Caller(context=context))
    return await output_of(chunks, on_event)


async def output_of(chunks: Chunks, on_event: OnEvent | None) -> dict[str, Any]:
    chunk: Any = None
    async with aclosing(chunks):
        async for mode, chunk in chunks:
            if mode == "custom" and on_event:
                on_event(chunk)
    return chunk


async def follow_run(
    database: Database,
    run: Mapping[str, Any],
    team: TeamGraph,
    answers: Mapping[str, Any],
    caller: Caller,
) -> Chunks:
    team = team.copy({"checkpointer": database.saver})
    begun = await to_the_end(lambda: _has_begun(database, run, team))
    if begun:
        input, context = Command(resume=dict(answers)) if answers else None, caller.context
    else:
        input, context = run["input"], starting_settings(run, caller.context)
    limits = [*(DocumentLimit(*one) for one in run["orders"].get("limits", ())), *caller.limits]
    chunks = _follow(team, input, _config_for(run, caller.config), context, caller.wants_text)
    try:
        await to_the_end(lambda: _note_running(database, run, team))
        async with aclosing(chunks):
            # The graph takes its limits as it starts. They must not reach the stream's reader.
            with enforcing(limits):
                mode, chunk = await anext(chunks)
            while mode != "output":
                yield mode, chunk
                mode, chunk = await anext(chunks)
    except BaseException as error:
        status = "waiting" if is_mistake(error) and pending_pauses(run) else "stopped"
        said = redact(str(error)) if isinstance(error, Exception) else ""
        fields = {"status": status, "error": said or INTERRUPTED}
        with suppress(StoreError):
            await to_the_end(lambda: catalogue.update(database, run["id"], **fields))
        raise
    await to_the_end(lambda: record_output(database, run, with_plain_pauses(chunk)))
    yield "output", chunk | {"run_id": run["id"]}


def is_mistake(error: BaseException) -> bool:
    """Check for a mistake in the call, which is raised before anything runs."""
    return isinstance(error, TypeError | ValueError)


def _config_for(run: Mapping[str, Any], given: RunnableConfig | None = None) -> RunnableConfig:
    place = {"thread_id": checkpoint_key(run), "checkpoint_ns": ""}
    return {**(given or {}), "configurable": (given or {}).get("configurable", {}) | place}


def _has_begun(database: Database, run: Mapping[str, Any], team: TeamGraph) -> bool:
    """Check whether the run goes on from its checkpoints, and that they fit the graph."""
    if changed := run["shape"] and difference(run["shape"], describe_structure(team)):
        raise ValueError(
            f"The run {run['id']!r} cannot go on, as its graph has changed. {changed}."
        )
    if not has_checkpoints(database, run):
        return False
    if not run["thread"] or run["output"]:
        return True
    # Until BEGIN has run, the state still has the ending of the turn before.
    return {START, BEGIN}.isdisjoint(task.name for task in team.get_state(_config_for(run)).tasks)


def _note_running(database: Database, run: Mapping[str, Any], team: TeamGraph) -> None:
    graph = {"shape": describe_structure(team), "wiring": describe_wiring(team)}
    catalogue.update(database, run["id"], status="running", error=None, **graph)


async def _follow(team: TeamGraph, input: Any, config: Any, context: Any, tokens: bool) -> Chunks:
    modes = ["custom", "values", *(["messages"] if tokens else [])]
    options = {"durability": "sync", "stream_mode": modes}
    arguments = (input, config, context, "custom")
    if bridge.blocking():
        with closing(team.follow(*arguments, **options)) as chunks:
            for chunk in chunks:
                yield chunk
        return
    async with aclosing(team.afollow(*arguments, **options)) as async_chunks:
        async for chunk in async_chunks:
            yield chunk
