"""Runs a claimed run until it ends, pauses or fails, and records that in the store."""

from collections.abc import AsyncGenerator, Callable, Mapping
from contextlib import aclosing, closing, suppress
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.graph import START
from langgraph.types import Command

from ..models import bridge
from ..models.errors import redact
from ..nodes import BEGIN, TeamGraph
from ..state import Settings, StepEvent
from .caller import Caller
from .cancellation import in_own_task, to_the_end
from .pages.wiring import describe_wiring
from .store import catalogue
from .store.database import Database, StoreError
from .store.status import record_output
from .store.threads import checkpoint_key, has_checkpoints
from .structure import describe_structure, difference
from .submission import pending_pauses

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
    async def read() -> Any:
        chunk = None
        async with aclosing(chunks):
            async for mode, chunk in chunks:
                if mode == "custom" and on_event:
                    on_event(chunk)
        return chunk

    return await in_own_task(read())


async def follow_run(
    database: Database,
    run: Mapping[str, Any],
    team: TeamGraph,
    answers: Mapping[str, Any],
    caller: Caller,
) -> Chunks:
    team = team.copy({"checkpointer": database.saver})
    config, context = _config_for(run, caller.config), caller.context
    if await to_the_end(lambda: _note_running(database, run, team)):
        input = Command(resume=dict(answers)) if answers else None
    else:
        input, context = run["input"], run["orders"]["settings"] | Settings.given_in(context)
    output: Any = None
    try:
        async with aclosing(_follow(team, input, config, context, caller.wants_text)) as chunks:
            async for mode, chunk in chunks:
                if mode == "output":
                    output = chunk
                else:
                    yield mode, chunk
    except BaseException as error:
        status = "waiting" if is_mistake(error) and pending_pauses(run) else "stopped"
        said = redact(str(error)) if isinstance(error, Exception) else ""
        fields = {"status": status, "error": said or "It was interrupted."}
        with suppress(StoreError):
            await to_the_end(lambda: catalogue.update(database, run["id"], **fields))
        raise
    stored = (
        output | {"__interrupt__": plain_pauses(output)} if "__interrupt__" in output else output
    )
    await to_the_end(lambda: record_output(database, run, stored))
    yield "output", output | {"run_id": run["id"]}


def is_mistake(error: BaseException) -> bool:
    """Check for a mistake in the call, which is raised before anything runs."""
    return isinstance(error, TypeError | ValueError)


def plain_pauses(output: Mapping[str, Any]) -> list[dict[str, Any]]:
    return [{"id": pause.id, "value": pause.value} for pause in output["__interrupt__"]]


def _config_for(run: Mapping[str, Any], given: RunnableConfig | None = None) -> RunnableConfig:
    place = {"thread_id": checkpoint_key(run), "checkpoint_ns": ""}
    return {**(given or {}), "configurable": (given or {}).get("configurable", {}) | place}


def _note_running(database: Database, run: Mapping[str, Any], team: TeamGraph) -> bool:
    """Mark the run as running. Return whether it goes on from its checkpoints, or else starts."""
    id, structure = run["id"], describe_structure(team)
    if changed := run["shape"] and difference(run["shape"], structure):
        raise ValueError(f"The run {id!r} cannot go on, as its graph has changed. {changed}.")
    begun = has_checkpoints(database, run)
    if begun and run["thread"] and run["output"] is None:
        # Until BEGIN has run, the state still has the ending of the turn before.
        begun = {START, BEGIN}.isdisjoint(
            task.name for task in team.get_state(_config_for(run)).tasks
        )
    wiring = describe_wiring(team)
    catalogue.update(database, id, status="running", shape=structure, wiring=wiring, error=None)
    return begun


class _WithTokens(TeamGraph):
    """Adds the models' tokens to the one stream mode that `follow` takes."""

    def _modes(self, call: Any, mode: Any) -> dict[str, Any]:
        options = super()._modes(call, mode)
        return options | {"stream_mode": [*options["stream_mode"], "messages"]}


async def _follow(team: TeamGraph, input: Any, config: Any, context: Any, tokens: bool) -> Chunks:
    team = _WithTokens.from_compiled(team) if tokens else team
    arguments = (input, config, context, "custom")
    if bridge.blocking():
        with closing(team.follow(*arguments, durability="sync")) as chunks:
            for chunk in chunks:
                yield chunk
        return
    async with aclosing(team.afollow(*arguments, durability="sync")) as async_chunks:
        async for chunk in async_chunks:
            yield chunk
