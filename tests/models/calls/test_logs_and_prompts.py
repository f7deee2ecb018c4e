import json
import logging
import subprocess
import sys

from langchain_core.output_parsers import StrOutputParser
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command
from pydantic import BaseModel

from rolegraph.graphs import pipeline
from rolegraph.nodes import Agent, Tool

from provider import Says, calls, limit_of, refuses


class Verdict(BaseModel):
    days: int


def eventful_run(provider, call, **context):
    """An outage, a fallback, a tool that raises once, and a reply that has to be repaired."""
    tries = []

    def look_up(order: str) -> str:
        """Find an order."""
        tries.append(order)
        if len(tries) == 1:
            raise ConnectionError("secret error")
        return f"secret result, by {provider.key}"

    provider.script(
        refuses(503, "secret outage"),
        refuses(401, f"Bad key {provider.key}."),
        calls(("look_up", {"order": "secret argument"})),
        Says('{"days": "secret"}', message={"reasoning_content": "secret thoughts"}),
        {"days": 7},
    )
    options = {"tools": [look_up], "output": Verdict, "temperature": 0}
    agent = Agent("clerk", "secret orders", fallback_models=["gpt-4o"], **options)
    return call(agent, "secret task", **context)


def logged(caplog, level):
    ours = [r for r in caplog.records if r.name in ("rolegraph.models", "rolegraph.tools")]
    return [record.getMessage() for record in ours if record.levelno == level]


def test_the_log_tells_of_calls_retries_fallbacks_and_tools_without_their_text(
    provider, call, caplog, waits
):
    with caplog.at_level(logging.INFO, "rolegraph"):
        assert eventful_run(provider, call)["result"] == {"days": 7}
    assert logged(caplog, logging.WARNING)[:4] == [
        "clerk: gpt-5-mini failed (busy, HTTP 503)",
        "clerk: gpt-5-mini failed (fatal, HTTP 401)",
        "clerk: falling back to gpt-4o",
        "look_up raised ConnectionError, and is tried again",
    ]
    assert "clerk: gpt-4o failed (bad_output)" in logged(caplog, logging.WARNING)
    told = "\n".join(logged(caplog, logging.INFO))
    assert told.count("with 10 tokens in and 5 out") == 3
    assert "asking gpt-5-mini again" in told and "clerk called look_up: success" in told
    assert "secret" not in caplog.text


def test_debug_has_the_text_but_no_key(provider, call, caplog, waits):
    with caplog.at_level(logging.DEBUG, "rolegraph"):
        eventful_run(provider, call)
    told = "\n".join(logged(caplog, logging.DEBUG))
    assert all(f"secret {what}" in told for what in ("task", "outage", "argument", "result"))
    assert provider.key not in caplog.text


def test_the_log_is_silent_until_it_is_configured(provider):
    agent = "Agent('a', 'Help.').invoke({'task': 'Hi.'})"
    provider.script("", "Hello.")
    code = f"from rolegraph.nodes import Agent; print({agent}['usage']['calls'])"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("2\n", "")


def test_the_trace_has_every_request_as_it_was_sent_and_what_came_back(provider, call, waits):
    run = eventful_run(provider, call, trace_prompts=True)
    exchanges = run["trace"][-1]["exchanges"]
    for exchange, sent in zip(exchanges, provider.requests, strict=True):
        kept = exchange["request"]
        on_wire = json.loads(json.dumps(sent["messages"]).replace(provider.key, "***"))
        assert [(m["role"], m["content"]) for m in kept["messages"]] == [
            (m["role"], m["content"] or "") for m in on_wire
        ]
        assert (exchange["model"], kept["max_tokens"]) == (sent["model"], limit_of(sent))
        for option in ("tools", "response_format", "temperature"):
            assert kept.get(option) == sent.get(option)
    outage, _, call_made, misfit, answer = exchanges
    assert (outage["reply"], "secret outage" in outage["fault"]) == (None, True)
    assert call_made["reply"]["tool_calls"][0]["args"] == {"order": "secret argument"}
    assert misfit["reply"]["reasoning_content"] == "secret thoughts"
    assert "not a valid Verdict" in misfit["fault"]
    assert (answer["reply"]["content"], "fault" in answer) == ('{"days": 7}', False)
    assert provider.key not in json.dumps(exchanges)


def test_prompts_are_kept_only_on_request_and_through_a_pause(provider, call, thread):
    def ask(**context):
        tools = [Tool(lambda: "Paid.", name="pay", needs_approval=True)]
        agent = Agent("clerk", "Help.", tools=tools, checkpointer=InMemorySaver())
        provider.script(calls(("pay", {})), "Done.")
        call(agent, "Pay.", thread, **context)
        return call(agent, Command(resume="yes"), thread)["trace"][-1]

    assert "exchanges" not in ask()
    assert len(ask(trace_prompts=True)["exchanges"]) == 2


def test_a_users_call_with_metadata_of_its_own_is_counted_once(provider, call):
    chat = ChatOpenAI(model="gpt-4o")

    def ask(task):
        chat.invoke(task, {"metadata": {"user": "ada"}})
        return (chat | StrOutputParser()).invoke(task, {"metadata": {"user": "ada"}})

    inner = pipeline(ask)
    run = call(pipeline(lambda task: inner.invoke({"task": task})["result"]))
    assert run["usage"]["calls"] == sum(step["calls"] for step in run["trace"]) == 2
