from itertools import count

import pytest
from langchain_core.callbacks import BaseCallbackHandler
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver

from rolegraph.graphs import orchestrate, parallel, pipeline, vote
from rolegraph.models import ModelError
from rolegraph.nodes import Agent

from provider import Says, calls, refuses

writer = Agent("writer", "Write.")


def test_a_rerun_costs_nothing_if_the_cache_is_asked_for(provider, call):
    def look():
        return "Seen."

    team = pipeline(Agent("a", "Work.", tools=[look]), writer)
    provider.script(calls(("look", {})), "One.", "Two.")
    first, again = (call(team, cache=True) for _ in range(2))
    assert (again["result"], again["usage"]["calls"], first["usage"]["calls"]) == ("Two.", 0, 3)
    assert "cache" in again["trace"][-1]["notes"][0]
    assert call(team)["usage"]["calls"] == 2
    assert call(team, cache=True, model="other")["usage"]["calls"] == 2
    assert call(team, "Another task.", cache=True)["usage"]["calls"] == 2


def test_any_setting_that_can_change_a_reply_is_a_miss(provider):
    def calls_with(model):
        run = writer.invoke({"task": "Go."}, context={"model": model, "cache": True})
        return run["usage"]["calls"]

    def chat(**fields):
        return ChatOpenAI(model="gpt-5-mini", **fields)

    different = [chat(reasoning_effort="low"), chat(reasoning_effort="high"), chat(seed=1)]
    different += [chat().bind(reasoning_effort="minimal").with_retry(), chat(extra_body={"k": 1})]
    assert [*map(calls_with, different)] == [1] * 5
    assert calls_with(chat(reasoning_effort="low", api_key="another", max_retries=9)) == 0


def test_a_votes_samples_stay_different(provider, call):
    numbers = count()
    provider.script(lambda _: str(next(numbers)))
    for samples in (3, 3, 5):
        assert (
            len(call(vote(writer, samples=samples, early_stop=False), cache=True)["tally"])
            == samples
        )
    assert len(provider.requests) == 5


def test_nor_does_a_resumed_vote_get_its_own_samples_again(provider, thread):
    team = vote(writer, samples=3, checkpointer=InMemorySaver())
    provider.script("A", "B", refuses(402, "Pay."), "C")
    with pytest.raises(ModelError):
        team.invoke({"task": "Go."}, thread, context={"cache": True})
    assert sorted(team.invoke(None, thread)["tally"]) == ["A", "B", "C"]


@pytest.mark.parametrize("bad", [Says(""), Says("Cu", "length"), Says("No", "content_filter")])
def test_a_bad_reply_is_never_kept(provider, bad):
    provider.script(bad)
    writer.invoke({"task": "Go."}, context={"cache": True})
    provider.script("Whole.")
    assert writer.invoke({"task": "Go."}, context={"cache": True})["result"] == "Whole."


def test_callbacks_see_every_call_under_its_members_name(provider, call):
    seen, ended, chains = [], [], set()

    class Watcher(BaseCallbackHandler):
        def on_chain_start(self, *_, run_id, **__):
            chains.add(run_id)

        def on_chat_model_start(
            self, serialized, messages, *, name, metadata, parent_run_id, **rest
        ):
            assert provider.key not in str([serialized, metadata, rest])
            seen.append(
                (name, metadata["member"], metadata["ls_model_name"], parent_run_id in chains)
            )

        def on_llm_end(self, response, **_):
            ended.append(response.generations[0][0].message.usage_metadata["total_tokens"])

    plan = {"steps": [{"id": "1", "worker": "deep", "task": "Go."}]}
    team = parallel(
        writer, orchestrate(Agent("deep", "Work."), planner=lambda _: plan, combine=dict)
    )
    call(team, config={"callbacks": [Watcher()]})
    assert sorted(seen) == [(name, name, "gpt-5-mini", True) for name in ("deep", "writer")]
    assert ended == [15, 15]
