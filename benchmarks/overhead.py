"""Time against the same graphs written by hand on LangGraph and ChatOpenAI. Needs no data."""

import argparse
import asyncio
import operator
import os
import statistics
import time
from typing import Annotated, Any, TypedDict

from instant_server import serving
from langchain_openai import ChatOpenAI
from langgraph.graph import START, StateGraph

from rolegraph.graphs import parallel, pipeline
from rolegraph.nodes import Agent

TASK = {"task": "Go."}


class State(TypedDict):
    task: str
    replies: Annotated[list[str], operator.add]


def by_hand(model: str, calls: int, chained: bool, mode: str) -> Any:
    chat = ChatOpenAI(model=model)

    def prompt(state: State) -> list[tuple[str, str]]:
        return [("system", "Write."), ("user", "\n".join([state["task"], *state["replies"][-1:]]))]

    def node(state: State) -> dict[str, Any]:
        return {"replies": [chat.invoke(prompt(state)).text]}

    async def async_node(state: State) -> dict[str, Any]:
        return {"replies": [(await chat.ainvoke(prompt(state))).text]}

    graph = StateGraph(State)
    for n in range(calls):
        graph.add_node(f"a{n}", node if mode == "invoke" else async_node)
        graph.add_edge(f"a{n - 1}" if chained and n else START, f"a{n}")
    return graph.compile()


async def compare(model: str, calls: int, chained: bool, mode: str, repeats: int) -> str:
    agents = [Agent(f"a{n}", "Write.", model=model) for n in range(calls)]
    ours = pipeline(*agents) if chained else parallel(*agents)
    graphs = {
        "ours": (ours, {"context": {"max_concurrency": 64}}),
        "hand": (by_hand(model, calls, chained, mode), {"config": {"max_concurrency": 64}}),
    }
    times: dict[str, list[float]] = {"ours": [], "hand": []}
    # Turn about, so that both meet the same machine. The first turn warms up and is left out.
    for _ in range(repeats + 1):
        for side, (graph, options) in graphs.items():
            start = time.perf_counter()
            run = getattr(graph, mode)(TASK, **options)
            run = await run if mode == "ainvoke" else run
            times[side].append(time.perf_counter() - start)
            assert (run["usage"]["calls"] if side == "ours" else len(run["replies"])) == calls
    ours_took, hand_took = (statistics.median(took[1:]) for took in times.values())
    return f"{ours_took:.3f} s against {hand_took:.3f} s: {ours_took / hand_took:.3f}"


async def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    with serving() as url:
        os.environ.update(OPENAI_BASE_URL=url, OPENAI_API_KEY="none")
        for mode in ("invoke", "ainvoke"):
            print(f"chain of 20  {mode:<8}", await compare("gpt-5-mini", 20, True, mode, 25))
            through_openai = await compare("openai:gpt-5-mini", 20, True, mode, 25)
            print(f"  as openai: {mode:<8}", through_openai)
            print(f"64 at once   {mode:<8}", await compare("wait-1", 64, False, mode, 5))


if __name__ == "__main__":
    asyncio.run(main())
