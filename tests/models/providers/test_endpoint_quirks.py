"""Endpoints that refuse an option, or cannot take a long prompt."""

import json

import pytest
from pydantic import BaseModel

from rolegraph.graphs import research
from rolegraph.nodes import Agent

from provider import Says, limit_of, prompt_of, refuses


class Refund(BaseModel):
    days: int = 7


class Prices(BaseModel):
    by_name: dict[str, int]


clerk = Agent("clerk", "Extract.", output=Refund, temperature=0.2)


@pytest.mark.parametrize(
    ("is_refused", "complaint"),
    [
        (lambda r: "response_format" in r, "This response_format type is unavailable now"),
        (lambda r: "response_format" in r, "Bad request."),
        (lambda r: "temperature" in r, "'temperature' does not support 0.2 with this model."),
        (lambda r: "max_tokens" in r, "'max_tokens' is not supported. Use max_completion_tokens."),
        (lambda r: limit_of(r) > 2048, "The valid range of max_tokens is [1, 2048]"),
        (lambda r: r["messages"][0]["role"] == "system", "System role not supported"),
    ],
)
def test_a_refused_option_costs_one_request(provider, call, is_refused, complaint):
    provider.script(lambda r: refuses(400, complaint) if is_refused(r) else {"days": 7})
    assert [call(clerk)["result"] for _ in range(2)] == [{"days": 7}] * 2
    assert len(provider.requests) == 3
    assert "Extract." in prompt_of(provider.requests[-1])
    assert limit_of(provider.requests[-1])


def test_a_refused_stream_option(provider):
    provider.script(lambda r: refuses(422, "stream_options?") if "stream_options" in r else "Hi.")
    chunks = Agent("writer", "Write.").stream({"task": "Go."}, stream_mode="messages")
    assert "".join(chunk.text for chunk, _ in chunks) == "Hi."


def test_a_refused_schema_falls_back_alone(provider):
    def reply(request):
        if "by_name" in json.dumps(request.get("response_format")):
            return refuses(400, "Invalid schema for response_format 'Prices'.")
        return {"by_name": {"tea": 2}}

    provider.script(reply)
    priced = Agent("pricer", "Extract.", output=Prices).invoke({"task": "Go."})
    assert priced["result"] == {"by_name": {"tea": 2}}
    assert provider.requests[0]["response_format"]["json_schema"]["strict"] is False
    clerk.invoke({"task": "Go."})
    asked = provider.requests[-1]["response_format"]["json_schema"]
    assert (asked["strict"], asked["schema"]["required"]) == (True, ["days"])


def test_built_in_schemas_are_strict(provider):
    provider.script({"queries": ["q"]}, "Tea is hot. [1]", {"approved": True, "comment": ""})
    research(lambda query: [{"source": "a", "text": "Tea is hot."}]).invoke({"task": "Tea?"})
    schemas = [r["response_format"]["json_schema"] for r in provider.requests[::2]]
    assert [asked["strict"] for asked in schemas] == [True, True]
    for asked in schemas:
        assert asked["schema"]["additionalProperties"] is False
        assert asked["schema"]["required"] == list(asked["schema"]["properties"])


def test_text_blocks_are_sent_as_text_and_images_as_images(provider):
    writer = Agent("writer", "Write.")
    writer.invoke({"task": [{"type": "text", "text": "Go."}]})
    assert provider.requests[0]["messages"][-1]["content"] == "Go."
    image = {"type": "image", "base64": "AAAA", "mime_type": "image/png"}
    writer.invoke({"task": [{"type": "text", "text": "Go."}, image]})
    assert "data:image/png;base64,AAAA" in prompt_of(provider.requests[1])


def long_chat():
    turns = [(role, f"Turn {n}. " + "word " * 200) for n in range(20) for role in ("user", "ai")]
    return {"messages": [*turns, ("user", "And the last thing?")]}


def test_a_prompt_that_is_too_long_loses_its_oldest_turns(provider, call):
    too_long = refuses(400, "The request exceeds the available context size.")
    provider.script(lambda r: too_long if len(prompt_of(r)) > 5_000 else "Hello.")
    run = call(Agent("writer", "Write."), long_chat())
    assert run["result"] == "Hello."
    sent = prompt_of(provider.requests[-1])
    assert "And the last thing?" in sent
    assert "Turn 19." in sent
    assert "Turn 0." not in sent
    assert "Shortened" in " ".join(run["trace"][0]["notes"])


def test_a_prompt_that_is_too_long_loses_its_weakest_evidence(provider):
    passages = [{"source": f"s{n}", "text": f"Fact {n} holds. " + "pad " * 300} for n in range(8)]
    too_long = refuses(400, "Too long.", code="context_length_exceeded")
    provider.script(lambda r: too_long if len(prompt_of(r)) > 4_000 else "Fact 0 holds. [1]")
    team = research(lambda q: passages, planner=lambda q: [q], reviewer=lambda d: {"score": 9})
    assert team.invoke({"task": "Which facts hold?"})["status"] == "success"
    assert "Fact 0" in prompt_of(provider.requests[-1])
    assert "Fact 7" not in prompt_of(provider.requests[-1])


def test_a_window_that_counts_the_reply_limit(provider):
    complaint = (
        "This model's maximum context length is 2048 tokens. However, you requested 4196 tokens "
        "(100 in the messages, 4096 in the completion)."
    )
    provider.script(lambda r: refuses(400, complaint) if limit_of(r) > 1948 else "Hello.")
    assert Agent("writer", "Write.").invoke({"task": "Go."})["result"] == "Hello."


def test_a_server_that_drops_the_prompt_is_noticed(provider):
    provider.script(lambda r: Says("Hello.", usage=(min(len(prompt_of(r)) // 4, 2048), 5)))
    writer = Agent("writer", "Write.")
    [found] = writer.invoke({"task": "word " * 10_000})["issues"]
    assert "num_ctx" in found["message"]
    run = writer.invoke(long_chat())
    assert run["status"] == "success"
    assert "Shortened" in " ".join(run["trace"][0]["notes"])


def test_one_oversized_request_does_not_shorten_later_runs(provider):
    provider.script(refuses(413, "Too large."), "Hello.")
    writer = Agent("writer", "Write.")
    assert writer.invoke({"task": "Go."})["status"] == "failed"
    writer.invoke(long_chat())
    assert "Turn 0." in prompt_of(provider.requests[-1])
