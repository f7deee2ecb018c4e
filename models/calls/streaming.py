"""Watches the tokens of one request, and tells readers of a stream when to discard them."""

from collections.abc import Callable
from typing import Any
from uuid import uuid4

from langchain_core.messages import AIMessageChunk
from langchain_core.runnables import RunnableConfig
from langchain_core.runnables.config import merge_configs
from langgraph.constants import TAG_NOSTREAM
from langgraph.graph.message import push_message

from .. import bridge
from ..providers.hangup import Hangup
from ..providers.keys import scrub_error, scrubbed
from ..providers.streamed_calls import StreamedCalls
from ..providers.wrappers import FirstHandler, in_order

METERED = "rolegraph_metered"
"""The metadata key that marks a call as counted already."""

ANSWER = "rolegraph_answer"
"""The metadata key that marks a call whose text is the run's result."""


class StreamWatcher(FirstHandler):
    run_inline = True
    raise_error = True

    def __init__(
        self, config: RunnableConfig, redact: Callable[[str], str], *, has_tools: bool
    ) -> None:
        callbacks = config.get("callbacks")
        # A handler costs time on each call, and nothing is streamed unless there is another one.
        watched = has_tools or getattr(callbacks, "handlers", callbacks)
        self.config = in_order(merge_configs(config, {"callbacks": [self]})) if watched else config
        self._redact = redact
        self._is_hidden = TAG_NOSTREAM in config.get("tags", ())
        self.hangup = Hangup()
        self.streamed = False
        self.tool_calls = StreamedCalls()
        """The tool calls as they came. LangChain completes cut JSON, which hides that it is cut."""
        self._message_id: str | None = None
        self._failed = False

    def discard(self, reason: str, replacement: str = "") -> None:
        """Tell readers of the `messages` stream to drop what this request sent them."""
        if self._message_id is None or self._is_hidden:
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
        self._forget_failed_reply()
        self.streamed = True
        message = getattr(chunk, "message", None)
        self._message_id = getattr(message, "id", None) or self._message_id
        for part in getattr(message, "tool_call_chunks", ()):
            self.tool_calls.add(part["index"], part["id"], part["name"], part["args"])

    def on_llm_error(self, error: BaseException, *, response: Any = None, **_: Any) -> None:
        """Tracers get this error and the server's reply next, and either may echo the key."""
        self._failed = True
        scrub_error(error, self._redact)
        for generations in response.generations if response else ():
            for message in (one.message for one in generations if hasattr(one, "message")):
                message.response_metadata = scrubbed(message.response_metadata, self._redact)

    def on_llm_end(self, response: Any, **_: Any) -> None:
        self._forget_failed_reply()
        for generation in response.generations[0][:1]:
            self._message_id = self._message_id or generation.message.id

    def _forget_failed_reply(self) -> None:
        """A model object can retry or fall back by itself, and so give a second reply."""
        if self._failed:
            self.discard("error")
            self.tool_calls, self._message_id, self._failed = StreamedCalls(), None, False
