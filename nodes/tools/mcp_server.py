"""The tools of an MCP server."""

import asyncio
import sys
import threading
import weakref
from collections.abc import Iterator, Mapping
from concurrent.futures import Future
from contextlib import AsyncExitStack
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, Self

from langchain_core.tools import StructuredTool, ToolException

from ...models.errors import redact
from ...state import as_text
from ...state.extras import needs_extra
from .tool import Tool

_CLOSING_SECONDS = 10
_MOST_TOOLS = 1_000


class MCPServer:
    """Starts a server's command, or connects to its URL. Give it in an agent's `tools`.

    One connection serves every run, sync or async, until `close` or the end of the program.
    `server["name"]` is one tool, to wrap in a `Tool`.
    """

    def __init__(
        self,
        command_or_url: str,
        *args: str,
        env: Mapping[str, str] | None = None,
        headers: Mapping[str, str] | None = None,
        timeout: float = 120,
    ) -> None:
        needs_extra("mcp", "mcp")
        ready: Future[tuple[Any, asyncio.AbstractEventLoop, list[Any]]] = Future()
        stop: Future[None] = Future()
        connection = _connect(command_or_url, args, env, headers, timeout, ready, stop)
        # The connection gets its own event loop, since it belongs to the loop that opened it.
        thread = threading.Thread(target=asyncio.run, args=(connection,), daemon=True)
        thread.start()
        try:
            client, loop, self._listed = ready.result()
        except Exception as error:
            where = command_or_url.partition("?")[0]
            cause = redact(f"Cannot use the MCP server {where}: {_innermost(error)}")
            raise ConnectionError(cause) from None
        self._link = _Connection(client, loop, stop)
        self._close = weakref.finalize(self._link, _disconnect, stop, thread)

    def __getitem__(self, name: str) -> StructuredTool:
        for listed in self._listed:
            if listed.name == name:
                return _tool_of(listed, self._link)
        raise KeyError(f"{name!r} is not among {', '.join(tool.name for tool in self._listed)}.")

    def __iter__(self) -> Iterator[Tool]:
        for listed in self._listed:
            hints = listed.annotations
            # A call that timed out may have been carried out, so only harmless ones repeat.
            repeatable = bool(hints and (hints.readOnlyHint or hints.idempotentHint))
            yield Tool(self[listed.name], repeatable=repeatable)

    def close(self) -> None:
        self._close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


@dataclass(eq=False)
class _Connection:
    """The connection lasts while the server object or any of its tools holds this."""

    client: Any
    loop: asyncio.AbstractEventLoop
    stop: Future[None]


async def _connect(
    where: str,
    args: Any,
    env: Any,
    headers: Any,
    timeout: float,
    ready: Future[Any],
    stop: Future[None],
) -> None:
    from mcp import ClientSession, StdioServerParameters, stdio_client
    from mcp.client.streamable_http import streamable_http_client
    from mcp.types import PaginatedRequestParams

    try:
        async with AsyncExitStack() as stack:
            if where.startswith(("http://", "https://")):
                import httpx

                http = await stack.enter_async_context(
                    httpx.AsyncClient(headers=headers, timeout=timeout)
                )
                transport: Any = streamable_http_client(where, http_client=http)
            else:
                parameters = StdioServerParameters(command=where, args=[*map(str, args)], env=env)
                transport = stdio_client(parameters, errlog=sys.__stderr__)  # pyright: ignore
            read, write, *_ = await stack.enter_async_context(transport)
            client = ClientSession(read, write, timedelta(seconds=timeout))
            await stack.enter_async_context(client)
            await client.initialize()
            page = await client.list_tools()
            tools = list(page.tools)
            while page.nextCursor and page.tools and len(tools) < _MOST_TOOLS:
                page = await client.list_tools(
                    params=PaginatedRequestParams(cursor=page.nextCursor)
                )
                tools += page.tools
            ready.set_result((client, asyncio.get_running_loop(), tools))
            await asyncio.wrap_future(stop)
    except Exception as error:
        if not ready.done():
            ready.set_exception(error)


def _tool_of(listed: Any, link: _Connection) -> StructuredTool:
    def send(arguments: dict[str, Any]) -> Future[Any]:
        if link.stop.done() or link.loop.is_closed():
            raise ToolException("The connection to the MCP server is closed.")
        return asyncio.run_coroutine_threadsafe(
            link.client.call_tool(listed.name, arguments), link.loop
        )

    async def call(**arguments: Any) -> str:
        result = await asyncio.wrap_future(send(arguments))
        parts = (getattr(getattr(p, "resource", p), "text", f"[{p.type}]") for p in result.content)
        text = "\n".join(parts) or as_text(result.structuredContent or "")
        if result.isError:
            raise ToolException(text)
        return text

    return StructuredTool(
        name=listed.name,
        description=listed.description or "",
        args_schema=listed.inputSchema,
        coroutine=call,
    )


def _disconnect(stop: Future[None], thread: threading.Thread) -> None:
    if not stop.done():
        stop.set_result(None)
    if thread is not threading.current_thread():
        thread.join(_CLOSING_SECONDS)


def _innermost(error: BaseException) -> BaseException:
    return _innermost(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error
