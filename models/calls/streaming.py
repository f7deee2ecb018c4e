"""One request while it is in the air: its deadline, and the tokens that it has streamed."""

import asyncio
import socket
from collections.abc import Sequence
from contextlib import suppress
from contextvars import ContextVar
from typing import Any
from uuid import uuid4

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import AIMessage, AIMessageChunk, BaseMessage
from langchain_core.runnables import Runnable, RunnableConfig
from langchain_core.runnables.config import merge_configs
from langgraph.graph.message import push_message

from .. import bridge

METERED = "rolegraph_metered"
"""Metadata that marks a call as already counted."""

ANSWER = "rolegraph_answer"
"""Metadata that marks a call whose text is the run's result."""

_current: ContextVar["Flight | None"] = ContextVar("rolegraph_flight", default=None)


class Flight(BaseCallbackHandler):
    run_inline = True
    raise_error = True

    def __init__(self, config: RunnableConfig, *, has_tools: bool) -> None:
        callbacks = config.get("callbacks")
        # A handler costs time on each call, and with no other handler nothing is streamed.
        watched = has_tools or getattr(callbacks, "handlers", callbacks)
        self._config = merge_configs(config, {"callbacks": [self]}) if watched else config
        self._message_id: str | None = None
        self._call_at: dict[int | None, Any] = {}
        self._abandoned = False
        self.connection: socket.socket | None = None
        self.streamed = False
        self.streamed_arguments: dict[Any, str] = {}
        """Each tool call's, as they came. LangChain closes any that were cut, and keeps no copy."""

    async def send(
        self, chat: Runnable, messages: Sequence[BaseMessage], options: dict[str, Any], limit: float
    ) -> AIMessage:
        """A client's own timeout restarts with each byte, so the wall clock is kept here."""
        if not bridge.blocking():
            async with asyncio.timeout(limit):
                return await chat.ainvoke(messages, self._config, **options)

        def request() -> AIMessage:
            _current.set(self)
            return chat.invoke(messages, self._config, **options)

        reply = bridge.in_thread(request)
        try:
            return await bridge.wait(reply, limit)
        finally:
            if not reply.done():
                self._abandon()

    def discard(self, reason: str, replacement: str = "") -> None:
        """Tell readers of the `messages` stream to drop what this request sent them."""
        if self._message_id is None:
            return
        notice = AIMessageChunk(
            content="", id=self._message_id, response_metadata={"discarded": reason}
        )
        push_message(notice, state_key=None)
        if replacement:
            push_message(AIMessageChunk(content=replacement, id=str(uuid4())), state_key=None)

    def on_llm_new_token(self, token: Any, *, chunk: Any = None, **_: Any) -> None:
        # With no connection to hang up, only an exception stops the stream.
        if self._abandoned and not self.connection:
            raise bridge.Cancelled
        self.streamed = True
        message = getattr(chunk, "message", None)
        self._message_id = getattr(message, "id", None) or self._message_id
        for part in getattr(message, "tool_call_chunks", ()):
            calls = self.streamed_arguments
            # Some servers give every call the index 0, so a new id starts a new call.
            if part["id"] or part["index"] not in self._call_at:
                self._call_at[part["index"]] = part["id"] or len(calls)
            call = self._call_at[part["index"]]
            calls[call] = calls.get(call, "") + (part["args"] or "")

    def on_llm_end(self, response: Any, **_: Any) -> None:
        for generation in response.generations[0][:1]:
            self._message_id = self._message_id or generation.message.id

    def connected(self, connection: socket.socket | None) -> None:
        self.connection = connection
        # The caller may have gone before the reply's headers came.
        if self._abandoned:
            self._abandon()

    def _abandon(self) -> None:
        self._abandoned = True
        if self.connection:
            with suppress(OSError):
                self.connection.shutdown(socket.SHUT_RDWR)


def note_response(response: Any) -> None:
    """An HTTP client hook that lets a sync request be hung up on, so that the server stops."""
    if (flight := _current.get()) and (stream := response.extensions.get("network_stream")):
        flight.connected(stream.get_extra_info("socket"))
