"""Against a real MCP server, over stdio and over HTTP."""

import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from rolegraph.nodes import Agent, MCPServer

from provider import calls, refuses, tool_replies

SERVER = Path(__file__).with_name("tally_server.py")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


@contextmanager
def listening(port):
    with subprocess.Popen([sys.executable, SERVER, str(port)]) as process:
        try:
            while True:
                assert process.poll() is None
                with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.05)
            yield
        finally:
            process.kill()


def replies(provider, server, *asked):
    provider.script(calls(*asked), "Done.")
    assert Agent("clerk", "Work.", tools=[server]).invoke({"task": "Go."})["status"] == "success"
    return tool_replies(provider.requests[-1])


def test_one_connection_serves_every_run_and_is_closed(provider, call):
    with MCPServer(sys.executable, SERVER) as server:
        agent = Agent("clerk", "Work.", tools=[server])
        for _ in range(2):
            provider.script(calls(("add", {"amount": 2}), ("fail", {}), ("process", {})), "Done.")
            assert call(agent)["status"] == "success"
    total, error, process = tool_replies(provider.requests[-1])
    assert total == "4"
    assert "Out of paper." in error
    assert "running total" in provider.requests[0]["tools"][0]["function"]["description"]
    with pytest.raises(ProcessLookupError):
        os.kill(int(process), 0)
    assert "closed" in replies(provider, server, ("add", {"amount": 2}))[0]


def test_structured_content_links_and_images_are_passed_on(provider):
    with MCPServer(sys.executable, SERVER) as server:
        [reply] = replies(provider, server, ("report", {"config": "care"}))
    said = ["Made with care.", "[rows](file:///rows.csv)", "A note.", "[image 1]", '{"n": 3}']
    assert reply.splitlines() == said
    image = provider.requests[-1]["messages"][-1]["content"][-1]
    assert image["image_url"]["url"] == "data:image/png;base64,AAAA"


def test_a_command_that_dies_is_started_again_and_its_call_is_not_repeated(provider, tmp_path):
    log = tmp_path / "log"
    with MCPServer(sys.executable, SERVER) as server:
        assert replies(provider, server, ("add", {"amount": 2})) == ["2"]
        assert "MCP server" in replies(provider, server, ("crash", {"log": str(log)}))[0]
        assert replies(provider, server, ("add", {"amount": 2})) == ["2"]
    assert log.read_text() == "ran\n"


def test_a_server_at_a_url_restarts_and_is_down_for_a_while(provider):
    port, add = free_port(), ("add", {"amount": 2})
    with listening(port):
        server = MCPServer(f"http://127.0.0.1:{port}/mcp")
        assert replies(provider, server, add) == ["2"]
    with server:
        with listening(port):
            assert sorted(replies(provider, server, add, add, add)) == ["2", "4", "6"]
        assert "MCP server" in replies(provider, server, add)[0]
        with listening(port):
            assert replies(provider, server, add) == ["2"]


@pytest.mark.parametrize("command", [("no-such-command",), (sys.executable, "-c", "pass")])
def test_a_server_that_does_not_start_is_named(command):
    with pytest.raises(ConnectionError, match="MCP server"):
        MCPServer(*command, timeout=20)


def test_an_error_shows_no_key(provider):
    provider.script(refuses(401, "No."))
    with pytest.raises(ConnectionError, match="MCP server") as raised:
        MCPServer(f"{provider.url}/mcp?k=short", timeout=20)
    assert "short" not in str(raised.value)
