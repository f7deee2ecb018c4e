"""A team as an MCP tool, through version 1 or version 2 of the `mcp` package."""

from collections.abc import Awaitable
from importlib import import_module
from typing import Any

from mcp.server.transport_security import TransportSecuritySettings
from starlette.applications import Starlette

from ...nodes.tools.mcp_client import is_version_2
from ...nodes.tools.names import wire_name
from .service import Refused, Service

# Version 2 renamed the package, and a type checker can see only the one that is installed.
_PACKAGE = "mcp.server.mcpserver" if is_version_2() else "mcp.server.fastmcp"
_ToolError: type[Exception] = import_module(f"{_PACKAGE}.exceptions").ToolError


def mcp_app(service: Service) -> Starlette:
    # `AccessControl` checks hosts for the whole server, for MCP and A2A alike.
    unchecked = TransportSecuritySettings(enable_dns_rebinding_protection=False)
    http = {"stateless_http": True, "transport_security": unchecked}
    sdk = import_module(_PACKAGE)
    if is_version_2():
        server = sdk.MCPServer(service.name, log_level="WARNING")
        return _with_tools(server, service).streamable_http_app(**http)
    server = sdk.FastMCP(service.name, log_level="WARNING", **http)
    return _with_tools(server, service).streamable_http_app()


def _with_tools(server: Any, service: Service) -> Any:
    async def run(
        task: str, vars: dict[str, Any] | None = None, items: list[Any] | None = None
    ) -> dict[str, Any]:
        return await _told(service.start({"task": task, "vars": vars, "items": items}))

    async def answer(run_id: str, answer: str) -> dict[str, Any]:
        """Answer the question of a run whose status is `waiting`."""
        return await _told(service.answer(run_id, answer))

    name = wire_name(service.name, longest=56)
    server.add_tool(run, name=name, description=service.description)
    if service.callers_answer:
        server.add_tool(answer, name=f"{name}_answer")
    return server


async def _told(run: Awaitable[dict[str, Any]]) -> dict[str, Any]:
    try:
        output = await run
    except Refused as refusal:
        raise _ToolError(str(refusal)) from None
    if output["status"] == "failed":
        raise _ToolError(
            " ".join(f"{found['code']}: {found['message']}" for found in output["issues"])
        )
    return output
