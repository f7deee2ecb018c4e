"""A caller that is cancelled stops the run, which can then be resumed."""

import asyncio

import anyio
import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph

from rolegraph.graphs import as_node, astream_answer, parallel, pipeline
from rolegraph.nodes import Agent
from rolegraph.runs import stream_apart

from provider import calls, tool_replies

GO = {"task": "Go."}


async def invoke(team, thread):
    await team.ainvoke(GO, thread)


async def stream(team, thread):
    async for _ in team.astream(GO, thread, stream_mode="custom", subgraphs=True):
        pass


async def answer(team, thread):
    async for _ in astream_answer(team, GO, thread):
        pass


async def slow_reader(team, thread):
    """As a response whose client has stopped reading, it is cancelled between two chunks."""
    slow_reader.kept = team.astream(GO, thread, stream_mode="custom", subgraphs=True)
    async for _ in slow_reader.kept:
        await anyio.sleep_forever()


async def own_graph(team, thread):
    host = StateGraph(MessagesState).add_node("team", as_node(team)).add_edge(START, "team")
    chunks = host.compile().astream({"messages": ["Go."]}, stream_mode="messages")
    async for _ in stream_apart(chunks):
        pass


@pytest.mark.parametrize("caller", [invoke, stream, answer, slow_reader, own_graph])
def test_no_model_or_tool_is_called_after_a_web_server_cancels(caller, provider, thread):
    provider.script(lambda r: "Done." if len(tool_replies(r)) == 3 else calls(("look", {})))

    async def scenario():
        waiting, released, ended = [], asyncio.Event(), []

        async def look() -> str:
            """Look."""
            waiting.append(True)
            try:
                await released.wait()
            finally:
                ended.append(released.is_set())
            return "Seen."

        agents = [Agent(name, "Look.", tools=[look]) for name in "ab"]
        saver = None if caller is own_graph else InMemorySaver()
        team = pipeline(parallel(*agents), checkpointer=saver)
        with anyio.fail_after(60):
            async with anyio.create_task_group() as group:
                group.start_soon(caller, team, thread)
                while len(waiting) < 2:
                    await anyio.sleep(0.01)
                group.cancel_scope.cancel()
            while len(ended) < 2:
                await anyio.sleep(0.01)
        released.set()
        assert (ended, len(provider.requests)) == ([False, False], 2)
        if saver:
            assert (await team.ainvoke(None, thread))["result"] == {"a": "Done.", "b": "Done."}
            assert len(provider.requests) == 8

    asyncio.run(scenario())
