"""A budget is not passed, and most of it can be used."""

import pytest
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatGeneration, ChatResult

from rolegraph.graphs import research
from rolegraph.nodes import Agent

from members import codes
from provider import Says, Stalls, limit_of

writer = Agent("writer", "Write.")


def test_retries_count_against_max_calls(provider, call):
    provider.script("")
    assert codes(call(writer, max_calls=2)) == ["budget"]
    assert len(provider.requests) == 2


def test_a_small_budget_lowers_the_reply_limit(provider, call):
    assert call(writer, max_total_tokens=1_000)["status"] == "success"
    assert 800 < limit_of(provider.requests[0]) < 1_000


def test_a_reply_cut_by_the_budget_says_so(provider):
    provider.script(lambda r: Says("The", "length", usage=(10, limit_of(r))))
    run = writer.invoke({"task": "Go."}, context={"max_cost": 0.001})
    assert codes(run) == ["budget"]
    assert 0.0009 < run["usage"]["cost"] <= 0.001


def test_a_server_that_ignores_the_limit_gets_no_more_requests(provider, call):
    provider.script(Says("Tea is hot. [1]", usage=(10, 9_000)))
    team = research(lambda q: [{"source": "a", "text": "Tea is hot."}], planner=lambda q: [q])
    run = call(team, "Tea?", max_total_tokens=5_000)
    assert (run["status"], codes(run), len(provider.requests)) == ("partial", ["budget"], 1)
    assert codes(call(writer, max_total_tokens=5_000)) == ["budget"]


def test_tokens_are_estimated_when_the_provider_reports_none(provider):
    provider.script(Says("word " * 100, usage=None))
    usage = writer.invoke({"task": "word " * 200})["usage"]
    assert 200 <= usage["input_tokens"] <= 300
    assert 100 <= usage["output_tokens"] <= 150


def test_a_lost_request_counts_as_spent(provider):
    provider.script(Stalls())
    agent = Agent("writer", "Write.", fallback_models=["spare"])
    run = agent.invoke({"task": "Go."}, context={"call_timeout": 0.3, "max_total_tokens": 1_000})
    assert (codes(run), run["usage"]["calls"]) == (["budget"], 1)


def test_max_cost_needs_a_price(provider):
    context = {"model": "llama3", "max_cost": 1}
    with pytest.raises(ValueError, match="price of 'llama3'"):
        writer.invoke({"task": "Go."}, context=context)
    assert provider.requests == []
    context["prices"] = {"llama3": {"input": 1, "output": 2}}
    assert writer.invoke({"task": "Go."}, context=context)["usage"]["cost"] == pytest.approx(20e-6)


def test_any_chat_model_is_given_the_limit_in_its_own_field():
    class Echo(BaseChatModel):
        num_predict: int | None = None
        _llm_type = "echo"

        def _generate(self, messages, *_, **__):
            reply = AIMessage(str(self.num_predict))
            return ChatResult(generations=[ChatGeneration(message=reply)])

    agent = Agent("writer", "Write.", model=Echo(), max_output_tokens=77)
    assert agent.invoke({"task": "Go."})["result"] == "77"


def test_a_page_of_prose_fits_a_small_budget(provider):
    run = writer.invoke({"task": "word " * 200}, context={"max_total_tokens": 1_000})
    assert run["status"] == "success"
