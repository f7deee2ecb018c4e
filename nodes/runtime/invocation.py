"""Starts or resumes a run, or joins the one that is going, when a graph is called."""

import signal
import sys
import threading
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Self, cast

from langchain_core.runnables import RunnableConfig
from langchain_core.runnables.config import var_child_runnable_config
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Command

from ...knowledge.search.limits import Limits, enforcing, joined
from ...models import bridge
from ...models.calls.cache import ReplyCache
from ...models.calls.session import ModelSession
from ...models.usage.budget import Spend
from ...state import Settings
from ...state.home import home_folder
from .blueprint import Blueprint
from .call_settings import settings_of_call
from .document_limits import limits_in_input, without_namesakes
from .inner_run import inner_run
from .inputs import initial_brief, stored_input
from .journal import Journal
from .misplaced import check_keys, warn_of_near_limits
from .replay import goes_on
from .run import Frame, Run, find_frame

# LangGraph's own limits apply to each graph separately. Patterns have caps, and the run has one
# limiter, so here they could only cut a loop short or starve a node that waits for its tasks.
NO_LANGGRAPH_LIMITS = {"recursion_limit": sys.maxsize, "max_concurrency": 100_000}


# This has no repr, because `signal` formats its handlers, which would format the whole input.
@dataclass(eq=False, repr=False)
class Invocation:
    """One call of a graph: what to pass to LangGraph, and the frame that the call runs in."""

    input: Any
    config: RunnableConfig
    context: Settings | None
    frame: Frame
    owns_run: bool = False

    def close(self) -> None:
        if self.owns_run:
            self.frame.run.cancel()
            self._swap_handler(self._on_interrupt, signal.default_int_handler)

    def cancel_on_ctrl_c(self) -> Self:
        """Without this, LangGraph's threads finish their work before the caller sees Ctrl-C."""
        if self.owns_run:
            self._swap_handler(signal.default_int_handler, self._on_interrupt)
        return self

    def _on_interrupt(self, *_: object) -> None:
        self.close()
        raise KeyboardInterrupt

    def _swap_handler(self, old: Any, new: Any) -> None:
        on_main_thread = threading.current_thread() is threading.main_thread()
        if on_main_thread and signal.getsignal(signal.SIGINT) == old:
            signal.signal(signal.SIGINT, new)


async def start_invocation(
    graph: CompiledStateGraph[Any, Any, Any, Any],
    input: Any,
    config: RunnableConfig | None,
    context: Any,
    keywords: Mapping[str, Any],
) -> Invocation:
    config, team = config or {}, cast(Blueprint, graph.builder)
    # LangGraph's `invoke` calls `stream`, and a pattern prepares the frame of a nested team.
    if (frame := find_frame(config)) and frame.graph is graph:
        return Invocation(input, config, context, frame)

    ambient = var_child_runnable_config.get() or {}
    place = _place_of(graph, config, ambient)
    outer = find_frame(config) or find_frame(ambient)
    given, limits = settings_of_call(ambient, graph.config or {}, config, context, outer)

    # A member's own code writes the input by hand. A user's graph passes on its state.
    enclosed, saver = bool(place.namespace), place.saver
    is_state = enclosed and not (outer and outer.code_place == place.namespace)
    resuming = input is None or isinstance(input, Command)
    # The input is checked within the limits, so that no error tells of a hidden document.
    with enforcing(limits):
        state = input = _checked(team, input, keywords, resuming=resuming, is_state=is_state)
    if resuming and saver and not enclosed:
        stored = await bridge.either(graph.get_state, graph.aget_state, config)
        state = team.prepare_state(stored.values)
    limits = joined(limits, limits_in_input(state))
    if outer:
        run = inner_run(outer.run, given)
        await bridge.off_loop(lambda: team.check(run.settings, _vars(input)))
    else:
        # One node of a user's graph can call several teams, and each call is a run.
        call = [place.namespace, graph.name, input] if enclosed else None
        journal = Journal(saver, place.thread, call) if saver else None
        again = input is None and not enclosed and goes_on(state or {}, context)
        merged: RunnableConfig = {**ambient, **(graph.config or {}), **config}
        run = await _start_run(team, input, merged, given, limits, journal, again=again)
        limits = journal.limits if journal else limits
        if run.is_repeat:
            input = stored_input(state, team.input_schema)
    if isinstance(input, dict):
        # The thread's last run may have left one in the state.
        input = {"where": None, **input}

    path = (*(outer.path if outer else ()), *team.path)
    frame = Frame(run, path, outer, checkpointed=bool(place.thread))
    frame.limits = limits
    frame.enter(graph)
    if isinstance(state, dict) and state.get("task"):
        frame.brief = initial_brief(state)
    # A user's graph keeps its own context, for its nodes that are nested in this graph.
    keeps_context = outer or (context is None and enclosed)
    config = frame.attach_to(config, **NO_LANGGRAPH_LIMITS)
    return Invocation(input, config, None if keeps_context else run.settings, frame, not outer)


class _Place(NamedTuple):
    """Where a call is checkpointed. It has a namespace only inside another graph."""

    saver: BaseCheckpointSaver | None
    thread: Any
    namespace: str | None


def _place_of(
    graph: CompiledStateGraph[Any, Any, Any, Any], config: RunnableConfig, ambient: RunnableConfig
) -> _Place:
    own = {**(graph.config or {}).get("configurable", {}), **config.get("configurable", {})}
    # As in LangGraph, a call that names a thread leaves the enclosing graph's checkpoints.
    place = own if own.get("thread_id") else {**ambient.get("configurable", {}), **own}
    thread, namespace = place.get("thread_id"), place.get("checkpoint_ns")
    if isinstance(graph.checkpointer, BaseCheckpointSaver) and not thread:
        raise ValueError(
            "A graph with a checkpointer needs config={'configurable': {'thread_id': ...}}."
        )
    # An enclosing graph lends its checkpointer under a private key, so it is found by its type.
    savers = place.values() if namespace else [graph.checkpointer]
    saver = next((s for s in savers if isinstance(s, BaseCheckpointSaver) and thread), None)
    return _Place(saver, thread, namespace)


async def _start_run(
    team: Blueprint,
    input: Any,
    config: RunnableConfig,
    given: Mapping[str, Any],
    limits: Limits,
    journal: Journal | None,
    *,
    again: bool,
) -> Run:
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
        if journal.had_deps and "deps" not in given:
            raise ValueError(
                "This run was given deps, which are never stored. "
                "Pass them again in context={'deps': ...}."
            )
    concurrency = config.get("max_concurrency")
    settings = Settings.resolve(
        {"max_concurrency": concurrency} if concurrency else {}, stored, given
    )
    # Checking a price reads the table from disk.
    await bridge.off_loop(lambda: team.check(settings, _vars(input)))
    if journal:
        journal.limits = joined(journal.limits, limits)
        await journal.open(settings, spent, again=again)
    cache = ReplyCache(home_folder() / "replies", readable=not resumed) if settings.cache else None
    session = ModelSession(settings, spent, journal.record if journal else None, cache)
    run = Run(session, config.get("recursion_limit"), journal)
    run.is_repeat = again and journal is not None and journal.replay is not None
    return run


def _checked(
    team: Blueprint, input: Any, keywords: Mapping[str, Any], *, resuming: bool, is_state: bool
) -> Any:
    is_dict = isinstance(input, Mapping)
    check_keys(input if is_dict and not is_state else {}, keywords)
    if is_dict and is_state:
        state, input = input, without_namesakes(input)
        if team.searchers:
            warn_of_near_limits(state, state.keys() - input.keys())
    return input if resuming else team.prepare_input(input)


def _vars(input: Any) -> dict[str, Any] | None:
    return input["vars"] if isinstance(input, dict) else None
