"""An error is known by its status, code and headers, before its wording."""

import time
from datetime import UTC, datetime, timedelta

import pytest

from rolegraph.models import ModelError
from rolegraph.nodes import Agent

from members import codes
from provider import Raw, refuses
from wires import BUSY, RATE_LIMIT, Anthropic, BedrockConverse, Gemini, Ollama
from wires.base import server_events
from wires.bedrock import event_stream
from wires.gemini import OVER_QUOTA, error, over_quota

writer = Agent("writer", "Write.")
TOKEN_LIMIT = f"{OVER_QUOTA} See https://help.aliyun.com/zh/model-studio/error-code#token-limit"


def streamed(agent, model):
    modes = ["messages", "values"]
    return [*agent.stream({"task": "Go."}, context={"model": model}, stream_mode=modes)][-1][1]


@pytest.mark.parametrize(
    "limit",
    [
        refuses(429, TOKEN_LIMIT, code="insufficient_quota"),
        refuses(429, "Allocated quota exceeded, please increase it.", code="insufficient_quota"),
        Raw([error(429, "RESOURCE_EXHAUSTED", OVER_QUOTA)], 429),
        refuses(429, "Too many tokens. Reduce the length of your prompts."),
        refuses(429, "Slow down. See billing_settings to raise your limit."),
    ],
)
def test_a_limit_for_the_minute_is_waited_out_for_a_minute(provider, call, waits, limit):
    provider.script(lambda _: limit if sum(waits) < 60 else "Hello.")
    run = call(writer)
    assert (run["result"], run["usage"]["calls"]) == ("Hello.", len(provider.requests))
    assert len(provider.requests) <= 10


def test_a_limit_that_never_lifts_is_named(provider, waits):
    provider.script(refuses(429, "Slow down.", {"Retry-After": 1}))
    with pytest.raises(ModelError, match="rate limit"):
        writer.invoke({"task": "Go."})
    assert 60 < sum(waits) < 120
    assert len(provider.requests) <= 10


def test_a_fallback_is_asked_before_the_minute_is_over(provider, waits):
    provider.script(lambda r: "Hello." if r["model"] == "spare" else refuses(429, "Slow down."))
    assert Agent("a", "Write.", fallback_models=["spare"]).invoke({"task": "Go."})["result"]
    assert sum(waits) < 10


def test_a_model_object_that_retries_briefly_still_outlasts_the_minute(serve, waits):
    wire = serve(Ollama)
    wire.script(lambda _: RATE_LIMIT if sum(waits) < 60 else "Hello.")
    model = wire.chat().with_retry(stop_after_attempt=2, wait_exponential_jitter=False)
    assert writer.invoke({"task": "Go."}, context={"model": model})["result"] == "Hello."


def in_30_seconds():
    return datetime.now(UTC) + timedelta(seconds=30)


@pytest.mark.parametrize(
    "limit",
    [
        lambda: Raw([over_quota("PerMinute")], 429),
        lambda: refuses(429, f"{OVER_QUOTA} Please retry in 30.01s."),
        lambda: refuses(429, "Rate limit reached. Please try again in 0m30s."),
        lambda: refuses(429, "Please try again in 30000ms."),
        lambda: refuses(429, "Please retry after 30 seconds."),
        lambda: refuses(429, "Slow.", {"retry-after-ms": 30_000}),
        lambda: refuses(429, "Slow.", {"Retry-After": f"{in_30_seconds():%a, %d %b %Y %T GMT}"}),
        lambda: refuses(429, "Slow.", {"x-ratelimit-reset-tokens": "30s"}),
        lambda: refuses(429, "Slow.", {"RateLimit-Reset": int(time.time()) + 30}),
        lambda: refuses(429, "Slow.", {"ratelimit-tokens-reset": in_30_seconds().isoformat()}),
        lambda: refuses(
            429, "Slow.", metadata={"headers": {"X-RateLimit-Reset": int(time.time() + 30) * 1000}}
        ),
    ],
)
def test_the_wait_is_found_wherever_it_is_given(provider, waits, monkeypatch, limit):
    monkeypatch.setattr("wires.gemini.WAIT", 30)
    provider.script(lambda _: limit(), "Hello.")
    assert writer.invoke({"task": "Go."})["result"] == "Hello."
    assert waits == [pytest.approx(28, abs=3)]


@pytest.mark.parametrize(
    ("spent", "told"),
    [
        (refuses(429, OVER_QUOTA, code="insufficient_quota"), "Add credit"),
        (refuses(429, OVER_QUOTA), "Add credit"),
        (refuses(429, "Free allocated quota exceeded.", code="insufficient_quota"), "Add credit"),
        (refuses(400, "Access denied.", code="Arrearage"), "Add credit"),
        (refuses(400, "Your credit balance is too low."), "Add credit"),
        (Raw([over_quota("PerDay")], 429), "day's quota"),
        (refuses(401, "The context length of this key is wrong."), "key was refused"),
    ],
)
def test_what_no_wait_can_cure_is_not_waited_for(provider, spent, told):
    provider.script(spent)
    with pytest.raises(ModelError, match=told):
        writer.invoke({"task": "Go."})
    assert len(provider.requests) == 1


def test_an_outage_is_not_misread_from_its_words(provider, waits):
    provider.script(refuses(503, "No quota of GPUs for this context length."), "Hello.")
    assert writer.invoke({"task": "Go."})["result"] == "Hello."


def test_a_moderated_prompt_is_filtered_and_the_key_stays_good(provider, call):
    provider.script(refuses(403, "Blocked.", code=403, metadata={"reasons": ["violence"]}), "Hi.")
    assert codes(call(writer)) == ["filtered"]
    assert call(writer)["result"] == "Hi."


def test_a_prompt_that_gemini_blocks_is_filtered(serve, call):
    wire = serve(Gemini)
    wire.script(Raw({"promptFeedback": {"blockReason": "PROHIBITED_CONTENT"}}))
    assert (codes(call(writer, model=wire.name)), wire.received) == (["filtered"], 1)


def test_bedrocks_own_errors(serve, waits):
    wire = serve(BedrockConverse)
    for status, kind, message, cure in [
        (403, "AccessDeniedException", "You don't have access to the model.", "AWS_ACCESS_KEY_ID"),
        (400, "ValidationException", "The provided model identifier is invalid.", "model's name"),
        (404, "ResourceNotFoundException", "This version has reached its end.", "model's name"),
    ]:
        wire.script(wire.error(status, kind, message))
        with pytest.raises(ModelError, match=cure):
            writer.invoke({"task": "Go."}, context={"model": wire.name})
    start = ("messageStart", {"role": "assistant"})
    throttled = event_stream([start, ("throttlingException", {"message": "Too many tokens."})])
    wire.script(wire.error(408, "ModelTimeoutException", "Too slow."), throttled, BUSY, "Hello.")
    assert (streamed(writer, wire.name)["result"], len(waits)) == ("Hello.", 3)


def test_an_overload_inside_an_anthropic_stream_is_waited_out(serve, waits):
    wire = serve(Anthropic)
    wire.script(server_events([wire.busy().body], named=True), "Hello.")
    assert (streamed(writer, wire.name)["result"], len(waits)) == ("Hello.", 1)


@pytest.mark.parametrize("kind", [Anthropic, BedrockConverse, Gemini, Ollama])
def test_a_wrong_address_names_the_providers_own_variable(serve, call, waits, kind):
    wire = serve(kind)
    [variable] = [name for name, value in wire.environment().items() if value == wire.root]
    wire.script(Raw("<!doctype html><title>Sign in</title>"))
    with pytest.raises(ModelError, match=f"HTML page.*{variable}"):
        call(writer, model=wire.name)


@pytest.mark.parametrize("kind", [Anthropic, Gemini])
def test_a_missing_key_is_named(serve, monkeypatch, tmp_path, kind):
    wire = serve(kind)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv(wire.key_variable)
    with pytest.raises(ModelError, match=wire.key_variable):
        writer.invoke({"task": "Go."}, context={"model": wire.name})
