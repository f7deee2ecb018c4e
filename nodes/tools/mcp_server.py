"""The tools of an MCP server."""

import asyncio
import weakref
from collections.abc import Iterator, Mapping
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any, Self

from langchain_core.messages import ToolMessage
from langchain_core.retrievers import BaseRetriever
from langchain_core.tools import StructuredTool, ToolException

from ...state.extras import needs_extra
from .mcp_client import Client, Endpoint
from .mcp_connection import Connection
from .mcp_content import content_of
from .mcp_retriever import MCPRetriever, Parser, query_argument
from .tool import Tool


class MCPServer:
    """Starts a server's command, or connects to its URL. Give it in an agent's `tools`.

    One connection serves every run, sync or async, until `close` or the end of the program. If it
    is lost, the next call opens another. `server["name"]` is one tool, to wrap in a `Tool`.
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
        endpoint = Endpoint(command_or_url, [*map(str, args)], env, headers, timeout)
        self._lease = _Lease(connection := Connection(endpoint))
        self._close = weakref.finalize(self._lease, connection.close)
        try:
            self._listed = connection.submit(Client.list_tools).result()
        except BaseException:
            self.close()
            raise

    def __getitem__(self, name: str) -> StructuredTool:
        return _tool_of(self._named(name), self._lease)

    def retriever(
        self,
        name: str,
        arguments: Mapping[str, Any] | None = None,
        *,
        metadata: Mapping[str, Any] | None = None,
        parse: Parser | None = None,
    ) -> BaseRetriever:
        """Return a search tool as a LangChain retriever, such as `research` takes.

        Args:
            name: The tool's name.
            arguments: What every call sends. The one argument that is left gets the query.
            metadata: Added to each passage's own, as for `where` to match.
            parse: Turns the reply's text into `[{url, text}]`, if its form is an unusual one.

        Raises:
            KeyError: The server has no such tool.
            ValueError: An argument is unknown, or it is unclear which one takes the query.
        """
        fixed, lease = dict(arguments or {}), self._lease
        key = query_argument(self._named(name), fixed)

        def send(query: str) -> Future[dict[str, Any]]:
            sent = fixed | {key: query}
            return lease.connection.submit(lambda client: client.call_tool(name, sent))

        return MCPRetriever(name=name, send=send, parse=parse, added_metadata=dict(metadata or {}))

    def _named(self, name: str) -> dict[str, Any]:
        for listed in self._listed:
            if listed["name"] == name:
                return listed
        raise KeyError(f"{name!r} is not among {', '.join(t['name'] for t in self._listed)}.")

    def __iter__(self) -> Iterator[Tool]:
        for listed in self._listed:
            hints = listed.get("annotations", {})
            # A call that timed out may have been carried out, so only harmless ones repeat.
            repeatable = bool(hints.get("readOnlyHint") or hints.get("idempotentHint"))
            yield Tool(_tool_of(listed, self._lease), repeatable=repeatable)

    def close(self) -> None:
        self._close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


# With slots, a team's fingerprint leaves out the connection's state and its keys.
@dataclass(eq=False, slots=True, weakref_slot=True)
class _Lease:
    """The connection lasts while the server object or any of its tools holds this."""

    connection: Connection


class MCPTool(StructuredTool):
    # The inherited method would keep an argument named `config` or `run_manager` for itself.
    async def _arun(self, /, **arguments: Any) -> Any:  # pyright: ignore[reportIncompatibleMethodOverride]
        assert self.coroutine is not None
        return await self.coroutine(**arguments)


def _tool_of(listed: dict[str, Any], lease: _Lease) -> StructuredTool:
    name = listed["name"]

    async def call(**arguments: Any) -> tuple[Any, Any]:
        try:
            sent = lease.connection.submit(lambda client: client.call_tool(name, arguments))
            result = await asyncio.wrap_future(sent)
        except ConnectionError as error:
            raise ToolException(str(error)) from None
        content: Any = content_of(result)
        if result.get("isError"):
            raise ToolException(str(ToolMessage(content, tool_call_id="").text))
        return content, result.get("structuredContent")

    return MCPTool(
        name=name,
        description=listed.get("description", ""),
        # Some providers refuse an object that does not list its properties.
        args_schema={"properties": {}, **listed["inputSchema"]},
        coroutine=call,
        response_format="content_and_artifact",
    )
