"""The compiled graph that every pattern returns."""

from collections.abc import AsyncGenerator, AsyncIterator, Generator, Iterator, Mapping
from contextlib import aclosing, asynccontextmanager, closing, contextmanager
from copy import copy
from typing import Any, Generic, Self

from langchain_core.runnables import RunnableConfig
from langchain_core.runnables.graph import Graph
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.errors import GraphInterrupt
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Interrupt, StreamMode
from typing_extensions import TypeVar

from ...models import bridge
from ...state import Context, GraphInput, TeamOutput
from .blueprint import Blueprint
from .cancelling import run_apart, stream_apart
from .compaction import MANY_NODES, compacting
from .document_limits import keeps_callers_limits
from .drawing import DrawableGraph, render_svg, to_mermaid
from .invocation import Invocation, start_invocation
from .shown_output import shown

OutputT = TypeVar("OutputT", bound=TeamOutput, default=TeamOutput, covariant=True)

# These methods take rolegraph's own input and context, and so differ from LangGraph's overloads.
# pyright: reportIncompatibleMethodOverride=false


class TeamGraph(CompiledStateGraph[Any, Any, Any, Any], Generic[OutputT]):
    """A LangGraph `CompiledStateGraph` that checks its input and gives its run one budget.

    Every method of a compiled graph works, including `batch`, `get_state` and `astream_events`.
    The type parameter is the `TypedDict` that `invoke` returns.
    """

    builder: Blueprint  # pyright: ignore[reportIncompatibleVariableOverride]

    @classmethod
    def from_compiled(cls, compiled: CompiledStateGraph[Any, Any, Any, Any]) -> Self:
        # LangGraph's own `copy` rebuilds a graph in this way. The update adds what `compile` set.
        graph = cls(**vars(compiled))
        vars(graph).update(vars(compiled))
        return graph

    def invoke(
        self,
        input: GraphInput,
        config: RunnableConfig | None = None,
        *,
        context: Context = None,
        **kwargs: Any,
    ) -> OutputT:
        """Run the team, and return its output.

        `input` is `{"task": ...}` or `{"messages": [...]}`. To resume a checkpointed run, pass
        `None`, or `Command(resume=answer)` after a pause. `context` holds the run's `Settings`.
        """
        with closing(self._start(input, config, context, kwargs)) as call, _each_pause_once():
            output = super().invoke(call.input, call.config, context=call.context, **kwargs)
            output = self._complete(output, call, kwargs)
            return shown(output, input) if call.owns_run else output

    async def ainvoke(
        self,
        input: GraphInput,
        config: RunnableConfig | None = None,
        *,
        context: Context = None,
        **kwargs: Any,
    ) -> OutputT:
        """The async form of `invoke`."""
        call = await bridge.suspending(start_invocation(self, input, config, context, kwargs))
        with closing(call), _each_pause_once():
            running = super().ainvoke(call.input, call.config, context=call.context, **kwargs)
            output = await (run_apart(running) if call.owns_run else running)
            output = self._complete(output, call, kwargs)
            return shown(output, input) if call.owns_run else output

    @keeps_callers_limits
    def stream(
        self,
        input: GraphInput,
        config: RunnableConfig | None = None,
        *,
        context: Context = None,
        **kwargs: Any,
    ) -> Iterator[Any]:
        """Run the team, and yield the chunks of any of LangGraph's stream modes."""
        call = self._start(input, config, context, kwargs)
        chunks = self._chunks(CompiledStateGraph.stream, call, kwargs)
        # The run is cancelled first, since closing LangGraph's stream waits for its nodes.
        with closing(chunks), closing(call):
            for chunk in chunks:  # noqa: UP028
                yield chunk

    @keeps_callers_limits
    async def astream(
        self,
        input: GraphInput,
        config: RunnableConfig | None = None,
        *,
        context: Context = None,
        **kwargs: Any,
    ) -> AsyncIterator[Any]:
        """The async form of `stream`."""
        call = await bridge.suspending(start_invocation(self, input, config, context, kwargs))
        chunks = self._chunks(CompiledStateGraph.astream, call, kwargs)
        async with _stopping(chunks, call) as chunks:
            async for chunk in chunks:
                yield chunk

    def follow(
        self, input: Any, config: Any, context: Any, mode: StreamMode, **kwargs: Any
    ) -> Generator[tuple[str, Any]]:
        """Yield one stream mode's chunks from every depth, and last `("output", the output)`."""
        call, output = self._start(input, config, context, kwargs), _OutputCollector()
        chunks = self._chunks(CompiledStateGraph.stream, call, self._modes(mode) | kwargs)
        with closing(chunks), closing(call):
            for chunk in chunks:
                yield from output.take(*chunk)
        yield "output", self._complete(output.whole(), call, kwargs)

    async def afollow(
        self, input: Any, config: Any, context: Any, mode: StreamMode, **kwargs: Any
    ) -> AsyncGenerator[tuple[str, Any]]:
        call = await bridge.suspending(start_invocation(self, input, config, context, kwargs))
        output = _OutputCollector()
        chunks = self._chunks(CompiledStateGraph.astream, call, self._modes(mode) | kwargs)
        async with _stopping(chunks, call) as chunks:
            async for chunk in chunks:
                for passed_on in output.take(*chunk):
                    yield passed_on
        yield "output", self._complete(output.whole(), call, kwargs)

    def get_graph(self, config: RunnableConfig | None = None, *, xray: int | bool = False) -> Graph:
        graph = super().get_graph(config, xray=xray)
        return DrawableGraph(graph.nodes, graph.edges)

    def svg(self, *, nested: bool = True) -> str:
        """Draw the graph on this machine, by default with the graphs that are nested in it."""
        return render_svg(to_mermaid(self, nested=nested))

    def _start(self, input: Any, config: Any, context: Any, keywords: Any) -> Invocation:
        starting = start_invocation(self, input, config, context, keywords)
        return bridge.drive(starting).cancel_on_ctrl_c()

    def _complete(self, output: Any, call: Invocation, keywords: Mapping[str, Any]) -> Any:
        """Add the usage to a paused run's output, or raise if the run stopped at a dead end."""
        if not (isinstance(output, dict) and output.get("status") == "waiting"):
            return output
        paused = "__interrupt__" in output or {"interrupt_before", "interrupt_after"} & {*keywords}
        has_breakpoints = self.interrupt_before_nodes or self.interrupt_after_nodes
        if not (paused or has_breakpoints) and (ends := self.builder.dead_ends):
            raise ValueError(
                f"{self.name} stopped without reaching FINISH, at {' or '.join(ends)}. "
                "Add an edge from there, and lead to FINISH and not to END."
            )
        return output | {"usage": call.frame.run.session.budget.spent.usage()}

    def _chunks(self, stream: Any, call: Invocation, options: dict[str, Any]) -> Any:
        graph, team = self, self.builder
        if team.hides_input and options.get("output_keys") is None:
            options = options | {"output_keys": self.output_channels}
        if isinstance(self.checkpointer, BaseCheckpointSaver) and team.most_nodes > MANY_NODES:
            graph = copy(self)
            graph.checkpointer = compacting(self.checkpointer)
        return stream(graph, call.input, call.config, context=call.context, **options)

    def _modes(self, mode: StreamMode) -> dict[str, Any]:
        keys = self.output_channels
        return {"stream_mode": [mode, "values"], "output_keys": keys, "subgraphs": True}

    def _repr_mimebundle_(self, **kwargs: Any) -> dict[str, Any]:
        """Draw the graph for a notebook locally. LangGraph would send it to a remote service."""
        return {"image/svg+xml": self.svg(), "text/plain": f"<{self.name} graph>"}


class _OutputCollector:
    """Puts the output dict together from the `values` chunks of a stream."""

    def __init__(self) -> None:
        self._values: dict[str, Any] = {}
        self._pauses: dict[str, Interrupt] = {}

    def take(self, namespace: Any, mode: Any, chunk: Any) -> list[tuple[str, Any]]:
        if mode != "values":
            return [(mode, chunk)]
        # Nested graphs send values too, but the last chunk is that of the graph that was called.
        self._values = chunk
        self._pauses |= {pause.id: pause for pause in chunk.get("__interrupt__", ())}
        return []

    def whole(self) -> dict[str, Any]:
        return self._values | ({"__interrupt__": [*self._pauses.values()]} if self._pauses else {})


@asynccontextmanager
async def _stopping(chunks: Any, call: Invocation) -> AsyncIterator[AsyncIterator[Any]]:
    async with aclosing(stream_apart(chunks) if call.owns_run else chunks) as chunks:
        with closing(call):
            yield chunks


@contextmanager
def _each_pause_once() -> Iterator[None]:
    """A nested graph raises a task's pause twice: for the task, and for the node that began it."""
    try:
        yield
    except GraphInterrupt as paused:
        raise GraphInterrupt([*{pause.id: pause for pause in paused.args[0]}.values()]) from None
