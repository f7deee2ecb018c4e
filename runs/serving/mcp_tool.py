"""A team as an MCP tool, through version 1 or version 2 of the `mcp` package."""

import asyncio
from collections.abc import Awaitable
from contextlib import suppress
from importlib import import_module
from typing import Annotated, Any
from uuid import uuid4

from mcp.server.transport_security import TransportSecuritySettings
from pydantic import Field
from starlette.applications import Starlette
from starlette.types import Scope

from ...nodes.tools.mcp_client import is_version_2
from ...nodes.tools.names import wire_name
from ..store import catalogue
from ..store.errors import RunNotFound
from .inputs import split_data
from .mcp_cancellation import Cancellations, params_in
from .service import UNAVAILABLE, Refused, Service
from .tasks import Task

# Version 2 renamed the package, and a type checker can see only the one that is installed.
_PACKAGE = "mcp.server.mcpserver" if is_version_2() else "mcp.server.fastmcp"
_ToolError: type[Exception] = import_module(f"{_PACKAGE}.exceptions").ToolError
_Context: Any = import_module(_PACKAGE).Context

_RUN_ID = Field(description="In place of a task: get the outcome of this earlier call.")
_CANCELLED = "That run was cancelled."


def mcp_app(service: Service) -> Starlette:
    # `AccessControl` checks hosts for the whole server, for MCP and A2A alike.
    unchecked = TransportSecuritySettings(enable_dns_rebinding_protection=False)
    http = {"stateless_http": True, "transport_security": unchecked}
    sdk, tools = import_module(_PACKAGE), _Tools(service)
    if is_version_2():
        server, options = sdk.MCPServer(service.name, log_level="WARNING"), http
    else:
        server, options = sdk.FastMCP(service.name, log_level="WARNING", **http), {}
    name = wire_name(service.name, longest=56)
    server.add_tool(tools.run, name=name, description=service.description)
    if service.callers_answer:
        server.add_tool(tools.answer, name=f"{name}_answer")
    app = server.streamable_http_app(**options)
    app.add_middleware(tools.cancellations.middleware)
    return app


class _Tools:
    def __init__(self, service: Service) -> None:
        self._service = service
        self.cancellations = Cancellations()

    async def run(
        self,
        context: _Context,  # pyright: ignore[reportInvalidTypeForm]
        task: str = "",
        vars: dict[str, Any] | None = None,
        items: list[Any] | None = None,
        sources: list[str] | None = None,
        where: dict[str, Any] | None = None,
        run_id: Annotated[str | None, _RUN_ID] = None,
    ) -> dict[str, Any]:
        scope = context.request_context.request.scope
        given = {"vars": vars, "items": items, "sources": sources, "where": where}
        input = {key: value for key, value in given.items() if value is not None}
        if run_id and (task or input):
            raise _ToolError("Give either a task or a run_id.")
        if run_id:
            return await self._told(self._service.settled(scope["state"]["caller"], run_id))
        id = catalogue.new_id()

        async def start() -> None:
            # The SDK drops an argument that it does not know, even a mistyped limit.
            split_data(params_in(scope).get("arguments") or {})
            asked = (input | {"task": task}, str(uuid4()), str(uuid4()))
            await self._service.start(scope["state"]["caller"], id, *asked)

        return await self._told(self._carried(scope, id, start()))

    async def answer(
        self,
        context: _Context,  # pyright: ignore[reportInvalidTypeForm]
        run_id: str,
        answer: str,
    ) -> dict[str, Any]:
        """Answer the question of a run whose status is `waiting`."""
        scope = context.request_context.request.scope

        async def answered() -> Task:
            # Only its owner may get as far as a call whose cancellation cancels the run.
            await self._service.read(caller := scope["state"]["caller"], run_id)
            return await self._carried(scope, run_id, self._service.answer(caller, run_id, answer))

        return await self._told(answered())

    async def _carried(self, scope: Scope, id: str, launch: Awaitable[None]) -> Task:
        """Wait for a run that this call sets going, and cancel it if the call is cancelled."""
        caller = scope["state"]["caller"]

        async def carry() -> Task:
            try:
                with self.cancellations.watching(scope):
                    await launch
                    return await self._service.settled(caller, id)
            except asyncio.CancelledError:
                if not self._service.is_closing:
                    with suppress(Refused, RunNotFound):
                        return await self._service.withdraw(caller, id)
                raise

        # The SDK cancels this task at every await, so the clearing up needs one of its own.
        call = asyncio.create_task(carry())
        try:
            await asyncio.wait([call])
        finally:
            if not call.cancelling():
                call.cancel()
        if call.cancelled():
            raise Refused(_CANCELLED)
        return call.result()

    async def _told(self, work: Awaitable[Task]) -> dict[str, Any]:
        try:
            task = await work
        except (Refused, RunNotFound) as refusal:
            raise _ToolError(str(refusal)) from None
        if task.state in ("completed", "waiting"):
            return self._service.shown(task)
        if task.state == "failed":
            issues = task.run["output"]["issues"]
            raise _ToolError(" ".join(f"{found['code']}: {found['message']}" for found in issues))
        closing = f"The server is shutting down. To go on, call again with run_id={task.id}."
        raise _ToolError({"working": closing, "cancelled": _CANCELLED}.get(task.state, UNAVAILABLE))
