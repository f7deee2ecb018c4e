from dataclasses import dataclass
from types import SimpleNamespace

import pytest
from langgraph.graph import START, MessagesState, StateGraph

from rolegraph.graphs import as_node, pipeline
from rolegraph.nodes import Agent
from rolegraph.state import Settings


def hosted(member, context):
    chat = StateGraph(MessagesState).add_node("team", as_node(member)).add_edge(START, "team")
    return chat.compile().invoke({"messages": ["Hello."]}, context=context)["messages"][-1]


@pytest.mark.parametrize("form", [dict, SimpleNamespace])
@pytest.mark.parametrize(
    "own",
    [
        {"prices": {"tea": 3.5}},
        {"prices": {"tea": {"small": 3, "large": 4}, "cake": {}}},
        {"prices": [3.5]},
        {"prices": "list-2"},
        {"cache": {}},
        {"cache": "redis"},
        {"escalate": "manager"},
        {"escalate": 2},
        {"model": object()},
        {"rate_limiter": 5},
    ],
)
def test_a_hosts_field_that_only_shares_a_settings_name_is_left_alone(provider, form, own):
    assert hosted(Agent("helper", "Help."), form(**own)).text == "Hello."


def test_a_hosts_prices_of_models_are_used(provider):
    prices = {"gpt-5-mini": {"input": 1e6, "output": 0}}
    said = hosted(Agent("helper", "Help."), {"prices": prices})
    assert said.response_metadata["usage"]["cost"] == 10


@pytest.mark.parametrize(
    "wrong",
    [
        {"prices": {"gpt-5-mini": {"input": 1}}},
        {"prices": {"gpt-5-mini": {"input": 1, "output": 2, "cached": 0}}},
        {"max_calls": "few"},
        {"max_cost": -1},
        {"max_total_tokens": [5]},
        {"run_timeout": "1h"},
        {"document_limit": "sales"},
        {"document_limit": ["sales/"]},
        {"document_limit": {}},
        {"document_limit": {"source": ["sales/"]}},
    ],
)
def test_a_hosts_limit_or_price_in_a_wrong_form_is_an_error(provider, wrong):
    with pytest.raises((ValueError, TypeError), match=next(iter(wrong))):
        hosted(Agent("helper", "Help."), SimpleNamespace(**wrong))
    assert provider.requests == []


def test_a_limit_that_the_host_fails_to_work_out_is_an_error(provider):
    @dataclass
    class Caller:
        user: object = None

        @property
        def document_limit(self):
            return {"where": {"tenant": self.user.tenant}}

    with pytest.raises(AttributeError, match="tenant"):
        hosted(Agent("helper", "Help."), Caller())
    assert provider.requests == []


@pytest.mark.parametrize(
    "limit",
    [
        {},
        {"where": None},
        {"sources": None},
        {"where": {}},
        {"where": {"tenant": None}},
        {"sources": [""]},
        {"sources": ["a.md"], "where": None},
    ],
)
def test_a_document_limit_with_a_missing_value_is_refused(limit):
    with pytest.raises((ValueError, TypeError), match="document_limit"):
        pipeline(str.upper).invoke({"task": "Hello."}, context={"document_limit": limit})
    with pytest.raises(ValueError, match="document_limit"):
        Settings(document_limit=limit)


def test_a_document_limit_of_no_sources_is_taken():
    assert Settings(document_limit={"sources": []}).document_limit == {"sources": []}
