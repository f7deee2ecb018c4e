"""Against a real MCP server over stdio."""

import os
import sys

import pytest

from rolegraph.nodes import Agent, MCPServer

from provider import calls, tool_replies

SERVER = """
import os
from mcp.server.fastmcp import FastMCP

server = FastMCP("tally", log_level="CRITICAL")
total = 0

@server.tool()
def add(amount: int) -> int:
    '''Add to the running total.'''
    global total
    total += amount
    return total

@server.tool()
def fail() -> str:
    raise ValueError("Out of paper.")

@server.tool()
def process() -> int:
    return os.getpid()

server.run()
"""


def test_one_connection_serves_every_run_and_is_closed(provider, call):
    with MCPServer(sys.executable, "-c", SERVER) as server:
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


@pytest.mark.parametrize("command", [("no-such-command",), (sys.executable, "-c", "pass")])
def test_a_server_that_does_not_start_is_named(command):
    with pytest.raises(ConnectionError, match="MCP server"):
        MCPServer(*command, timeout=20)
