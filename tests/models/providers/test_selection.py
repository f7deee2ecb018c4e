"""Which provider a model's name leads to."""

import json

import pytest
from pydantic import BaseModel

from rolegraph.models import ModelError
from rolegraph.nodes import Agent, Tool

from provider import Raw, Says, calls, refuses, tool_replies

writer = Agent("writer", "Write.")


class Refund(BaseModel):
    days: int


@pytest.mark.parametrize("name", ["qwen3:14b", "ft:gpt-4o:acme::1", "cohere:command-r"])
def test_an_unknown_prefix_or_a_missing_package_leaves_the_name_to_the_endpoint(provider, name):
    assert writer.invoke({"task": "Go."}, context={"model": name})["result"] == "Hello."
    assert provider.requests[0]["model"] == name


def test_with_no_endpoint_a_missing_package_is_named():
    with pytest.raises(ModelError, match="pip install langchain-cohere") as raised:
        writer.invoke({"task": "Go."}, context={"model": "cohere:command-r"})
    assert "openai" not in str(raised.value)


def test_a_prefix_picks_its_langchain_package(provider, call, monkeypatch):
    monkeypatch.setenv("AZURE_OPENAI_ENDPOINT", provider.url.removesuffix("/v1"))
    monkeypatch.setenv("OPENAI_API_VERSION", "2024-10-21")
    provider.script("Hello.", refuses(401, f"Wrong key {provider.key}."))
    run = call(writer, model="azure_openai:gpt-4o")
    assert (run["result"], provider.requests[0]["model"]) == ("Hello.", "gpt-4o")
    with pytest.raises(ModelError, match=r"azure_openai:gpt-4o' at http://127.*/openai") as raised:
        call(writer, model="azure_openai:gpt-4o")
    assert provider.key not in str(raised.value)


def test_openai_itself_goes_through_chat_openai_with_tools_schemas_and_prices(provider, call):
    cut = Says('{"days": ', finish="length", usage=(100, 7))
    provider.script(calls(("len", {"task": "Go."})), "Seven.", cut, {"days": 7})
    clerk = Agent("clerk", "Work.", tools=[Tool(len, inherit=False)])
    assert call(clerk, model="openai:gpt-5-mini")["result"] == "Seven."
    assert tool_replies(provider.requests[1]) == ["3"]
    run = call(Agent("clerk", "Extract.", output=Refund), model="openai:gpt-5-mini")
    assert (run["result"], run["usage"]["output_tokens"]) == ({"days": 7}, 7 + 5)
    assert run["usage"]["cost"] > 0
    assert {request["model"] for request in provider.requests} == {"gpt-5-mini"}


def test_a_stream_as_gateways_send_it(provider):
    """A tool call comes in pieces, of which only the first has a name. The end comes twice."""
    first = {"index": 0, "id": "a", "function": {"name": "double", "arguments": ""}}
    pieces = [first, *({"index": 0, "function": {"arguments": p}} for p in ('{"n"', ": 4}"))]
    choices = [{"delta": {"reasoning": word}} for word in ("Let me ", "see.")]
    choices += [{"delta": {"content": None, "tool_calls": [piece]}} for piece in pieces]
    choices += [{"delta": {}, "finish_reason": "tool_calls"}] * 2
    events = (json.dumps({"model": "m", "choices": [choice]}) for choice in choices)
    body = ": processing\n\n" + "".join(f"data: {event}\n\n" for event in [*events, "[DONE]"])
    provider.script(Raw(body, headers={"Content-Type": "text/event-stream"}), "Eight.")

    def double(n: int):
        return 2 * n

    clerk = Agent("clerk", "Work.", tools=[double])
    *_, (_, run) = clerk.stream({"task": "Go."}, stream_mode=["messages", "values"])
    assert (run["result"], tool_replies(provider.requests[1])) == ("Eight.", ["8"])
    assert provider.requests[1]["messages"][2]["reasoning_content"] == "Let me see."
