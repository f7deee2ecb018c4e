"""Opens a session with an MCP server, through version 1 or version 2 of the `mcp` package."""

import sys
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any
from urllib.parse import urlsplit

from ...models.errors import redact

_MOST_TOOLS = 1_000


@dataclass(frozen=True)
class Endpoint:
    command_or_url: str = field(repr=False)
    args: Sequence[str] = field(repr=False)
    env: Mapping[str, str] | None = field(repr=False)
    headers: Mapping[str, str] | None = field(repr=False)
    timeout: float

    @property
    def is_url(self) -> bool:
        return self.command_or_url.startswith(("http://", "https://"))

    def describe(self, error: BaseException) -> str:
        """Name the server and the cause, without the keys in its URL, headers or environment."""
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        where = self.command_or_url.partition("?")[0]
        said = f"Cannot use the MCP server {where}: {str(error) or type(error).__name__}"
        if self.is_url and (query := urlsplit(self.command_or_url).query):
            said = said.replace(f"?{query}", "")
        tokens = [value.rpartition(" ")[2] for value in (self.headers or {}).values()]
        return redact(said, *tokens, *(self.env or {}).values())


class Client:
    """Gives results as the protocol's own JSON, which both versions of the package agree on."""

    def __init__(self, client: Any) -> None:
        self._client = client

    async def list_tools(self) -> list[dict[str, Any]]:
        from mcp.types import PaginatedRequestParams

        page = _as_json(await self._client.list_tools())
        tools = page["tools"]
        while (cursor := page.get("nextCursor")) and page["tools"] and len(tools) < _MOST_TOOLS:
            at = {"cursor": cursor}
            asked = at if is_version_2() else {"params": PaginatedRequestParams(cursor=cursor)}
            page = _as_json(await self._client.list_tools(**asked))
            tools = [*tools, *page["tools"]]
        return tools

    async def call_tool(self, name: str, arguments: dict[str, Any]) -> dict[str, Any]:
        return _as_json(await self._client.call_tool(name, arguments))


def is_version_2() -> bool:
    import mcp

    return hasattr(mcp, "Client")


def is_unknown_session(error: Exception) -> bool:
    """Check whether a server refused a call unread, as it does after a restart."""
    if type(error).__name__ == "SessionNotFoundError":
        return True
    return getattr(getattr(error, "error", None), "message", None) == "Session terminated"


@asynccontextmanager
async def open_client(endpoint: Endpoint, on_hangup: Callable[[], None]) -> AsyncIterator[Client]:
    import mcp

    sdk: Any = mcp
    transport = _transport(endpoint, on_hangup)
    if is_version_2():
        async with sdk.Client(transport, read_timeout_seconds=endpoint.timeout) as client:
            yield Client(client)
        return
    timeout = timedelta(seconds=endpoint.timeout)
    async with transport as streams, sdk.ClientSession(*streams, timeout) as session:
        await session.initialize()
        yield Client(session)


@asynccontextmanager
async def _transport(endpoint: Endpoint, on_hangup: Callable[[], None]) -> AsyncIterator[Any]:
    """The package tells of a hangup only by failing a call, which could then not be sent again."""
    import anyio

    async with AsyncExitStack() as stack:
        read, write, *_ = await stack.enter_async_context(await _connect(endpoint, stack))
        forward, received = anyio.create_memory_object_stream[Any]()

        async def relay() -> None:
            with forward, suppress(anyio.BrokenResourceError, anyio.ClosedResourceError):
                try:
                    async for message in read:
                        await forward.send(message)
                finally:
                    on_hangup()

        async with anyio.create_task_group() as tasks, received:
            tasks.start_soon(relay)
            yield received, write
            tasks.cancel_scope.cancel()


async def _connect(endpoint: Endpoint, stack: AsyncExitStack) -> Any:
    from mcp import StdioServerParameters, stdio_client
    from mcp.client.streamable_http import streamable_http_client

    where = endpoint.command_or_url
    if not endpoint.is_url:
        env = None if endpoint.env is None else dict(endpoint.env)
        parameters = StdioServerParameters(command=where, args=list(endpoint.args), env=env)
        return stdio_client(parameters, errlog=sys.__stderr__)  # pyright: ignore
    if is_version_2():
        import httpx2 as httpx
    else:
        import httpx
    http: Any = httpx.AsyncClient(headers=endpoint.headers, timeout=endpoint.timeout)
    return streamable_http_client(where, http_client=await stack.enter_async_context(http))


def _as_json(result: Any) -> dict[str, Any]:
    return result.model_dump(mode="json", by_alias=True, exclude_none=True)
