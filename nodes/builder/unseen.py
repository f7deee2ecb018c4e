"""Runs members where no stream shows what they read or write, until a guard has passed it."""

from collections.abc import Awaitable, Callable
from copy import copy
from typing import Any, TypeVar

from langchain_core.callbacks import BaseCallbackManager
from langchain_core.runnables import RunnableConfig
from langchain_core.runnables.config import var_child_runnable_config
from langgraph.pregel.protocol import StreamProtocol

from ...models import bridge
from ...state import Step
from ..runtime.member import Scope
from ..runtime.recorder import announcer
from .node import graph_of

T = TypeVar("T")


async def unseen(work: Callable[[Scope], Awaitable[T]], scope: Scope) -> T:
    """Streams learn only which members start. `work` returns plain data, with any steps to show."""
    tell = announcer(scope.frame)
    frame = copy(scope.frame)
    frame.backstop = None
    frame.announce = lambda event: tell(event) if event["rolegraph"] == "started" else None

    async def without_steps(inner: Scope) -> T:
        value = await work(inner)
        inner.steps.clear()
        return value

    # A node's tasks report to the stream of its graph, so the work needs a graph of its own.
    graph = graph_of("unseen", without_steps)
    config = _without_streams(frame.attach_to(scope.config))
    token = var_child_runnable_config.set(config)
    try:
        done: Any = await bridge.either(graph.invoke, graph.ainvoke, {}, config)
    finally:
        var_child_runnable_config.reset(token)
    return done["outcome"]


def show_steps(steps: list[Step], scope: Scope) -> None:
    """Add steps that ran unseen to the trace and to the stream."""
    tell = announcer(scope.frame)
    for step in steps:
        scope.steps.append(step)
        tell(
            {"rolegraph": "finished", "member": step["member"], "path": step["path"], "step": step}
        )


def _without_streams(config: RunnableConfig) -> RunnableConfig:
    """An enclosing graph lends its stream under a private key, so that is found by its type."""
    given = config.get("configurable", {}).items()
    configurable = {key: one for key, one in given if not isinstance(one, StreamProtocol)}
    callbacks = config.get("callbacks")
    if isinstance(callbacks, BaseCallbackManager):
        callbacks = callbacks.copy()
        for handler in [*callbacks.handlers]:
            # LangChain knows a handler that feeds a stream by this method.
            if hasattr(handler, "tap_output_iter"):
                callbacks.remove_handler(handler)
    return {**config, "configurable": configurable, "callbacks": callbacks}
