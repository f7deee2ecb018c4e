"""Tokens reach LangGraph's `messages` mode, and those that are thrown away are signalled."""

import asyncio

import pytest

from rolegraph.models import ScriptedModel
from rolegraph.nodes import Agent

from provider import Says, Stalls

writer = Agent("writer", "Write.")


@pytest.fixture(params=["sync", "async"])
def stream(request):
    def stream(graph, **context):
        arguments = {"context": context, "stream_mode": ["messages", "values"]}
        if request.param == "sync":
            return list(graph.stream({"task": "Go."}, **arguments))

        async def collect():
            return [chunk async for chunk in graph.astream({"task": "Go."}, **arguments)]

        return asyncio.run(collect())

    return stream


def shown(chunks):
    """What a reader who obeys the signal ends up with."""
    texts = {}
    for message, _ in (chunk for mode, chunk in chunks if mode == "messages"):
        texts[message.id] = texts.get(message.id, "") + message.text
        if message.response_metadata.get("discarded"):
            del texts[message.id]
    return "".join(texts.values())


def test_tokens_come_under_the_members_name(provider, stream):
    provider.script("Hello there, reader.")
    chunks = stream(writer)
    tokens = [chunk for mode, chunk in chunks if mode == "messages" and chunk[0].text]
    assert len(tokens) == 5
    assert {about["member"] for _, about in tokens} == {"writer"}
    assert chunks[-1][1]["usage"]["output_tokens"] == 5


@pytest.mark.parametrize(
    "first", [Says("The ans", "length"), Says("The ans", ends_early=True), Says("<think>Hm.")]
)
def test_a_reply_that_is_asked_again_is_withdrawn(provider, stream, first):
    provider.script(first, "The answer.")
    chunks = stream(writer)
    assert shown(chunks) == chunks[-1][1]["result"] == "The answer."


def test_a_stream_that_always_ends_early_is_cut_off(provider, stream):
    provider.script(Says("The ans", ends_early=True))
    chunks = stream(writer)
    assert shown(chunks) == ""
    assert chunks[-1][1]["issues"][0]["code"] == "cut_off"


def test_thinking_is_withdrawn(stream):
    chunks = stream(writer, model=ScriptedModel(["Let me see. </think> The answer."]))
    assert shown(chunks) == "The answer."


@pytest.mark.parametrize("headers_after", [0, 0.3])
def test_closing_the_stream_hangs_up(provider, headers_after):
    provider.script(lambda _: provider.closing.wait(headers_after) or Stalls(trickle=True))
    chunks = writer.stream({"task": "Go."}, stream_mode=["custom", "messages"])
    next(chunks)
    while not provider.requests:
        provider.closing.wait(0.01)
    chunks.close()
    assert provider.hung_up.wait(10)
