"""`rolegraph serve` as a real process, called by the SDKs' own clients."""

import asyncio
import re
from contextlib import contextmanager

import httpx
import pytest
from a2a import client, helpers, types
from mcp import ClientSession
from mcp.client.streamable_http import streamable_http_client

from rolegraph.graphs import pipeline, review_loop
from rolegraph.nodes import RemoteAgent

from command import Command, rolegraph
from crashing import TEAMS
from members import codes, says
from provider import Stalls, growing_limits, prompt_of, refuses

TOKEN = "a-token-of-some-length"


@contextmanager
def serving(name, *words, **environment):
    with Command("serve", f"{TEAMS}:{name}", "--port", "0", *words, **environment) as server:
        yield re.search(r"A2A at (\S+)", server.stderr.readline())[1]


def by_a2a(url, text, **fields):
    async def send():
        async with httpx.AsyncClient(timeout=60) as http:
            agent = await client.create_client(
                url, client.ClientConfig(streaming=False, httpx_client=http)
            )
            message = helpers.new_text_message(text, role=types.Role.ROLE_USER, **fields)
            request = types.SendMessageRequest(message=message, metadata={"max_calls": 99})
            return [reply async for reply in agent.send_message(request)][-1].task

    return asyncio.run(send())


def by_mcp(url, **arguments):
    async def send():
        async with (
            streamable_http_client(f"{url}/mcp") as (read, write, *_),
            ClientSession(read, write) as mcp,
        ):
            await mcp.initialize()
            [tool] = (await mcp.list_tools()).tools
            return (await mcp.call_tool(tool.name, arguments)).model_dump(by_alias=True)

    return asyncio.run(send())


def test_both_clients_call_a_team_and_neither_can_raise_its_budget(provider):
    with serving("writer", "--max-calls", "1") as url:
        task = by_a2a(url, "First.")
        assert helpers.get_artifact_text(task.artifacts[0]) == "Hello."
        by_a2a(url, "Second.", context_id=task.context_id)
        assert "First." in prompt_of(provider.requests[1])
        assert by_mcp(url, task="Go.")["structuredContent"]["result"] == "Hello."

        provider.script("")
        assert "max_calls=1" in helpers.get_message_text(by_a2a(url, "Go.").status.message)
        reply = by_mcp(url, task="Go.", max_calls=99, context={"max_calls": 99})
        assert (reply["isError"], len(provider.requests)) == (True, 5)

        provider.script(refuses(401, "Bad key."))
        assert provider.url not in by_mcp(url, task="Go.")["content"][0]["text"]


def test_without_a_token_only_this_machine_and_only_small_requests(provider):
    with serving("lengths") as url:
        assert by_mcp(url, task="Go.", items=["ab"])["structuredContent"]["result"] == [2]
        for headers in ({"Host": "site.example"}, {"Origin": "https://site.example"}):
            assert httpx.post(url, json={}, headers=headers).status_code == 403
        assert httpx.post(url, content=b"x" * 1_000_001).status_code == 413
        assert httpx.post(f"{url}/mcp", content=iter([b"x" * 500_001] * 2)).status_code == 413
    done = rolegraph("serve", f"{TEAMS}:lengths", "--host", "0.0.0.0")
    assert done.returncode == 1
    assert "ROLEGRAPH_TOKEN" in done.stderr


def test_a_remote_agent_is_a_member_and_needs_the_token(provider, call):
    with serving("writer", ROLEGRAPH_TOKEN=TOKEN) as url:
        assert httpx.post(f"{url}/mcp", json={}).status_code == 401
        assert codes(call(pipeline(RemoteAgent("far", url, token="wrong")))) == ["error"]
        far = RemoteAgent("far", url, token=TOKEN)
        provider.script({"score": 9, "comment": "Good."})
        run = call(review_loop(says("writer", "The draft."), far))
        assert (run["status"], run["reviews"][0]["score"]) == ("success", 9)
        assert "The draft." in prompt_of(provider.requests[0])
        provider.script("")
        assert codes(call(pipeline(far))) == ["empty_reply"]
        provider.script(Stalls(trickle=True))
        provider.requests.clear()
        for seconds in growing_limits():
            assert codes(call(pipeline(far), call_timeout=seconds)) == ["timeout"]
            if provider.requests:
                break
        # The remote task is cancelled, and with it the request to its model.
        assert provider.hung_up.wait(20)


@pytest.mark.parametrize("words", [(), ("--callers-answer",)])
def test_a_caller_answers_for_a_person_only_if_allowed(provider, words):
    with serving("signed", *words) as url:
        task = by_a2a(url, "Go.")
        assert task.status.state == types.TaskState.TASK_STATE_INPUT_REQUIRED
        state = by_a2a(url, "yes", task_id=task.id, context_id=task.context_id).status.state
    assert types.TaskState.Name(state) == f"TASK_STATE_{'COMPLETED' if words else 'REJECTED'}"
    assert rolegraph("resume", task.metadata["run_id"]).returncode == (0 if words else 4)
