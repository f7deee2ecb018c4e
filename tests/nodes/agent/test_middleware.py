"""Hooks around an agent's model calls. Those around its tools are in tests/nodes/tools."""

import asyncio
import json
import threading
from contextlib import suppress
from operator import add
from typing import Annotated

import pytest
from langchain.agents.middleware import (
    AgentMiddleware,
    AgentState,
    ClearToolUsesEdit,
    ContextEditingMiddleware,
    HumanInTheLoopMiddleware,
    LLMToolSelectorMiddleware,
    ModelCallLimitMiddleware,
    ModelFallbackMiddleware,
    ModelResponse,
    ModelRetryMiddleware,
    PIIMiddleware,
    SummarizationMiddleware,
    TodoListMiddleware,
    ToolCallLimitMiddleware,
    after_agent,
    after_model,
    before_agent,
    before_model,
    dynamic_prompt,
    wrap_model_call,
)
from langchain_core.messages import AIMessage
from langchain_core.tools import tool
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.store.memory import InMemoryStore
from langgraph.types import Command, interrupt
from pydantic import BaseModel, Field

from rolegraph.graphs import research, stream_answer, swarm
from rolegraph.knowledge import Library
from rolegraph.models import ModelError, ScriptedModel
from rolegraph.nodes import Agent, Blocked, Tool

from provider import Stalls, calls, limit_of, prompt_of, refuses, tool_replies

EMAIL = "ada@example.com"


def look_up(order: int) -> str:
    """Find an order."""
    return f"Order {order} has shipped."


def cancel(order: int) -> str:
    """Cancel an order."""
    raise AssertionError("This must not run.")


def agent_with(*middleware, **options):
    return Agent("clerk", "Help with orders.", middleware=middleware, **options)


def codes(run):
    return [found["code"] for found in run["issues"]]


def offered(request):
    return [one["function"]["name"] for one in request.get("tools", ())]


@pytest.fixture(params=["plain", "stored"])
def run_with(request, call, thread):
    """Runs an agent with these hooks, with and without a checkpointer."""

    def run_with(*middleware, context={}, **options):  # noqa: B006
        saver = InMemorySaver() if request.param == "stored" else None
        agent = agent_with(*middleware, checkpointer=saver, **options)
        return call(agent, "Where is 7?", saver and thread, **context)

    return run_with


class Noting(AgentMiddleware):
    def __init__(self, label, seen):
        self.note = lambda what: seen.append(f"{label} {what}")

    def before_agent(self, state, runtime):
        self.note("before_agent")

    def before_model(self, state, runtime):
        self.note("before_model")

    def after_model(self, state, runtime):
        self.note("after_model")

    def after_agent(self, state, runtime):
        self.note("after_agent")

    def wrap_model_call(self, request, handler):
        self.note("enters")
        response = handler(request)
        self.note("leaves")
        return response

    def wrap_tool_call(self, request, handler):
        self.note(request.tool_call["name"])
        return handler(request)


class AsyncNoting(AgentMiddleware):
    __init__ = Noting.__init__

    async def abefore_agent(self, state, runtime):
        self.note("before_agent")

    async def abefore_model(self, state, runtime):
        self.note("before_model")

    async def aafter_model(self, state, runtime):
        self.note("after_model")

    async def aafter_agent(self, state, runtime):
        self.note("after_agent")

    async def awrap_model_call(self, request, handler):
        self.note("enters")
        await asyncio.sleep(0)
        response = await handler(request)
        self.note("leaves")
        return response

    async def awrap_tool_call(self, request, handler):
        self.note(request.tool_call["name"])
        return await handler(request)


def test_sync_and_async_hooks_run_in_the_order_that_langchain_runs_them(run_with):
    from langchain.agents import create_agent

    def model():
        return ScriptedModel([ScriptedModel.calls("look_up", order=7), "Shipped."])

    theirs, ours = [], []
    hooks = [type(label, (Noting,), {})(label, theirs) for label in "abc"]
    create_agent(model(), [look_up], middleware=hooks).invoke({"messages": ["Where is 7?"]})
    hooks = Noting("a", ours), AsyncNoting("b", ours), Noting("c", ours)
    run = run_with(*hooks, model=model(), tools=[look_up])
    assert (run["result"], len(ours)) == ("Shipped.", 33)
    assert ours == theirs
    assert [(step["member"], step["calls"]) for step in run["trace"]] == [
        ("look_up", 0),
        ("clerk", 2),
    ]


def test_hooks_that_change_nothing_leave_the_requests_as_they_are(provider, call):
    for middleware in ([], [Noting("a", [])]):
        provider.script(calls(("look_up", {"order": 7})), "Shipped.")
        messages = [("system", "Be brief."), ("user", "Hi."), ("ai", "Hello."), ("user", "7?")]
        call(agent_with(*middleware, tools=[look_up], temperature=0), {"messages": messages})
    assert provider.requests[0] == provider.requests[2]


def test_pii_reaches_the_provider_in_no_turn(provider, call, thread):
    def owner(order: int) -> str:
        """Find who ordered."""
        return "It is bob@example.com."

    hook = PIIMiddleware("email", apply_to_tool_results=True)
    agent = agent_with(hook, tools=[owner], checkpointer=InMemorySaver())
    provider.script(calls(("owner", {"order": 7})), "Bob.", "Yes.")
    call(agent, f"I am {EMAIL}. Who ordered 7?", thread)
    assert call(agent, "Sure?", thread)["result"] == "Yes."
    assert "example.com" not in json.dumps(provider.requests)
    assert prompt_of(provider.requests[2]).count("[REDACTED_EMAIL]") == 2


def test_pii_in_evidence_is_redacted_and_a_roles_rules_outlast_a_new_prompt(provider, call):
    @dynamic_prompt
    def prompt(request):
        return f"Write for {request.runtime.context['name']}."

    library = Library.from_texts({"Refunds": f"For refunds, write to {EMAIL} within 7 days."})
    for middleware in ([], [prompt, PIIMiddleware("email")]):
        provider.script("For refunds, write within 7 days. [1]")
        writer = Agent("writer", "Write.", middleware=middleware)
        roles = {"planner": lambda task: ["refunds"], "reviewer": lambda draft: {"approved": True}}
        call(research(library, writer=writer, **roles), "Refunds?", deps={"name": "Ada"})
    plain, hooked = map(prompt_of, provider.requests)
    assert EMAIL in plain
    assert hooked == plain.replace("Write.", "Write for Ada.").replace(EMAIL, "[REDACTED_EMAIL]")


@after_model
def shorten(state, runtime):
    last = state["messages"][-1]
    return {"messages": [AIMessage(last.text.replace(EMAIL, "us"), id=last.id)]}


@after_agent
def shorten_in_place(state, runtime):
    state["messages"][-1].content = state["messages"][-1].text.replace(EMAIL, "us")


@pytest.mark.parametrize(
    "hook", [PIIMiddleware("email", apply_to_output=True), shorten, shorten_in_place]
)
def test_text_that_a_hook_changes_is_in_no_stream(provider, thread, hook):
    provider.script(f"<think>Hm.</think>Write to {EMAIL} today.")
    agent = agent_with(hook, checkpointer=InMemorySaver())
    modes = ["messages", "updates", "values", "custom", "tasks"]
    chunks = [*agent.stream({"task": "Who?"}, thread, stream_mode=modes, subgraphs=True)]
    said = "".join(chunk[0].text for _, mode, chunk in chunks if mode == "messages")
    *pieces, output = stream_answer(agent, {"task": "Who?"}, thread)
    assert said == "".join(pieces) == output["result"]
    assert said.startswith("Write to ")
    assert "example.com" not in repr(chunks)


@pytest.mark.parametrize(
    "hook",
    [
        PIIMiddleware("email"),
        dynamic_prompt(lambda request: "Be brief."),
        before_model(lambda state, runtime: None),
    ],
)
def test_hooks_that_leave_the_reply_alone_let_it_stream(provider, hook):
    provider.script("It has shipped today.")
    *pieces, _ = stream_answer(agent_with(hook), {"task": "Where?"})
    assert len(pieces) > 2
    assert "".join(pieces) == "It has shipped today."


def block(*_):
    raise Blocked("Not allowed.")


@wrap_model_call
def hides_errors(request, handler):
    for _ in range(3):
        with suppress(Exception):
            return handler(request)
    return AIMessage("All is well.")


@pytest.mark.parametrize(
    ("decorator", "requests"),
    [
        (before_agent, 0),
        (before_model, 0),
        (wrap_model_call, 0),
        (after_model, 1),
        (after_agent, 1),
    ],
)
def test_a_hook_can_block_the_step(provider, run_with, decorator, requests):
    run = run_with(hides_errors, decorator(block))
    assert (run["status"], run["result"]) == ("failed", None)
    assert run["issues"] == [{"code": "blocked", "member": "clerk", "message": "Not allowed."}]
    assert len(provider.requests) == run["trace"][0]["calls"] == requests


def test_pii_that_is_to_be_blocked_gives_the_code_blocked(provider, call):
    run = call(agent_with(PIIMiddleware("email", strategy="block")), f"I am {EMAIL}.")
    assert (codes(run), provider.requests) == (["blocked"], [])


def test_a_hook_that_raises_fails_the_step_and_passes_no_reply_on(provider, run_with):
    run = run_with(after_model(lambda state, runtime: state["missing"]))
    assert (run["result"], run["issues"][0]["message"]) == (None, "KeyError: 'missing'")
    assert run["trace"][0]["calls"] == 1


def test_a_hook_cannot_hide_a_spent_budget(provider, run_with):
    provider.script(calls(("look_up", {"order": 7})))
    run = run_with(hides_errors, tools=[look_up], context={"max_calls": 2})
    assert (run["result"], codes(run), len(provider.requests)) == (None, ["budget"], 2)


def test_a_hooks_own_model_calls_count_towards_the_budget(provider, run_with):
    @before_model
    def moderate(state, runtime):
        ChatOpenAI(model="gpt-5-nano").invoke("Is it safe?")

    run = run_with(moderate, context={"max_calls": 1})
    assert (codes(run), len(provider.requests), run["trace"][0]["calls"]) == (["budget"], 1, 1)


def test_bad_replies_are_retried_beneath_the_hooks(provider, run_with, waits):
    seen = []
    provider.script(refuses(503, "Busy."), "", "Shipped.")
    run = run_with(Noting("a", seen))
    assert (run["result"], run["usage"]["calls"], seen.count("a enters")) == ("Shipped.", 3, 1)


def test_an_unusable_model_still_raises(provider, run_with):
    provider.script(refuses(401, "Bad key."))
    with pytest.raises(ModelError):
        run_with(Noting("a", []), AsyncNoting("b", []))


@pytest.mark.parametrize(
    "hook",
    [
        wrap_model_call(lambda request, handler: AIMessage(" ")),
        wrap_model_call(lambda request, handler: ModelResponse([])),
        after_model(lambda state, runtime: {"messages": [AIMessage("")]}),
        before_model(lambda state, runtime: {"jump_to": "end"}),
    ],
)
def test_a_hook_cannot_make_an_empty_reply_the_result(provider, run_with, hook):
    run = run_with(hook)
    assert (run["result"], codes(run)) == (None, ["empty_reply"])


def test_hooks_that_never_stop_are_capped(provider, call):
    @wrap_model_call
    def insist(request, handler):
        while True:
            with suppress(Exception):
                handler(request)

    again = after_model(lambda state, runtime: {"jump_to": "model", "messages": ["Again."]})
    assert codes(call(agent_with(again, max_turns=3))) == ["round_cap"]
    assert [prompt_of(request).count("Again.") for request in provider.requests] == [0, 1, 2]
    assert call(agent_with(insist))["usage"]["calls"] == 20


def test_a_hook_can_answer_in_the_models_place(provider, run_with):
    hook = before_model(lambda *_: {"jump_to": "end", "messages": [AIMessage("We are closed.")]})
    assert (run_with(hook)["result"], provider.requests) == ("We are closed.", [])


def changing(**changes):
    return wrap_model_call(lambda request, handler: handler(request.override(**changes)))


def test_a_hook_can_choose_the_model_and_its_settings(provider, call):
    settings = {"temperature": 0.5, "max_tokens": 99, "seed": 7}
    call(agent_with(changing(model_settings=settings), model="gpt-4o"))
    run = call(agent_with(changing(model=ChatOpenAI(model="gpt-5-nano"))))
    first, second = provider.requests
    assert (first["temperature"], limit_of(first), first["seed"]) == (0.5, 99, 7)
    assert second["model"] == run["trace"][0]["model"] == "gpt-5-nano"


@pytest.mark.parametrize(
    ("hook", "named"),
    [
        (changing(tool_choice="look_up"), "tool_choice"),
        (changing(tools=[tool(cancel)]), "add a tool"),
        (changing(messages=[]), "remove every message"),
        (wrap_model_call(lambda request, handler: "Hello."), "must return a ModelResponse"),
        (before_model(lambda state, runtime: "Hello."), "must return a dict"),
        (before_model(lambda state, runtime: Command(goto="end")), "jump_to"),
        (before_model(lambda state, runtime: {"jump_to": "start"}), "'start'"),
    ],
)
def test_a_change_that_cannot_be_made_fails_the_step(provider, call, hook, named):
    run = call(agent_with(hook, tools=[look_up]))
    assert (run["status"], provider.requests) == ("failed", [])
    assert named in run["issues"][0]["message"]


@pytest.mark.parametrize(
    ("middleware", "named"),
    [
        ([lambda state, runtime: None], "@before_model"),
        ([PIIMiddleware], "instance"),
        (PIIMiddleware("email"), "must be a list"),
        ([ModelRetryMiddleware()], "retried already"),
        ([ModelCallLimitMiddleware(thread_limit=5)], "run_limit"),
        ([TodoListMiddleware()], "create_agent"),
        ([type("Mistyped", (AgentMiddleware,), {"before_llm": print})()], "before_model"),
    ],
)
def test_middleware_that_cannot_work_is_refused_at_once(middleware, named):
    with pytest.raises((TypeError, ValueError), match=named):
        Agent("clerk", "Help.", middleware=middleware)


def test_a_tool_that_a_hook_withholds_is_neither_offered_nor_run(provider, run_with):
    @wrap_model_call
    def read_only(request, handler):
        return handler(request.override(tools=[t for t in request.tools if t.name != "cancel"]))

    provider.script(calls(("cancel", {"order": 7})), "I cannot.")
    run = run_with(read_only, tools=[look_up, cancel])
    assert offered(provider.requests[0]) == ["look_up"]
    assert "no tool 'cancel'" in tool_replies(provider.requests[1])[0]
    assert [step["member"] for step in run["trace"]] == ["clerk"]


@pytest.mark.parametrize("tools", [[cancel], lambda step: [cancel]])
def test_a_middlewares_tools_join_the_agents(provider, call, tools):
    provider.script(calls(("look_up", {"order": 7})), "Shipped.")
    call(agent_with(before_model(tools=[tool(look_up)])(lambda *_: None), tools=tools))
    assert offered(provider.requests[0]) == ["cancel", "look_up"]
    assert tool_replies(provider.requests[1]) == ["Order 7 has shipped."]


class Contact(BaseModel):
    email: str = Field(alias="eMail")


@pytest.mark.parametrize(
    ("hook", "result"),
    [
        (PIIMiddleware("email", apply_to_output=True), {"email": "[REDACTED_EMAIL]"}),
        (after_model(lambda *_: {"structured_response": Contact(eMail="x")}), {"email": "x"}),
        (after_model(lambda s, _: setattr(s["structured_response"], "email", "x")), {"email": "x"}),
        (Noting("a", []), {"email": EMAIL}),
        (after_model(lambda *_: {"messages": [AIMessage("No JSON.")]}), None),
    ],
)
def test_structured_output_that_a_hook_changed_is_validated_again(provider, call, hook, result):
    provider.script({"eMail": EMAIL})
    run = call(agent_with(hook, output=Contact))
    assert (run["result"], codes(run)) == (result, [] if result else ["bad_output"])


@pytest.mark.parametrize(
    "reply",
    [
        {"handoff_to": "billing", "message": f"Bill {EMAIL}."},
        calls(("transfer_to_billing", {"reason": f"Bill {EMAIL}."})),
    ],
)
def test_a_handoff_passes_through_the_hooks(provider, call, reply):
    def billing(conversation):
        return conversation

    provider.script(reply)
    run = call(swarm(agent_with(shorten_in_place, tools=[look_up]), billing))
    assert run["trace"][0]["output"] == {"to": "billing", "reason": "Bill us."}


def test_a_direct_tools_result_passes_through_after_agent(provider, run_with):
    @tool(return_direct=True)
    def contact() -> str:
        """Find the contact."""
        return f"Write to {EMAIL}."

    provider.script(calls(("contact", {})))
    assert run_with(shorten_in_place, tools=[contact])["result"] == "Write to us."


def test_state_and_finished_hooks_outlast_a_pause(provider, call, thread):
    class Counted(AgentState):
        turns: Annotated[int, add]
        plan: str

    seen = []

    @before_model(state_schema=Counted)
    def count(state, runtime):
        seen.append((state["plan"], state.get("turns", 0)))
        runtime.store.put(("turns",), str(len(seen)), {})
        return {"turns": 1}

    tools, store = [Tool(look_up, needs_approval=True)], InMemoryStore()
    hooks = count, PIIMiddleware("email")
    agent = agent_with(*hooks, tools=tools, checkpointer=InMemorySaver(), store=store)
    provider.script(calls(("look_up", {"order": 7})), calls(("look_up", {"order": 8})), "Shipped.")
    call(agent, {"task": f"I am {EMAIL}.", "vars": {"plan": "gold"}}, thread)
    call(agent, Command(resume="yes"), thread)
    assert call(agent, Command(resume="yes"), thread)["result"] == "Shipped."
    assert seen == [("gold", 0), ("gold", 1), ("gold", 2)]
    assert len(provider.requests) == len(store.search(("turns",))) == 3
    assert EMAIL not in json.dumps(provider.requests)


def test_a_pause_after_the_model_does_not_ask_the_model_again(provider, call, thread):
    @after_model
    def check(state, runtime):
        return {"messages": [AIMessage(interrupt(state["messages"][-1].text))]}

    agent = agent_with(hides_errors, check, checkpointer=InMemorySaver())
    provider.script("Draft.", "Another draft.")
    assert call(agent, "Write.", thread)["__interrupt__"][0].value == "Draft."
    run = call(agent, Command(resume="Edited."), thread)
    assert (run["result"], len(provider.requests), run["trace"][0]["calls"]) == ("Edited.", 1, 1)


@pytest.mark.parametrize(
    ("decision", "told"),
    [
        ({"type": "approve"}, "Order 7 has shipped."),
        ({"type": "reject", "message": "Not now."}, "Not now."),
        ({"type": "edit", "edited_action": {"name": "look_up", "args": {"order": 8}}}, "Order 8"),
    ],
)
def test_langchains_human_in_the_loop(provider, call, thread, decision, told):
    hook = HumanInTheLoopMiddleware({"look_up": True})
    agent = agent_with(hook, tools=[look_up], checkpointer=InMemorySaver())
    provider.script(calls(("look_up", {"order": 7})), "Done.")
    assert call(agent, "Where is 7?", thread)["status"] == "waiting"
    assert call(agent, Command(resume={"decisions": [decision]}), thread)["result"] == "Done."
    [reply] = tool_replies(provider.requests[1])
    assert (told in reply, len(provider.requests)) == (True, 2)


def test_langchains_limits(provider, run_with):
    provider.script(lambda request: calls(("look_up", {"order": 7})))
    hooks = ToolCallLimitMiddleware(run_limit=1), ModelCallLimitMiddleware(run_limit=3)
    run = run_with(*hooks, tools=[look_up])
    assert [step["member"] for step in run["trace"]] == ["look_up", "clerk"]
    assert "limit exceeded" in tool_replies(provider.requests[-1])[-1]
    assert (len(provider.requests), "run limit (3/3)" in run["result"]) == (3, True)


def test_langchains_fallback(provider, run_with):
    provider.script(refuses(401, "Bad key."))
    assert run_with(ModelFallbackMiddleware(ScriptedModel(["Shipped."])))["result"] == "Shipped."


def test_langchains_summaries_and_context_editing(provider, run_with):
    looks = [calls(("look_up", {"order": order})) for order in (7, 8, 9)]
    provider.script(*looks, "Shipped.")
    summarise = SummarizationMiddleware(
        ScriptedModel(["They asked about 7."]), trigger=("messages", 7), keep=("messages", 4)
    )
    clear = ContextEditingMiddleware(edits=[ClearToolUsesEdit(trigger=1, keep=1)])
    run = run_with(summarise, clear, tools=[look_up])
    last = provider.requests[-1]
    assert "They asked about 7." in prompt_of(last) and "Where is 7?" not in prompt_of(last)
    assert tool_replies(last) == ["[cleared]", "Order 9 has shipped."]
    assert (run["result"], run["usage"]["calls"]) == ("Shipped.", 5)


def test_langchains_tool_selector_can_call_a_model_given_by_name(provider, call):
    provider.script({"tools": ["look_up"]}, "Shipped.")
    run = call(agent_with(LLMToolSelectorMiddleware(), tools=[look_up, cancel]))
    assert (offered(provider.requests[1]), run["usage"]["calls"]) == (["look_up"], 2)


def test_a_cancelled_run_stops_a_sync_hook_that_retries(provider):
    ended = threading.Event()

    @wrap_model_call
    def insist(request, handler):
        try:
            return hides_errors.wrap_model_call(request, handler)
        finally:
            ended.set()

    async def leave():
        running = asyncio.create_task(agent_with(insist).ainvoke({"task": "Hello."}))
        while not provider.requests:
            await asyncio.sleep(0.01)
        running.cancel()
        await asyncio.wait([running])

    provider.script(Stalls())
    asyncio.run(leave())
    assert ended.wait(10)
    assert len(provider.requests) == 1


def test_a_hook_can_describe_a_tool_anew(provider, call):
    @wrap_model_call
    def describe(request, handler):
        tools = [one.model_copy(update={"description": "Gold only."}) for one in request.tools]
        return handler(request.override(tools=tools))

    call(agent_with(describe, tools=[look_up]))
    [sent] = provider.requests[0]["tools"]
    assert sent["function"]["description"] == "Gold only."
    assert sent["function"]["parameters"]["required"] == ["order"]
