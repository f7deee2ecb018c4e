"""Pauses, cancellation and shutdown, over A2A and MCP, against a real server process."""

import asyncio
import signal
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import httpx
import mcp
import pytest
from a2a import client, helpers, types

from rolegraph.runs import Runs

from clients import (
    BAD_TYPE,
    NOT_CANCELABLE,
    UNSUPPORTED,
    Client,
    eventually,
    result_of,
    server,
    state_of,
)
from command import rolegraph
from crashing import asker, stall_once_at
from provider import calls, prompt_of, refuses


@pytest.fixture
def payments(provider, tmp_path, monkeypatch):
    """The cashier asks to pay. This gives how often it has."""
    monkeypatch.setenv("PAYMENTS", str(path := tmp_path / "payments"))
    provider.script(calls(("pay", {})), "Paid.")
    path.touch()
    return lambda: path.read_text().count("paid")


@pytest.fixture
def pool():
    with ThreadPoolExecutor() as pool:
        yield pool


def asked(provider):
    return Counter(map(asker, provider.requests))


def test_a_task_that_the_operator_resumes_completes_for_its_caller(payments):
    with server("cashier") as process:
        caller = Client(process)
        task = caller.send("Pay.")
        assert state_of(caller.send("yes", taskId=task["id"])) == "rejected"
        events = caller.events("SubscribeToTask", id=task["id"])
        assert (state_of(next(events)["task"]), payments()) == ("input_required", 0)
        assert rolegraph("resume", task["metadata"]["run_id"], "--answer", "yes").returncode == 0
        *_, artifact, status = events
        assert artifact["artifactUpdate"]["artifact"]["parts"][0]["text"] == "Paid."
        assert state_of(status["statusUpdate"]) == state_of(caller.get(task)) == "completed"
        assert caller.call("SubscribeToTask", id=task["id"])["code"] == UNSUPPORTED
        assert caller.call("CancelTask", id=task["id"])["code"] == NOT_CANCELABLE
    assert payments() == 1


def test_a_task_that_is_cancelled_and_then_approved_does_not_run_the_tool(payments):
    with server("cashier", "--callers-answer") as process:
        caller = Client(process)
        task = caller.send("Pay.")
        assert state_of(caller.call("CancelTask", id=task["id"])) == "canceled"
        assert "cancelled" in rolegraph("resume", task["id"], "--answer", "yes").stderr
        assert caller.send("yes", taskId=task["id"])["code"] == UNSUPPORTED
        assert "not waiting" in caller.tool("cashier_answer", run_id=task["id"], answer="yes")
        assert (state_of(caller.get(task)), payments()) == ("canceled", 0)


def test_of_many_approvals_at_once_one_is_used(payments, pool):
    with server("cashier", "--callers-answer") as process:
        caller = Client(process)
        task = caller.send("Pay.")
        replies = [*pool.map(lambda _: caller.send("yes", taskId=task["id"]), range(5))]
    assert (["artifacts" in reply for reply in replies].count(True), payments()) == (1, 1)


def test_a_second_message_or_a_file_is_used_or_refused(provider):
    reached = stall_once_at(provider, "second")
    with server("relay") as process:
        caller = Client(process)
        task = caller.send("Go.", wait=False)
        assert reached.wait(60)
        assert caller.send("And this.", taskId=task["id"])["code"] == UNSUPPORTED
        for file in ({"raw": "aGk=", "filename": "a.txt"}, {"url": f"{provider.url}/a.pdf"}):
            assert caller.send("Read it.", file)["code"] == BAD_TYPE
        assert caller.ids() == [task["id"]]

        beside = caller.send("Also.", {"data": {"order": "A-17"}}, contextId=task["contextId"])
        assert (state_of(beside), "A-17" in prompt_of(provider.requests[-1])) == ("completed", True)
        assert caller.ids(status="TASK_STATE_WORKING") == [task["id"]]
        page = caller.call("ListTasks", pageSize=1)
        assert (page["tasks"][0]["id"], page["totalSize"]) == (beside["id"], 2)
        assert caller.ids(pageToken=page["nextPageToken"]) == [task["id"]]

        assert state_of(caller.call("CancelTask", id=task["id"])) == "canceled"
        assert provider.hung_up.wait(20)
    assert asked(provider) == {"first": 2, "second": 2, "third": 1}


@pytest.mark.parametrize("protocol", ["1.0", "0.3"])
def test_the_sdks_client_streams_a_task(provider, protocol):
    async def stream(url):
        async with httpx.AsyncClient(timeout=60) as http:
            card = await client.A2ACardResolver(http, url).get_agent_card()
            del card.supported_interfaces[protocol == "1.0"]
            agent = await client.create_client(card, client.ClientConfig(httpx_client=http))
            message = helpers.new_text_message("Go.", role=types.Role.ROLE_USER)
            return [e async for e in agent.send_message(types.SendMessageRequest(message=message))]

    with server("relay") as process:
        task, artifact, status = asyncio.run(stream(process.url))
    assert task.task.status.state == types.TaskState.TASK_STATE_WORKING
    assert helpers.get_artifact_text(artifact.artifact_update.artifact) == "Hello."
    assert status.status_update.status.state == types.TaskState.TASK_STATE_COMPLETED


def test_an_mcp_notice_of_cancellation_stops_only_its_own_call(provider, pool):
    reached = stall_once_at(provider, "second")
    with server("relay") as process:
        caller, other = Client(process).open_session(), Client(process).open_session()
        call = pool.submit(caller.tool, "relay", task="Go.")
        assert reached.wait(60)
        other.cancel_tool()
        assert other.tool("relay", task="Go.")["result"] == "From third."
        assert not call.done()
        caller.cancel_tool()
        assert "cancelled" in call.result()
        assert provider.hung_up.wait(20)
    assert [run["status"] for run in Runs().all()] == ["success", "cancelled"]
    assert asked(provider)["third"] == 1


@pytest.mark.skipif(not hasattr(mcp, "Client"), reason="Needs version 2 of mcp.")
@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_the_sdks_client_cancels_an_mcp_call(provider, mode):
    async def call_and_cancel(url):
        async with mcp.Client(f"{url}/mcp", mode=mode) as session:
            call = asyncio.create_task(session.call_tool("relay", {"task": "Go."}))
            assert await asyncio.to_thread(reached.wait, 60)
            call.cancel()
            assert await asyncio.to_thread(provider.hung_up.wait, 20)

    reached = stall_once_at(provider, "second")
    with server("relay") as process:
        asyncio.run(call_and_cancel(process.url))
        eventually(lambda: Runs().all()[0]["status"] == "cancelled")
    assert asked(provider) == {"first": 1, "second": 1}


@pytest.mark.parametrize("by", ["caller", "operator"])
def test_a_pause_over_mcp_can_be_answered_after_a_restart(payments, by):
    words = ["--callers-answer"] * (by == "caller")
    with server("cashier", *words) as process:
        run = Client(process).tool("cashier", task="Pay.")
    assert (run["status"], "question" in run) == ("waiting", by == "caller")
    with server("cashier", *words) as process:
        if by == "caller":
            run = Client(process).tool("cashier_answer", run_id=run["run_id"], answer="yes")
        else:
            rolegraph("resume", run["run_id"], "--answer", "yes")
            run = Client(process).tool("cashier", run_id=run["run_id"])
    assert (run["result"], payments()) == ("Paid.", 1)


def test_on_sigterm_calls_in_progress_finish_and_new_ones_are_refused(provider, pool):
    release = threading.Event()
    provider.script(lambda _: release.wait(60) and "Done.")
    with server("relay", "--grace-seconds", "60", "--max-runs", "2") as process:
        caller = Client(process)
        calls = [pool.submit(caller.send, "Go."), pool.submit(caller.tool, "relay", task="Go.")]
        eventually(lambda: len(provider.requests) == 2)
        process.send_signal(signal.SIGTERM)
        eventually(lambda: "shutting down" in str(caller.send("More.")))
        # This outlasts the half second in which a signal would end a stream.
        provider.closing.wait(1)
        release.set()
        assert result_of(calls[0].result()) == calls[1].result()["result"] == "Done."
        assert process.finish().returncode == -signal.SIGTERM


@pytest.mark.parametrize("protocol", ["a2a", "mcp"])
def test_a_call_that_outlasts_sigterm_goes_on_at_the_next_server(provider, pool, protocol):
    reached = stall_once_at(provider, "second")
    with server("relay", "--grace-seconds", "0") as process:
        caller = Client(process)
        call = pool.submit(
            lambda: caller.send("Go.") if protocol == "a2a" else caller.tool("relay", task="Go.")
        )
        assert reached.wait(60)
        process.send_signal(signal.SIGTERM)
        told, [run] = call.result(), Runs().all()
        assert "Traceback" not in process.finish().stderr
    assert run["id"] in str(told)
    with server("relay") as process:
        if protocol == "a2a":
            assert state_of(told) == "working"
            eventually(lambda: state_of(Client(process).get(told)) == "completed")
        assert Client(process).tool("relay", run_id=run["id"])["result"] == "From third."
    assert asked(provider) == {"first": 1, "second": 2, "third": 1}


def test_a_killed_servers_task_goes_on_and_a_fault_waits_for_the_operator(provider):
    reached = stall_once_at(provider, "second")
    with server("relay") as process:
        task = Client(process).send("Go.", wait=False)
        assert reached.wait(60)
    provider.script(refuses(402, "Pay."))
    with server("relay") as process:
        caller = Client(process)
        eventually(lambda: state_of(caller.get(task)) == "rejected")
        assert (provider.url not in str(caller.get(task)), len(provider.requests)) == (True, 3)
        provider.script("Done.")
        assert rolegraph("resume", task["id"]).returncode == 0
        assert result_of(caller.get(task)) == "Done."


def test_a_whole_number_in_a_data_part_stays_whole(provider):
    with server("relay") as process:
        Client(process).send("Find it.", {"data": {"orders": [12345, 0.5]}})
    assert "[12345, 0.5]" in provider.requests[0]["messages"][-1]["content"]
