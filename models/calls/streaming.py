"""Watches the tokens of one request, and tells readers of a stream when to discard them."""

from typing import Any
from uuid import uuid4

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import AIMessageChunk
from langchain_core.runnables import RunnableConfig
from langchain_core.runnables.config import merge_configs
from langgraph.graph.message import push_message

from .. import bridge
from ..providers.hangup import Hangup

METERED = "rolegraph_metered"
"""The metadata key that marks a call as counted already."""

ANSWER = "rolegraph_answer"
"""The metadata key that marks a call whose text is the run's result."""


class StreamWatcher(BaseCallbackHandler):
    run_inline = True
    raise_error = True

    def __init__(self, config: RunnableConfig, *, has_tools: bool) -> None:
        callbacks = config.get("callbacks")
        # A handler costs time on each call, and nothing is streamed unless there is another one.
        watched = has_tools or getattr(callbacks, "handlers", callbacks)
        self.config = merge_configs(config, {"callbacks": [self]}) if watched else config
        self.hangup = Hangup()
        self.streamed = False
        self.streamed_arguments: dict[Any, str] = {}
        """Each tool call's arguments as they came. LangChain completes cut JSON, which hides it."""
        self._message_id: str | None = None
        self._call_at: dict[int | None, Any] = {}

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
        if self.hangup.requested and not self.hangup.socket:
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
