"""A team as an MCP tool."""

import re
from collections.abc import Awaitable
from typing import Any

from mcp.server.fastmcp import FastMCP
from mcp.server.fastmcp.exceptions import ToolError
from mcp.server.transport_security import TransportSecuritySettings

from .service import Refused, Service


def mcp_server(service: Service) -> FastMCP:
    # `AccessControl` checks hosts for the whole server, for MCP and A2A alike.
    unchecked = TransportSecuritySettings(enable_dns_rebinding_protection=False)
    server = FastMCP(
        service.name, stateless_http=True, transport_security=unchecked, log_level="WARNING"
    )

    async def run(
        task: str, vars: dict[str, Any] | None = None, items: list[Any] | None = None
    ) -> dict[str, Any]:
        return await _told(service.start({"task": task, "vars": vars, "items": items}))

    async def answer(run_id: str, answer: str) -> dict[str, Any]:
        """Answer the question of a run whose status is `waiting`."""
        return await _told(service.answer(run_id, answer))

    name = re.sub(r"[^A-Za-z0-9_-]", "_", service.name)[:56]
    server.add_tool(run, name=name, description=service.description)
    if service.callers_answer:
        server.add_tool(answer, name=f"{name}_answer")
    return server


async def _told(run: Awaitable[dict[str, Any]]) -> dict[str, Any]:
    try:
        output = await run
    except Refused as refusal:
        raise ToolError(str(refusal)) from None
    if output["status"] == "failed":
        raise ToolError(
            " ".join(f"{found['code']}: {found['message']}" for found in output["issues"])
        )
    return output
