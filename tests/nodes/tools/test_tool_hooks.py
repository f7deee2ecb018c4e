import json

import pytest
from langchain.agents.middleware import (
    PIIMiddleware,
    ToolErrorMiddleware,
    ToolRetryMiddleware,
    wrap_tool_call,
)
from langchain_core.messages import ToolMessage
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command, interrupt

from rolegraph.graphs import pipeline
from rolegraph.nodes import Agent, Blocked, Tool

from provider import calls, prompt_of, tool_replies

PNG = b"\x89PNG\r\n\x1a\n" + bytes(8)


@pytest.fixture
def paid():
    return []


@pytest.fixture(params=["function", "langchain", "member", "team"])
def pay(request, paid):
    """A tool of each kind, as the first arguments of `Tool`."""

    def pay(task: str) -> str:
        """Pay."""
        paid.append(task)
        return f"Paid {task} to ada@example.com."

    return {
        "function": {"tool": pay},
        "langchain": {"tool": tool(pay)},
        "member": {"tool": pay, "inherit": False},
        "team": {"tool": pipeline(pay, name="pay")},
    }[request.param]


def cashier(provider, given, *middleware):
    provider.script(calls(("pay", {"task": "5"})), "Done.")
    saver = InMemorySaver()
    return Agent("cashier", "Pay.", tools=[given], middleware=middleware, checkpointer=saver)


def test_a_hook_changes_a_calls_arguments_and_its_result(provider, call, thread, pay, paid):
    @wrap_tool_call
    def in_euros(request, handler):
        changed = {**request.tool_call, "args": {"task": f"5 {request.runtime.context}"}}
        return handler(request.override(tool_call=changed))

    redact = PIIMiddleware("email", apply_to_tool_results=True)
    agent = cashier(provider, Tool(**pay), in_euros, redact)
    assert call(agent, "Pay 5.", thread, deps="EUR")["status"] == "success"
    call(agent, "Did you?", thread)
    assert paid == ["5 EUR"]
    for request in provider.requests[1:]:
        assert tool_replies(request) == ["Paid 5 EUR to [REDACTED_EMAIL]."]


@pytest.mark.parametrize("wrap", [lambda function: function, tool])
def test_a_result_that_a_hook_changes_is_in_no_stream_or_trace(provider, thread, wrap):
    def pay(task: str) -> str:
        """Pay."""
        return "Paid ada@example.com."

    agent = cashier(provider, wrap(pay), PIIMiddleware("email", apply_to_tool_results=True))
    modes = ["messages", "updates", "values", "custom", "tasks"]
    shown = repr([*agent.stream({"task": "Pay."}, thread, stream_mode=modes, subgraphs=True)])
    assert "[REDACTED_EMAIL]" in shown
    assert "example.com" not in shown


def test_a_hook_can_answer_in_the_tools_place(provider, call, thread, pay, paid):
    hook = wrap_tool_call(lambda request, _: ToolMessage("Paid before.", tool_call_id="any"))
    call(cashier(provider, Tool(**pay), hook), "Pay 5.", thread)
    assert (paid, tool_replies(provider.requests[1])) == ([], ["Paid before."])


def test_a_hook_that_blocks_a_call_ends_the_agents_step(provider, call, thread, pay, paid):
    @wrap_tool_call
    def refuse(request, handler):
        raise Blocked("No payments.")

    run = call(cashier(provider, Tool(**pay), ToolRetryMiddleware(), refuse), "Pay 5.", thread)
    assert run["issues"] == [{"code": "blocked", "member": "cashier", "message": "No payments."}]
    assert (run["status"], paid, len(provider.requests)) == ("failed", [], 1)


def test_a_tool_that_raises_blocked_is_not_tried_again(provider, call, thread, paid):
    def pay(task: str) -> str:
        """Pay."""
        paid.append(task)
        raise Blocked("Over the limit.")

    run = call(cashier(provider, pay), "Pay 5.", thread)
    assert (run["issues"][0]["code"], paid) == ("blocked", ["5"])


@pytest.mark.parametrize("returns", [lambda: 1 / 0, lambda: None])
def test_a_broken_hook_runs_once_and_lets_no_result_through(
    provider, call, thread, pay, paid, returns
):
    hook = wrap_tool_call(lambda request, handler: handler(request) and returns())
    call(cashier(provider, Tool(**pay), hook), "Pay 5.", thread)
    [told] = tool_replies(provider.requests[1])
    assert (paid, told.startswith("Error: "), "ada" in told) == (["5"], True, False)


@wrap_tool_call
def confirm(request, handler):
    reply = handler(request)
    return ToolMessage(f"{reply.text} {interrupt('Right?')}", tool_call_id=reply.tool_call_id)


@wrap_tool_call
async def confirm_async(request, handler):
    reply = await handler(request)
    return ToolMessage(f"{reply.text} {interrupt('Right?')}", tool_call_id=reply.tool_call_id)


@wrap_tool_call
def twice(request, handler):
    handler(request)
    return handler(request)


@pytest.mark.parametrize("hook", [confirm, confirm_async])
@pytest.mark.parametrize("repeatable", [True, False])
def test_an_approved_tool_runs_once_whatever_its_hooks_do(
    provider, call, thread, pay, paid, hook, repeatable
):
    given = Tool(**pay, needs_approval=True, repeatable=repeatable)
    agent = cashier(provider, given, hook, twice)
    assert (call(agent, "Pay 5.", thread)["status"], paid) == ("waiting", [])
    assert call(agent, Command(resume="yes"), thread)["__interrupt__"][0].value == "Right?"
    assert call(agent, Command(resume="Checked."), thread)["result"] == "Done."
    assert (paid, len(provider.requests)) == (["5"], 2)
    assert tool_replies(provider.requests[1]) == ["Paid 5 to ada@example.com. Checked."]


def test_a_pause_after_an_ordinary_tool_does_not_run_it_again(provider, call, thread, pay, paid):
    agent = cashier(provider, Tool(**pay), confirm)
    call(agent, "Pay 5.", thread)
    assert (call(agent, Command(resume="Checked."), thread)["result"], paid) == ("Done.", ["5"])


@pytest.mark.parametrize(("repeatable", "runs"), [(True, 4), (False, 1)])
def test_a_retrying_hook_repeats_only_a_repeatable_tool(
    provider, call, thread, paid, waits, repeatable, runs
):
    def pay(task: str) -> str:
        """Pay."""
        paid.append(task)
        if len(paid) < 4:
            raise ConnectionError("The bank is down.")
        return "Paid."

    retry = ToolRetryMiddleware(initial_delay=0, retry_on=(ConnectionError,), on_failure="error")
    explain = ToolErrorMiddleware(lambda error, request: f"Say sorry. {error}")
    call(cashier(provider, Tool(pay, repeatable=repeatable), explain, retry), "Pay 5.", thread)
    told = "Paid." if repeatable else "Error: Say sorry. The bank is down."
    assert (len(paid), tool_replies(provider.requests[1])) == (runs, [told])


@pytest.mark.parametrize("hook", [twice, PIIMiddleware("email", apply_to_tool_results=True)])
def test_data_and_images_pass_through_hooks(provider, call, thread, hook):
    def pay(task: str) -> dict:
        """Pay."""
        return {"receipt": PNG, "to": "ada@example.com"}

    call(cashier(provider, pay, hook), "Pay 5.", thread)
    assert json.loads(tool_replies(provider.requests[1])[0])["receipt"] == "[image 1]"
    assert "data:image/png" in prompt_of(provider.requests[1])


def test_more_hooked_calls_than_slots_all_run(provider, call, thread, pay, paid):
    agent = cashier(provider, Tool(**pay), wrap_tool_call(lambda request, run: run(request)))
    provider.script(calls(*(("pay", {"task": str(n)}) for n in range(6))), "Done.")
    call(agent, "Pay all.", thread, max_concurrency=2, run_timeout=20)
    assert sorted(paid) == list("012345")
