"""Compatible servers that want their own fields back with the results of tools."""

from rolegraph.nodes import Agent

from provider import calls, streams

SIGNED = {"google": {"thought_signature": "c2lnbmVk"}}
THOUGHT = {"type": "reasoning.text", "format": "anthropic-claude-v1", "index": 0}
SEALED = {"type": "reasoning.encrypted", "data": "c2VhbGVk", "index": 0}
DETAILS = [THOUGHT | {"text": "Let me see.", "signature": "c2ln"}, SEALED]


def double(n: int):
    return 2 * n


clerk = Agent("clerk", "Work.", tools=[double])


def sent_back(provider):
    [said] = [m for m in provider.requests[1]["messages"] if m["role"] == "assistant"]
    return said.get("reasoning_details"), [c.get("extra_content") for c in said["tool_calls"]]


def test_in_a_whole_reply(provider, call):
    reply = calls(("double", {"n": 1}), ("double", {"n": 2}), reasoning_details=DETAILS)
    reply.message["tool_calls"][0] |= {"extra_content": SIGNED, "id": ""}
    provider.script(reply, "Done.")
    assert call(clerk)["result"] == "Done."
    assert sent_back(provider) == (DETAILS, [SIGNED, None])


def test_in_a_stream(provider):
    pieces = [THOUGHT | {"text": "Let me "}, THOUGHT | {"text": "see."}]
    pieces += [THOUGHT | {"signature": "c2ln"}, SEALED]
    deltas = [{"reasoning_details": [piece]} for piece in pieces]
    for n, extra in ((1, {"extra_content": SIGNED}), (2, {})):
        function = {"name": "double", "arguments": f'{{"n": {n}}}'}
        deltas.append({"tool_calls": [{"id": "", "function": function, **extra}]})
    choices = [*({"delta": delta} for delta in deltas), {"delta": {}, "finish_reason": "stop"}]
    provider.script(streams(*choices, usage={"prompt_tokens": 20, "completion_tokens": 9}), "Done.")
    *_, (_, run) = clerk.stream({"task": "Go."}, stream_mode=["messages", "values"])
    assert (run["result"], run["usage"]["output_tokens"]) == ("Done.", 9 + 5)
    assert sent_back(provider) == (DETAILS, [SIGNED, None])
