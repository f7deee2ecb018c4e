from typing import Annotated, Any

import pytest
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.config import get_store
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import InjectedStore, ToolRuntime
from langgraph.store.base import BaseStore
from langgraph.store.memory import InMemoryStore

from rolegraph.graphs import as_node, parallel, pipeline
from rolegraph.models import ScriptedModel
from rolegraph.nodes import Agent


def count_in(store):
    found = store.get(("visits",), "all")
    store.put(("visits",), "all", {"n": (n := found.value["n"] + 1 if found else 1)})
    return f"Visit {n}."


def by_step(step) -> str:
    """Count."""
    return count_in(step.store)


def by_get_store() -> str:
    """Count."""
    return count_in(get_store())


@tool
def by_runtime(runtime: ToolRuntime[Any]) -> str:
    """Count."""
    return count_in(runtime.store)


@tool
async def by_injection(store: Annotated[BaseStore, InjectedStore()]) -> str:
    """Count."""
    return count_in(store)


def user_of(given, name="counter", **options):
    wanted = getattr(given, "name", None) or given.__name__
    arguments = {"task": "Count."} if isinstance(given, Agent) else {}

    def reply(request):
        last = request.messages[-1]
        return last.text if last.type == "tool" else ScriptedModel.calls(wanted, **arguments)

    return Agent(name, "Count.", model=ScriptedModel(reply), tools=[given], **options)


def called_by_a_function(member, store):
    inner = pipeline(member)
    return pipeline(lambda task: inner.invoke({"task": task})["result"], store=store)


MEMBERS = {
    "function": lambda: lambda task, step: count_in(step.store),
    **{f.__name__: lambda f=f: user_of(f) for f in (by_step, by_get_store)},
    **{t.name: lambda t=t: user_of(t) for t in (by_runtime, by_injection)},
    "agent as a tool": lambda: user_of(user_of(by_runtime), "boss"),
}
PLACES = {
    "nested": lambda member, store: pipeline(
        parallel(pipeline(member), combine=lambda results: next(iter(results.values()))),
        checkpointer=InMemorySaver(),
        store=store,
    ),
    "called by a function": called_by_a_function,
}


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("member", MEMBERS)
def test_the_store_is_reached_at_any_depth_and_outlives_a_thread(call, member, place):
    team = PLACES[place](MEMBERS[member](), InMemoryStore())
    runs = [call(team, "Count.", {"configurable": {"thread_id": id}}) for id in "ab"]
    assert [run["result"] for run in runs] == ["Visit 1.", "Visit 2."]


def test_a_lone_agent_has_its_own_store_and_a_member_its_teams(call):
    own, teams = InMemoryStore(), InMemoryStore()
    agent = user_of(by_step, store=own)
    assert [call(agent)["result"] for _ in range(2)] == ["Visit 1.", "Visit 2."]
    assert call(pipeline(agent, store=teams))["result"] == "Visit 1."


def test_the_store_of_a_host_graph_is_reached(call):
    chat = StateGraph(MessagesState).add_node("team", as_node(pipeline(user_of(by_step))))
    host = chat.add_edge(START, "team").compile(store=InMemoryStore())
    said = [call(host, {"messages": ["Count."]})["messages"][-1].text for _ in range(2)]
    assert said == ["Visit 1.", "Visit 2."]
