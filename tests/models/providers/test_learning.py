"""What a refusal teaches stays with the model, and with the kind of request that was refused."""

import pytest
from pydantic import BaseModel

from rolegraph.nodes import Agent

from members import codes
from provider import calls, limit_of, prompt_of, refuses
from wires import Anthropic, Azure, BedrockConverse, ChatCompletions, Gemini, Reply, Responses

writer = Agent("writer", "Write.")


class Refund(BaseModel):
    days: int


def look():
    return "Seen."


@pytest.mark.parametrize("kind", [Anthropic, BedrockConverse, ChatCompletions, Gemini])
def test_a_temperature_out_of_range_fails_that_agent_alone(serve, kind):
    wire = serve(kind, **{"name": "openai:gpt-5-chat"} if kind is ChatCompletions else {})
    hot = Agent("hot", "Write.", model=wire.name, temperature=5, output=Refund)
    [found] = hot.invoke({"task": "Go."})["issues"]
    assert found["code"] == "error"
    assert "temperature" in found["message"]
    assert wire.received <= 1
    Agent("cool", "Write.", model=wire.name, temperature=0.25).invoke({"task": "Go."})
    assert wire.requests[-1].temperature == 0.25


def test_a_refused_option_is_still_sent_to_other_models(provider):
    unsupported = refuses(400, "Not supported.", param="temperature")
    provider.script(lambda r: unsupported if r["model"] == "a" and "temperature" in r else "Hi.")
    for model in ("a", "b"):
        assert Agent("x", "Write.", model=model, temperature=0).invoke({"task": "Go."})["result"]
    assert ["temperature" in request for request in provider.requests] == [True, False, True]


def test_a_guess_that_did_not_help_is_forgotten(provider):
    refusal = refuses(400, "The image after the system message is not valid.")
    provider.script(refusal, refusal, "Hello.")
    assert codes(writer.invoke({"task": "Go."})) == ["error"]
    writer.invoke({"task": "Go."})
    assert provider.requests[-1]["messages"][0]["role"] == "system"


def test_a_limit_that_is_too_low_sets_no_ceiling(serve):
    wire = serve(Anthropic)
    model = wire.chat(**wire.thinks)
    brief = Agent("brief", "Write.", model=model, max_output_tokens=2_000)
    assert (codes(brief.invoke({"task": "Go."})), wire.received) == (["error"], 1)
    assert writer.invoke({"task": "Go."}, context={"model": model})["result"] == "Hello."


def test_a_schema_that_is_refused_beside_tools_is_still_enforced_without_them(provider):
    refusal = refuses(400, "json mode cannot be combined with tool/function calling")
    replies = iter(["Seven.", {"days": 7}, {"days": 7}])
    provider.script(
        lambda r: refusal if {"tools", "response_format"} <= r.keys() else next(replies)
    )
    for tools in ([look], []):
        run = Agent("clerk", "Extract.", output=Refund, tools=tools).invoke({"task": "Go."})
        assert run["result"] == {"days": 7}
    assert "response_format" in provider.requests[-1]


class OldAzure(Azure):
    limit_name = "max_tokens"

    def check_limit(self, body):
        message = "Unrecognized request argument supplied: max_completion_tokens"
        self.require("max_completion_tokens" not in body, message)


@pytest.mark.parametrize(
    ("kind", "changes", "refused"),
    [
        (Azure, {"name": "azure_openai:my-reasoner"}, 0),
        (OldAzure, {}, 1),
        (ChatCompletions, {"name": "openai:my-reasoner"}, 1),
    ],
)
def test_the_limits_name_is_learnt_in_both_directions(serve, call, kind, changes, refused):
    wire = serve(kind, **changes)
    agent = Agent("writer", "Write.", max_output_tokens=77, model=wire.name)
    assert [call(agent)["result"] for _ in range(2)] == ["Hello."] * 2
    assert ([r.limit for r in wire.requests], len(wire.refusals)) == ([77, 77], refused)


class ToolsOnlyInResponses(Responses, ChatCompletions):
    name = "openai:gpt-5.4"

    def read_other(self, path, body):
        message = "Function tools are not supported in /v1/chat/completions. Use /v1/responses."
        self.require("tools" not in body, message, param="reasoning_effort")
        return ChatCompletions.read(self, path, body)

    def check_limit(self, body):
        pass

    def whole(self, reply, request):
        api = Responses if "input" in request.body else ChatCompletions
        return api.whole(self, reply, request)


@pytest.mark.parametrize("given_as", ["name", "plain name", "object"])
def test_tools_go_through_the_responses_api_where_they_must(serve, call, given_as):
    wire = serve(ToolsOnlyInResponses)
    model = {"name": wire.name, "plain name": wire.model}.get(given_as) or wire.chat()
    wire.script(Reply(calls=[("look", {})]), "Done.")
    run = call(Agent("clerk", "Work.", tools=[look], max_output_tokens=77), model=model)
    assert (run["result"], len(wire.refusals)) == ("Done.", 1)
    assert (wire.requests[-1].results, wire.requests[-1].limit) == (["Seen."], 77)
    assert call(writer, model=model)["result"] == "Done."
    assert "messages" in wire.requests[-1].body


def test_a_model_that_only_the_responses_api_has(serve, call):
    wire = serve(Responses, name="openai:o1-pro")
    assert [call(writer, model=wire.name)["result"] for _ in range(2)] == ["Hello."] * 2
    assert len(wire.refusals) == 1


def test_qwen_is_told_not_to_think_only_without_a_stream(provider, call):
    refusal = refuses(400, "parameter.enable_thinking must be set to false for non-streaming calls")
    provider.script(
        lambda r: "Hi." if r["stream"] or r.get("enable_thinking") is False else refusal
    )
    assert [call(writer)["usage"]["calls"] for _ in range(2)] == [2, 1]
    list(writer.stream({"task": "Go."}, stream_mode="messages"))
    assert "enable_thinking" not in provider.requests[-1]


def test_a_model_that_only_streams(provider, call):
    refusal = refuses(400, "This model only support stream mode, please enable the parameter.")
    provider.script(lambda r: "Hello." if r["stream"] else refusal)
    assert [call(writer)["usage"]["calls"] for _ in range(2)] == [2, 1]


def test_groq_is_not_sent_its_reasoning_twice(provider, call):
    def reply(request):
        if any("reasoning_content" in message for message in request["messages"]):
            return refuses(400, "'messages.2' : property 'reasoning_content' is unsupported")
        is_first = request["messages"][-1]["role"] == "user"
        return calls(("look", {}), reasoning="Hm.") if is_first else "Done."

    provider.script(reply)
    runs = [call(Agent("clerk", "Work.", tools=[look])) for _ in range(2)]
    assert [(run["result"], run["usage"]["calls"]) for run in runs] == [("Done.", 3), ("Done.", 2)]


def vllm(window):
    def reply(request):
        room = window - limit_of(request)
        if len(prompt_of(request)) // 4 <= room:
            return "Hello."
        return refuses(
            400,
            f"This model's maximum context length is {window} tokens. However, you requested "
            f"{limit_of(request)} output tokens and your prompt contains at least {room + 1} "
            f"input tokens, for a total of at least {window + 1} tokens.",
        )

    return reply


def test_vllms_lower_bound_means_too_long(provider):
    provider.script(vllm(8_192))
    turns = [(role, f"Turn {n}. " + "word " * 200) for n in range(20) for role in ("user", "ai")]
    run = writer.invoke({"messages": [*turns, ("user", "And the last thing?")]})
    assert run["result"] == "Hello."
    assert "Turn 0." not in prompt_of(provider.requests[-1])
    assert {limit_of(request) for request in provider.requests} == {4096}


def test_a_window_that_the_reply_limit_fills_lowers_it_for_that_call_alone(provider):
    provider.script(vllm(4_200))
    assert writer.invoke({"task": "word " * 1_000})["result"] == "Hello."
    writer.invoke({"task": "Go."})
    assert [limit_of(request) for request in provider.requests] == [4096, 1024, 4096]
