"""Cancellation for MCP clients from before 2026, which send it as a request of its own.

The SDK routes that only within a session that it holds in memory, which a restart or a second
server would lose. So a client gets a session id that stands for nothing but that client.
"""

import asyncio
import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any
from uuid import uuid4

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_SESSION = "mcp-session-id"


class Cancellations:
    """The tool calls in progress, each under its caller, its session and its request's id."""

    def __init__(self) -> None:
        self._calls: dict[asyncio.Task[Any], tuple[Any, ...]] = {}

    @contextmanager
    def watching(self, scope: Scope) -> Iterator[None]:
        """Within this block, the current task is cancelled if the client cancels the request."""
        call = asyncio.current_task()
        assert call is not None
        self._calls[call] = _address(scope, message_in(scope).get("id"))
        try:
            yield
        finally:
            del self._calls[call]

    def middleware(self, app: ASGIApp) -> ASGIApp:
        async def handle(scope: Scope, receive: Receive, send: Send) -> None:
            message = message_in(scope) if scope.get("path") == "/mcp" else {}

            async def with_session(sent: Message) -> None:
                if sent["type"] == "http.response.start" and message.get("method") == "initialize":
                    MutableHeaders(scope=sent)[_SESSION] = uuid4().hex
                await send(sent)

            if message.get("method") == "notifications/cancelled":
                address = _address(scope, params_in(scope).get("requestId"))
                calls = [call for call, its in self._calls.items() if its == address]
                # Two clients with one key and no session can have requests with the same id.
                if len(calls) == 1:
                    calls[0].cancel()
            await app(scope, receive, with_session)

        return handle


def message_in(scope: Scope) -> dict[str, Any]:
    """Return a request's JSON-RPC message. The SDK answers for one that is malformed."""
    with suppress(RecursionError, ValueError):
        if isinstance(message := json.loads(scope["state"]["body"]), dict):
            return message
    return {}


def params_in(scope: Scope) -> dict[str, Any]:
    return params if isinstance(params := message_in(scope).get("params"), dict) else {}


def _address(scope: Scope, request_id: Any) -> tuple[Any, ...]:
    return scope["state"]["caller"].name, Headers(scope=scope).get(_SESSION), request_id
