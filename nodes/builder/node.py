"""Adapts a pattern's node functions and routes to LangGraph, for sync and async runs alike."""

from collections.abc import Awaitable, Callable, Collection, Mapping
from inspect import isawaitable
from typing import Any

from langchain_core.runnables import Runnable, RunnableConfig, RunnableLambda
from langgraph.graph import START, StateGraph
from typing_extensions import TypedDict

from ...knowledge.search.limits import enforcing
from ...models import ModelError, bridge
from ...state import Step
from ..runtime.member import Member, Scope
from ..runtime.run import find_frame
from .validation import validate_update

NodeBody = Callable[[Any, Scope], Awaitable[dict[str, Any] | None] | dict[str, Any] | None]
"""Takes the state and a `Scope`, and returns an update. It may await only the scope's methods."""


class Node(RunnableLambda[Any, dict[str, Any]]):
    """A pattern's node. It is a `RunnableLambda`, since LangGraph looks in those for subgraphs."""

    def __init__(
        self,
        name: str,
        body: NodeBody,
        channels: Mapping[str, Any],
        member: Member | None = None,
        repeats: bool = False,
    ) -> None:
        super().__init__(self.invoke, afunc=self.ainvoke, name=name)  # pyright: ignore
        self.body = body
        self.member = member
        self._channels = channels
        self._saved_with_node = None if repeats else member

    @property
    def deps(self) -> list[Runnable]:  # pyright: ignore[reportIncompatibleVariableOverride]
        return [self.member.subgraph] if self.member and self.member.subgraph else []

    # These skip the inherited methods, whose second layer of callbacks costs as much as the node.
    def invoke(self, input: Any, config: RunnableConfig | None = None, **_: Any) -> dict[str, Any]:
        scope = Scope(config or {}, saved_with_node=self._saved_with_node)
        return bridge.drive(self._run(input, scope), scope.frame.run.stop)

    async def ainvoke(
        self, input: Any, config: RunnableConfig | None = None, **_: Any
    ) -> dict[str, Any]:
        scope = Scope(config or {}, saved_with_node=self._saved_with_node)
        return await bridge.suspending(self._run(input, scope))

    async def _run(self, state: Any, scope: Scope) -> dict[str, Any]:
        bridge.raise_if_cancelled()
        scope.frame.check_backstop(scope.config.get("metadata", {}).get("langgraph_step", 0))
        try:
            with enforcing(scope.frame.limits):
                update = self.body(state, scope)
                update = await update if isawaitable(update) else update
        except RuntimeError as error:
            if bridge.blocking() and "no running event loop" in str(error):
                raise RuntimeError(bridge.NO_EVENT_LOOP) from error
            raise
        except ModelError as error:
            # The run is over, unless a user's code catches this, so other branches must stop.
            if not scope.frame.in_function:
                scope.frame.run.session.fatal_error = str(error)
            raise
        update = validate_update(update, self.name or "", self._channels)
        return update | {"trace": scope.steps} if scope.steps else update


class _Done(TypedDict, total=False):
    outcome: Any
    trace: list[Step]


def graph_of(name: str, work: Callable[[Scope], Awaitable[Any]], asks: Member | None = None) -> Any:
    """Make a graph of one node, whose output has the work's `outcome` and its steps as `trace`.

    Pass `asks` if all that the work does is ask that member once.
    """

    async def body(state: Any, scope: Scope) -> dict[str, Any]:
        return {"outcome": await work(scope), "trace": []}

    graph = StateGraph(_Done).add_node(name, Node(name, body, _Done.__annotations__, asks))
    return graph.add_edge(START, name).compile()


class Route(Runnable[Any, Any]):
    """Calls a conditional edge's function directly, where LangGraph would use a thread."""

    def __init__(self, choose: Callable[[Any], Any], targets: Collection[str] | None) -> None:
        self.name = getattr(choose, "__name__", None)
        self._choose = choose
        self._targets = targets

    def invoke(self, input: Any, config: RunnableConfig | None = None, **_: Any) -> Any:
        frame = find_frame(config)
        with enforcing(frame.limits if frame else ()):
            chosen = self._choose(input)
        for one in chosen if isinstance(chosen, list) else [chosen]:
            if self._targets and isinstance(one, str) and one not in self._targets:
                choices = ", ".join(map(repr, self._targets))
                raise ValueError(f"A route chose {one!r}, but its targets are {choices}.")
        return chosen

    async def ainvoke(self, input: Any, config: RunnableConfig | None = None, **_: Any) -> Any:
        return self.invoke(input, config)
