"""An MCP server, on either version of the package. Given a port, it serves HTTP there."""

import os
import sys

from mcp import types

try:
    from mcp.server.mcpserver import MCPServer as Server
    from mcp.server.mcpserver.exceptions import ToolError
except ImportError:
    from mcp.server.fastmcp import FastMCP as Server
    from mcp.server.fastmcp.exceptions import ToolError

server = Server("tally", log_level="CRITICAL")
total = 0


@server.tool()
def add(amount: int) -> int:
    """Add to the running total."""
    global total
    total += amount
    return total


@server.tool()
def fail() -> str:
    raise ToolError("Out of paper.")


@server.tool()
def process() -> int:
    return os.getpid()


@server.tool()
def crash(log: str) -> str:
    with open(log, "a") as file:
        file.write("ran\n")
    os._exit(1)


@server.tool()
def report(config: str) -> types.CallToolResult:
    content = [
        {"type": "text", "text": f"Made with {config}."},
        {"type": "resource_link", "name": "rows", "uri": "file:///rows.csv"},
        {"type": "resource", "resource": {"uri": "file:///note.txt", "text": "A note."}},
        {"type": "image", "data": "AAAA", "mimeType": "image/png"},
    ]
    return types.CallToolResult.model_validate({"content": content, "structuredContent": {"n": 3}})


if len(sys.argv) > 1:
    import uvicorn

    uvicorn.run(server.streamable_http_app(), port=int(sys.argv[1]), log_level="critical")
else:
    server.run()
