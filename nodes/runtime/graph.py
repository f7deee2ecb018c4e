"""The compiled graph that every factory returns."""

from collections.abc import AsyncGenerator, AsyncIterator, Generator, Iterator, Mapping
from contextlib import aclosing, closing, contextmanager
from typing import TYPE_CHECKING, Any, cast

from langchain_core.runnables import RunnableConfig
from langchain_core.runnables.graph import Graph
from langgraph.errors import GraphInterrupt
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Interrupt, StreamMode

from ...models import bridge
from .drawing import DrawableGraph, render_svg, to_mermaid
from .invocation import Invocation, open_for_sync, start_invocation

if TYPE_CHECKING:
    from ..builder.team import Team


class TeamGraph(CompiledStateGraph[Any, Any, Any, Any]):
    """A `CompiledStateGraph` that checks its input, and gives its run one budget and limiter."""

    builder: "Team"  # pyright: ignore[reportIncompatibleVariableOverride]

    def invoke(  # pyright: ignore[reportIncompatibleMethodOverride]
        self,
        input: Any,
        config: RunnableConfig | None = None,
        *,
        context: Any = None,
        **kwargs: Any,
    ) -> Any:
        with closing(open_for_sync(self, input, config, context, kwargs)) as opened:
            with _each_pause_once():
                output = super().invoke(
                    opened.input, opened.config, context=opened.context, **kwargs
                )
            return self._checked(output, opened, kwargs)

    async def ainvoke(  # pyright: ignore[reportIncompatibleMethodOverride]
        self,
        input: Any,
        config: RunnableConfig | None = None,
        *,
        context: Any = None,
        **kwargs: Any,
    ) -> Any:
        with closing(
            await bridge.suspending(start_invocation(self, input, config, context, kwargs))
        ) as opened:
            run = super().ainvoke(opened.input, opened.config, context=opened.context, **kwargs)
            with _each_pause_once():
                return self._checked(await run, opened, kwargs)

    def stream(  # pyright: ignore[reportIncompatibleMethodOverride]
        self,
        input: Any,
        config: RunnableConfig | None = None,
        *,
        context: Any = None,
        **kwargs: Any,
    ) -> Iterator[Any]:
        opened = open_for_sync(self, input, config, context, kwargs)
        chunks = super().stream(opened.input, opened.config, context=opened.context, **kwargs)
        # The run is cancelled first, since closing LangGraph's stream waits for its nodes.
        with closing(cast(Any, chunks)), closing(opened):
            for chunk in chunks:  # noqa: UP028
                yield chunk

    async def astream(  # pyright: ignore[reportIncompatibleMethodOverride]
        self,
        input: Any,
        config: RunnableConfig | None = None,
        *,
        context: Any = None,
        **kwargs: Any,
    ) -> AsyncIterator[Any]:
        opened = await bridge.suspending(start_invocation(self, input, config, context, kwargs))
        chunks = super().astream(opened.input, opened.config, context=opened.context, **kwargs)
        async with aclosing(cast(Any, chunks)):
            with closing(opened):
                async for chunk in chunks:
                    yield chunk

    def follow(
        self,
        input: Any,
        config: RunnableConfig | None,
        context: Any,
        mode: StreamMode,
        **kwargs: Any,
    ) -> Generator[tuple[str, Any]]:
        """One stream mode's chunks from every depth, and last `("output", what invoke gives)`."""
        opened, output = open_for_sync(self, input, config, context, kwargs), _Output()
        chunks = super().stream(
            opened.input, opened.config, **self._following(opened, mode), **kwargs
        )
        with closing(cast(Any, chunks)), closing(opened):
            for chunk in chunks:
                yield from output.take(*chunk)
        yield "output", self._checked(output.whole(), opened, kwargs)

    async def afollow(
        self,
        input: Any,
        config: RunnableConfig | None,
        context: Any,
        mode: StreamMode,
        **kwargs: Any,
    ) -> AsyncGenerator[tuple[str, Any]]:
        opened = await bridge.suspending(start_invocation(self, input, config, context, kwargs))
        output = _Output()
        chunks = super().astream(
            opened.input, opened.config, **self._following(opened, mode), **kwargs
        )
        async with aclosing(cast(Any, chunks)):
            with closing(opened):
                async for chunk in chunks:
                    for passed_on in output.take(*chunk):
                        yield passed_on
        yield "output", self._checked(output.whole(), opened, kwargs)

    def get_graph(self, config: RunnableConfig | None = None, *, xray: int | bool = False) -> Graph:
        graph = super().get_graph(config, xray=xray)
        return DrawableGraph(graph.nodes, graph.edges)

    def _checked(self, output: Any, opened: Invocation, keywords: Mapping[str, Any]) -> Any:
        if not (isinstance(output, dict) and output.get("status") == "waiting"):
            return output
        paused = "__interrupt__" in output or {"interrupt_before", "interrupt_after"} & {*keywords}
        if not paused and (loose := self.builder.dead_ends):
            raise ValueError(
                f"{self.name} stopped without reaching FINISH, at {' or '.join(loose)}. "
                "Add an edge from there, and lead to FINISH and not to END."
            )
        # A paused run has not reached the node that writes its usage.
        return output | {"usage": opened.frame.run.session.budget.spent.usage()}

    def _following(self, opened: Invocation, mode: StreamMode) -> dict[str, Any]:
        return {
            "context": opened.context,
            "stream_mode": [mode, "values"],
            "output_keys": self.output_channels,
            "subgraphs": True,
        }

    def _repr_mimebundle_(self, **kwargs: Any) -> dict[str, Any]:
        """LangGraph's own picture is drawn by a remote service."""
        return {"image/svg+xml": render_svg(to_mermaid(self)), "text/plain": f"<{self.name} graph>"}


class _Output:
    """Puts the output dict together from the `values` chunks of a stream."""

    def __init__(self) -> None:
        self._values: dict[str, Any] = {}
        self._pauses: dict[str, Interrupt] = {}

    def take(self, namespace: Any, mode: Any, chunk: Any) -> list[tuple[str, Any]]:
        if mode != "values":
            return [(mode, chunk)]
        # Whatever depth it is itself at, the graph that was called has the last word.
        self._values = chunk
        self._pauses |= {pause.id: pause for pause in chunk.get("__interrupt__", ())}
        return []

    def whole(self) -> dict[str, Any]:
        return self._values | ({"__interrupt__": [*self._pauses.values()]} if self._pauses else {})


@contextmanager
def _each_pause_once() -> Iterator[None]:
    """A nested graph raises a task's pause twice: for the task, and for the node that began it."""
    try:
        yield
    except GraphInterrupt as paused:
        raise GraphInterrupt([*{pause.id: pause for pause in paused.args[0]}.values()]) from None
