"""Tokens are counted and priced as their provider bills them."""

import pytest
from langchain_core.messages import AIMessage
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver

from rolegraph.graphs import pipeline
from rolegraph.models import ModelError, ScriptedModel
from rolegraph.models.usage.budget import Spend
from rolegraph.nodes import Agent

from provider import Raw, refuses

writer = Agent("writer", "Write.")


def reporting(**usage):
    choice = {"index": 0, "message": {"role": "assistant", "content": "Hi."}}
    return Raw({"choices": [choice | {"finish_reason": "stop"}], "usage": usage})


@pytest.mark.parametrize("given_as", ["name", "object"])
@pytest.mark.parametrize(("listed", "total"), [(10, 1_510), (510, 1_510), (10, None)])
def test_reasoning_counts_once_wherever_it_is_reported(provider, given_as, listed, total):
    reasoning = {"completion_tokens_details": {"reasoning_tokens": 500}}
    provider.script(
        reporting(prompt_tokens=1_000, completion_tokens=listed, total_tokens=total, **reasoning)
    )
    model = "grok-4" if given_as == "name" else ChatOpenAI(model="grok-4")
    usage = writer.invoke({"task": "Go."}, context={"model": model})["usage"]
    assert usage["output_tokens"] == 510
    assert usage["cost"] == pytest.approx((1_000 * 3 + 510 * 15) / 1e6)


@pytest.mark.parametrize(
    ("rates", "dollars"),
    [({}, 1_000 * 2), ({"cache_read": 0, "cache_write": 3}, 100 * 2 + 300 * 3)],
)
def test_the_cache_has_prices_of_its_own(provider, rates, dollars):
    details = {"cached_tokens": 600, "cache_write_tokens": 300}
    provider.script(reporting(prompt_tokens=1_000, prompt_tokens_details=details))
    context = {"model": "m", "prices": {"m": {"input": 2, "output": 9, **rates}}}
    run = pipeline(writer, Agent("b", "Edit.")).invoke({"task": "Go."}, context=context)
    assert [step["cached_tokens"] for step in run["trace"]] == [600, 600]
    assert run["usage"]["cached_tokens"] == 1_200
    assert run["usage"]["cost"] == pytest.approx(2 * dollars / 1e6)


def test_deepseeks_name_for_cached_tokens(provider):
    provider.script(reporting(prompt_tokens=1_000, prompt_cache_hit_tokens=640))
    assert writer.invoke({"task": "Go."})["usage"]["cached_tokens"] == 640


@pytest.mark.parametrize("name", ["deepseek-r1:8b", "deepseek-r1", "gpt-oss-20b", "mistral-nemo"])
def test_a_local_model_does_not_get_the_price_of_its_hosted_namesake(provider, name):
    for model in (name, ChatOpenAI(model=name)):
        assert writer.invoke({"task": "Go."}, context={"model": model})["usage"]["cost"] is None


@pytest.mark.parametrize("name", ["deepseek-chat", "claude-haiku-4-5"])
def test_a_local_gateway_to_a_hosted_model_does(provider, name):
    assert writer.invoke({"task": "Go."}, context={"model": name})["usage"]["cost"] > 0


def test_a_members_own_call_counts_its_cached_tokens():
    counts = {"input_tokens": 90, "output_tokens": 1, "total_tokens": 91}
    reply = AIMessage("Hi.", usage_metadata=counts | {"input_token_details": {"cache_read": 64}})
    run = pipeline(lambda task: ScriptedModel([reply]).invoke(task).text).invoke({"task": "Go."})
    assert run["usage"]["cached_tokens"] == 64


def test_a_run_stored_without_the_count_of_cached_tokens_resumes(provider, thread, monkeypatch):
    team = pipeline(writer, Agent("b", "Edit."), checkpointer=InMemorySaver())
    provider.script("One.", refuses(402, "Pay."), reporting(prompt_tokens=90, cached_tokens=64))
    usage = Spend.usage
    with monkeypatch.context() as earlier_release, pytest.raises(ModelError):
        earlier_release.setattr(Spend, "__iter__", lambda spend: iter(spend[:5]))
        earlier_release.setattr(
            Spend, "plus", lambda a, b: Spend(*map(sum, zip(a, b, strict=True)))
        )
        earlier_release.setattr(
            Spend, "usage", lambda s: {k: v for k, v in usage(s).items() if k != "cached_tokens"}
        )
        team.invoke({"task": "Go."}, thread)
    run = team.invoke(None, thread)
    assert (run["status"], run["usage"]["calls"]) == ("success", 3)
    assert (run["usage"]["input_tokens"], run["usage"]["cached_tokens"]) == (100, 64)
