"""The compiled graph that every factory returns."""

from collections.abc import AsyncIterator, Iterator
from contextlib import aclosing, closing, contextmanager
from typing import TYPE_CHECKING, Any, cast

from langchain_core.runnables import RunnableConfig
from langgraph.errors import GraphInterrupt
from langgraph.graph.state import CompiledStateGraph

from ..models import bridge
from .drawing import mermaid_of, svg_of
from .opening import Opened, open_graph

if TYPE_CHECKING:
    from .team import Team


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
        with closing(bridge.drive(open_graph(self, input, config, context))) as opened:
            with _each_pause_once():
                output = super().invoke(
                    opened.input, opened.config, context=opened.context, **kwargs
                )
            return _with_usage_so_far(output, opened)

    async def ainvoke(  # pyright: ignore[reportIncompatibleMethodOverride]
        self,
        input: Any,
        config: RunnableConfig | None = None,
        *,
        context: Any = None,
        **kwargs: Any,
    ) -> Any:
        with closing(await bridge.suspending(open_graph(self, input, config, context))) as opened:
            run = super().ainvoke(opened.input, opened.config, context=opened.context, **kwargs)
            with _each_pause_once():
                return _with_usage_so_far(await run, opened)

    def stream(  # pyright: ignore[reportIncompatibleMethodOverride]
        self,
        input: Any,
        config: RunnableConfig | None = None,
        *,
        context: Any = None,
        **kwargs: Any,
    ) -> Iterator[Any]:
        opened = bridge.drive(open_graph(self, input, config, context))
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
        opened = await bridge.suspending(open_graph(self, input, config, context))
        chunks = super().astream(opened.input, opened.config, context=opened.context, **kwargs)
        async with aclosing(cast(Any, chunks)):
            with closing(opened):
                async for chunk in chunks:
                    yield chunk

    def _repr_mimebundle_(self, **kwargs: Any) -> dict[str, Any]:
        """LangGraph's own picture is drawn by a remote service."""
        return {"image/svg+xml": svg_of(mermaid_of(self)), "text/plain": f"<{self.name} graph>"}


@contextmanager
def _each_pause_once() -> Iterator[None]:
    """A nested graph raises a task's pause twice: for the task, and for the node that began it."""
    try:
        yield
    except GraphInterrupt as paused:
        raise GraphInterrupt([*{pause.id: pause for pause in paused.args[0]}.values()]) from None


def _with_usage_so_far(output: Any, opened: Opened) -> Any:
    """A paused run has not reached the node that writes its usage."""
    if isinstance(output, dict) and output.get("status") == "waiting":
        return output | {"usage": opened.frame.run.account.meter.spent.usage()}
    return output
