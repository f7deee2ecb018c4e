"""A team inside a chat application: as a node over messages, or as a stream of its answer."""

from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import aclosing, closing
from typing import Any

from langchain_core.messages import AIMessage
from langchain_core.runnables import Runnable, RunnableConfig, RunnableLambda
from typing_extensions import TypeVar

from ..nodes import Agent, TeamGraph
from ..nodes.agent import AnswerStream, Withdrawn
from ..nodes.builder import answer_turn, apology_for, keeps_callers_limits
from ..state import Context, GraphInput, TeamOutput

OutputT = TypeVar("OutputT", bound=TeamOutput, default=TeamOutput)


def as_node(team: TeamGraph | Agent, *, context: Context = None) -> Runnable[Any, dict[str, Any]]:
    """Wrap a team as a node for a graph whose state has `messages`. It adds only the answer.

    The message's `response_metadata` has the run's `status`, `issues` and `usage`, and any
    `evidence` and `claims`. `context` gives the team settings of its own.
    """
    graph = _graph_of(team)

    def answer(state: Any, config: RunnableConfig) -> dict[str, Any]:
        return _as_messages(graph.invoke(_input_in(state), config, context=context))

    async def answer_async(state: Any, config: RunnableConfig) -> dict[str, Any]:
        return _as_messages(await graph.ainvoke(_input_in(state), config, context=context))

    return RunnableLambda(answer, answer_async, name=graph.name)


@keeps_callers_limits
def stream_answer(
    team: TeamGraph[OutputT] | Agent,
    input: GraphInput,
    config: RunnableConfig | None = None,
    context: Context = None,
) -> Iterator[str | Withdrawn | OutputT]:
    """Yield the answer's text in pieces, `Withdrawn` if it is taken back, and last the output."""
    answer = AnswerStream()
    with closing(_graph_of(team).follow(input, config, context, "messages")) as chunks:
        for mode, chunk in chunks:
            yield from answer.take(mode, chunk)


@keeps_callers_limits
async def astream_answer(
    team: TeamGraph[OutputT] | Agent,
    input: GraphInput,
    config: RunnableConfig | None = None,
    context: Context = None,
) -> AsyncIterator[str | Withdrawn | OutputT]:
    """The async form of `stream_answer`."""
    answer = AnswerStream()
    async with aclosing(_graph_of(team).afollow(input, config, context, "messages")) as chunks:
        async for mode, chunk in chunks:
            for piece in answer.take(mode, chunk):
                yield piece


def _graph_of(team: Any) -> TeamGraph:
    graph = team.graph if isinstance(team, Agent) else team
    if not isinstance(graph, TeamGraph):
        raise TypeError(f"A team is an Agent or a pattern's graph, not {type(team).__name__}.")
    return graph


def _input_in(state: Any) -> Any:
    values = state if isinstance(state, Mapping) else vars(state)
    return {key: values.get(key) for key in ("messages", "vars", "sources", "where")}


def _as_messages(output: TeamOutput) -> dict[str, Any]:
    told = ("status", "issues", "usage", "evidence", "claims")
    about: dict[str, Any] = {key: value for key, value in output.items() if key in told}
    if turn := answer_turn(output):
        text, about["answered_by"] = turn["content"], turn.get("by")
    else:
        text = apology_for(output["issues"])
    return {"messages": [AIMessage(content=str(text), response_metadata=about)]}
