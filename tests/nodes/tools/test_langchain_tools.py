"""Tools as LangChain's users write them."""

import asyncio
from dataclasses import dataclass
from typing import Annotated

import pytest
from langchain.agents import create_agent
from langchain.tools import InjectedState, InjectedStore, ToolRuntime
from langchain_core import tools as langchain_tools
from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import ToolMessage
from langchain_core.runnables import RunnableConfig
from langchain_core.tools import BaseTool, BaseToolkit, InjectedToolArg, InjectedToolCallId, tool
from langchain_openai import ChatOpenAI
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.store.base import BaseStore
from langgraph.store.memory import InMemoryStore
from langgraph.types import Command
from pydantic import BaseModel

from rolegraph.graphs import as_node, pipeline
from rolegraph.nodes import Agent, Tool

from members import codes
from provider import calls, prompt_of, tool_replies


def agent_with(*tools, **options):
    return Agent("clerk", "Work.", tools=tools, **options)


@dataclass
class User:
    name: str


class OnlySync(BaseTool):
    name: str = "only_sync"
    description: str = "Double."

    def _run(self, n: int, run_manager=None):
        return n * 2

    async def _arun(self, n: int):
        raise NotImplementedError("It does not support async.")


class OnlyAsync(BaseTool):
    name: str = "only_async"
    description: str = "Triple."

    def _run(self, n: int):
        raise NotImplementedError

    async def _arun(self, n: int):
        return n * 3


class Kit(BaseToolkit):
    def get_tools(self):
        single_input = langchain_tools.Tool("shout", str.upper, "Shout.")
        return [OnlySync(), OnlyAsync(), single_input]


@pytest.mark.parametrize("tools", [Kit(), [Kit()]])
def test_subclasses_and_toolkits(provider, call, tools):
    asked = [("only_sync", {"n": 2}), ("only_async", {"n": 2}), ("shout", {"__arg1": "a"})]
    provider.script(calls(*asked), "Done.")
    call(Agent("clerk", "Work.", tools=tools))
    assert tool_replies(provider.requests[1]) == ["4", "6", "A"]


@pytest.mark.parametrize("wrap", [tool, lambda function: function])
def test_injected_arguments_come_from_the_run_and_never_from_the_model(provider, call, wrap):
    got = {}

    def look(
        key: str,
        runtime: ToolRuntime[User],
        state: Annotated[dict, InjectedState],
        plan: Annotated[str, InjectedState("plan")],
        store: Annotated[BaseStore, InjectedStore()],
        id: Annotated[str, InjectedToolCallId],
        token: Annotated[str, InjectedToolArg],
        config: RunnableConfig,
    ) -> str:
        """Look something up."""
        got.update(context=runtime.context, plan=plan, token=token, ids={id, runtime.tool_call_id})
        got["seen"] = [m.type for m in state["messages"]], config["configurable"]["region"]
        assert runtime.store is store
        return store.get(("notes",), key).value["text"]

    team = pipeline(agent_with(wrap(look)))
    team.store = InMemoryStore()
    team.store.put(("notes",), "a", {"text": "Found."})
    provider.script(calls(("look", {"key": "a"}), ("look", {"key": "a", "plan": "gold"})), "Done.")
    given, config = {"task": "Go.", "vars": {"plan": "free"}}, {"configurable": {"region": "eu"}}
    run = call(team, given, config, deps={"name": "Ada", "token": "the-secret"})
    assert tool_replies(provider.requests[1])[0] == "Found."
    assert got.pop("ids") < {m.get("tool_call_id") for m in provider.requests[1]["messages"]}
    seen = (["human", "ai"], "eu")
    assert got == {"context": User("Ada"), "plan": "free", "token": "the-secret", "seen": seen}
    assert [*provider.requests[0]["tools"][0]["function"]["parameters"]["properties"]] == ["key"]
    assert "the-secret" not in f"{run}{provider.requests}"


def test_what_cannot_be_injected_is_named(provider):
    @tool
    def recall(store: Annotated[BaseStore, InjectedStore()]) -> str:
        """Recall."""
        return "Never."

    provider.script(calls(("recall", {})), "Sorry.")
    [note] = agent_with(recall).invoke({"task": "Go."})["trace"][0]["notes"]
    assert "Give the graph a store" in note


@tool
def whoami(runtime: ToolRuntime[User]) -> str:
    """Name the user."""
    return runtime.context.name


def langchain_agent():
    return create_agent(
        ChatOpenAI(model="gpt-5-mini"), [whoami], context_schema=User, name="theirs"
    )


@pytest.mark.parametrize("deps", [User("Ada"), {"name": "Ada", "other": 1}])
def test_deps_are_the_context_of_a_create_agent_member(provider, call, deps):
    provider.script(calls(("whoami", {})), "Done.")
    assert call(pipeline(langchain_agent()), deps=deps)["status"] == "success"
    assert tool_replies(provider.requests[1]) == ["Ada"]


@pytest.mark.parametrize("member", [langchain_agent, lambda: agent_with(whoami)])
def test_inside_a_users_graph_the_context_is_that_graphs(provider, member):
    provider.script(calls(("whoami", {})), "Done.")
    host = StateGraph(MessagesState, User).add_node("team", as_node(pipeline(member())))
    host.add_edge(START, "team").compile().invoke({"messages": ["Go."]}, context=User("Ada"))
    assert tool_replies(provider.requests[1]) == ["Ada"]


def test_an_artifact_is_traced_and_not_sent(provider, call):
    @tool(response_format="content_and_artifact")
    def search() -> tuple[str, list]:
        """Search."""
        return "One hit.", [User("hidden")]

    provider.script(calls(("search", {})), "Done.")
    step = call(agent_with(search))["trace"][0]
    assert (step["output"], step["artifact"]) == ("One hit.", [{"name": "hidden"}])
    assert "hidden" not in prompt_of(provider.requests[1])


@tool(return_direct=True)
def quote(price: int) -> str:
    """Quote a price."""
    return f"It costs {price}."


def test_return_direct_ends_the_step_unless_the_call_failed(provider, call):
    provider.script(calls(("quote", {"price": "?"})), calls(("quote", {"price": 3})), "Never.")
    run = call(agent_with(quote, max_turns=2))
    assert (run["result"], run["status"], len(provider.requests)) == ("It costs 3.", "success", 2)


def test_return_direct_leaves_it_to_the_model_to_fit_an_output_class(provider):
    class Price(BaseModel):
        price: int

    provider.script(calls(("quote", {"price": 3})), {"price": 3})
    assert agent_with(quote, output=Price).invoke({"task": "Go."})["result"] == {"price": 3}


@pytest.mark.parametrize(
    ("more", "goto", "named"), [({}, (), None), ({"user": 1}, (), "'user'"), ({}, "next", "goto")]
)
def test_a_command_gives_its_reply_and_tells_of_the_rest(provider, more, goto, named):
    ran = []

    @tool
    def remember(id: Annotated[str, InjectedToolCallId]) -> Command:
        """Remember."""
        ran.append(True)
        return Command(
            update={"messages": [ToolMessage("Ok.", tool_call_id=id)], **more}, goto=goto
        )

    provider.script(calls(("remember", {})), "Done.")
    run = agent_with(remember).invoke({"task": "Go."})
    assert (tool_replies(provider.requests[1])[0][:3], ran) == ("Ok.", [True])
    assert codes(run) == (["error"] if named else [])
    assert all(named in found["message"] for found in run["issues"])


class Listener(BaseCallbackHandler):
    def __init__(self):
        self.events, self.names, self.parents = [], {}, []

    def on_tool_start(self, serialized, input_str, *, run_id, inputs, **more):
        self.names[run_id] = more.get("name") or serialized["name"]
        self.events.append((self.names[run_id], inputs))

    def on_tool_end(self, output, *, run_id, **_):
        self.events.append((self.names[run_id], output.text))

    def on_tool_error(self, error, *, run_id, **_):
        self.events.append((self.names[run_id], repr(error)))

    def on_chat_model_start(self, *_, parent_run_id, **__):
        self.parents.append(self.names.get(parent_run_id))


def double(n: int):
    return n * 2


def fail():
    raise OSError("Down.")


def test_every_kind_of_call_shows_once_in_callbacks(provider, call):
    asked = [
        ("double", {"n": 2}),
        ("fail", {}),
        ("triple", {"n": 2}),
        ("expert", {"task": "Help."}),
    ]
    provider.script(*map(calls, asked), "Advice.", "Done.")
    tools = [double, Tool(fail, repeatable=False), Tool(OnlyAsync(), name="triple")]
    listener = Listener()
    call(agent_with(*tools, Agent("expert", "Advise.")), "Go.", {"callbacks": [listener]})
    ends = ["4", "OSError('Down.')", "6", "Advice."]
    assert listener.events[::2] == asked
    assert listener.events[1::2] == [
        (name, end) for (name, _), end in zip(asked, ends, strict=True)
    ]
    assert listener.parents[-2:] == ["expert", None]


def test_a_plain_function_shows_in_astream_events(provider):
    async def events():
        stream = pipeline(agent_with(double)).astream_events({"task": "Go."})
        return [event async for event in stream if event["event"].startswith("on_tool")]

    provider.script(calls(("double", {"n": 2})), "Done.")
    start, end = asyncio.run(events())
    assert (start["name"], start["data"]["input"]) == ("double", {"n": 2})
    assert (end["event"], end["data"]["output"].text) == ("on_tool_end", "4")
