"""Starts or resumes a run, or joins the one that is going, when a graph is called."""

import signal
import sys
import threading
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

from langchain_core.runnables import RunnableConfig
from langchain_core.runnables.config import var_child_runnable_config
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.constants import CONFIG_KEY_CHECKPOINTER
from langgraph.runtime import get_runtime
from langgraph.types import Command

from ...models import bridge
from ...models.calls.cache import ReplyCache
from ...models.calls.session import ModelSession
from ...models.usage.budget import Spend
from ...state import Settings
from ...state.home import home_folder
from ...state.settings import BUDGET
from .inputs import initial_brief, validate_input
from .journal import Journal
from .run import Frame, Run, find_frame

if TYPE_CHECKING:
    from .graph import TeamGraph

# LangGraph's own limits apply to each graph separately. Patterns have caps, and the run has one
# limiter, so here they could only cut a loop short or starve a node that waits for its tasks.
NO_LANGGRAPH_LIMITS = {"recursion_limit": sys.maxsize, "max_concurrency": 100_000}


@dataclass(eq=False)
class Invocation:
    input: Any
    config: RunnableConfig
    context: Settings | None
    frame: Frame
    owns_run: bool = False

    def close(self) -> None:
        if self.owns_run:
            self.frame.run.cancel()
        if _on_main_thread() and signal.getsignal(signal.SIGINT) == self._on_interrupt:
            signal.signal(signal.SIGINT, signal.default_int_handler)

    def cancelled_by_ctrl_c(self) -> Self:
        """Otherwise LangGraph's threads would do all their work before the caller heard of it."""
        untouched = signal.getsignal(signal.SIGINT) is signal.default_int_handler
        if self.owns_run and untouched and _on_main_thread():
            signal.signal(signal.SIGINT, self._on_interrupt)
        return self

    def _on_interrupt(self, *_: object) -> None:
        self.close()
        raise KeyboardInterrupt


def _on_main_thread() -> bool:
    return threading.current_thread() is threading.main_thread()


def open_for_sync(
    graph: "TeamGraph",
    input: Any,
    config: RunnableConfig | None,
    context: Any,
    keywords: Mapping[str, Any],
) -> Invocation:
    return bridge.drive(
        start_invocation(graph, input, config, context, keywords)
    ).cancelled_by_ctrl_c()


async def start_invocation(
    graph: "TeamGraph",
    input: Any,
    config: RunnableConfig | None,
    context: Any,
    keywords: Mapping[str, Any],
) -> Invocation:
    config = config or {}
    if (frame := find_frame(config)) and frame.graph is graph:
        return Invocation(input, config, context, frame)

    resuming = input is None or isinstance(input, Command)
    if not resuming:
        input = graph.builder.checked(validate_input(input))
    ambient = var_child_runnable_config.get() or {}
    own = {**(graph.config or {}).get("configurable", {}), **config.get("configurable", {})}
    # As in LangGraph, a call that names a thread leaves the enclosing graph's checkpoints.
    place = own if own.get("thread_id") else {**ambient.get("configurable", {}), **own}
    enclosed = bool(place.get("checkpoint_ns"))
    saver = place.get(CONFIG_KEY_CHECKPOINTER) if enclosed else graph.checkpointer
    if not (isinstance(saver, BaseCheckpointSaver) and place.get("thread_id")):
        saver = None

    if isinstance(graph.checkpointer, BaseCheckpointSaver) and not place.get("thread_id"):
        raise ValueError(
            "A graph with a checkpointer needs config={'configurable': {'thread_id': ...}}."
        )

    outer = find_frame(config) or find_frame(ambient)
    if outer:
        run = outer.run
        await bridge.off_loop(lambda: graph.builder.check(run.settings, _vars(input)))
    else:
        # The state of a user's graph is not ours to judge.
        _warn_of_budget_in(keywords, input if isinstance(input, dict) and not enclosed else {})
        journal = None
        if saver:
            # One node of a user's graph can call several teams, and each call is a run.
            call = [place["checkpoint_ns"], graph.name, input] if enclosed else None
            journal = Journal(saver, place["thread_id"], call)
        merged: RunnableConfig = {**ambient, **(graph.config or {}), **config}
        run = await _start_run(graph, input, merged, context, journal)

    path = (*(outer.path if outer else ()), *graph.builder.path)
    frame = Frame(run, path, checkpointed=bool(place.get("thread_id")), graph=graph, outer=outer)
    state = input
    if resuming and saver and not enclosed:
        state = (await bridge.either(graph.get_state, graph.aget_state, config)).values
    if isinstance(state, dict) and state.get("task"):
        frame.brief = initial_brief(state)
    # A user's graph keeps its own context, for its nodes that are nested in this graph.
    keeps_context = outer or (context is None and enclosed)
    context = None if keeps_context else run.settings
    return Invocation(
        input, frame.attach_to(config, **NO_LANGGRAPH_LIMITS), context, frame, not outer
    )


async def _start_run(
    graph: "TeamGraph", input: Any, config: RunnableConfig, context: Any, journal: Journal | None
) -> Run:
    given = _budget_in(config) | _enclosing_settings() | Settings.given_in(context)
    stored, spent = {}, Spend()
    resumed = not isinstance(input, dict)
    # A user's graph calls this one with the same input again when it resumes.
    if journal and (resumed or await journal.has_unfinished_call()):
        resumed = True
        stored, spent = await journal.read()
        if journal.model_was_object and not given.get("model"):
            raise ValueError(
                "This run was given a model object, which is never stored. "
                "Pass it again in context={'model': ...}."
            )
    concurrency = config.get("max_concurrency")
    settings = Settings.resolve(
        {"max_concurrency": concurrency} if concurrency else {}, stored, given
    )
    # Checking a price reads the table from disk.
    await bridge.off_loop(lambda: graph.builder.check(settings, _vars(input)))
    if journal:
        await journal.open(settings, spent)
    cache = ReplyCache(home_folder() / "replies", readable=not resumed) if settings.cache else None
    session = ModelSession(settings, spent, journal.record if journal else None, cache)
    return Run(session, config.get("recursion_limit"), journal)


def _warn_of_budget_in(*misplaced: Mapping[str, Any]) -> None:
    """LangGraph ignores what it does not know, and the run spends without its cap."""
    for name in BUDGET:
        if any(place.get(name) is not None for place in misplaced):
            said = f"{name} limits nothing here. As a budget, pass it in context={{{name!r}: ...}}."
            warnings.warn(said, stacklevel=1)


def _budget_in(config: RunnableConfig) -> dict[str, Any]:
    """Where LangGraph's older guides put settings."""
    given = {**config.get("configurable", {}), **config}
    return {name: given[name] for name in BUDGET if given.get(name) is not None}


def _vars(input: Any) -> dict[str, Any] | None:
    return input["vars"] if isinstance(input, dict) else None


def _enclosing_settings() -> dict[str, Any]:
    runtime = get_runtime() if (var_child_runnable_config.get() or {}).get("configurable") else None
    return Settings.found_in(runtime.context) if runtime else {}
