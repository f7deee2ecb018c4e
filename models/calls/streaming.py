"""Watches the tokens of one request, and tells readers of a stream when to discard them."""

from collections.abc import Callable
from typing import Any
from uuid import uuid4

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import AIMessageChunk
from langchain_core.runnables import Runnable, RunnableBinding, RunnableConfig
from langchain_core.runnables.config import merge_configs
from langgraph.graph.message import push_message

from .. import bridge
from ..providers.hangup import Hangup
from ..providers.keys import scrub_error, scrubbed

METERED = "rolegraph_metered"
"""The metadata key that marks a call as counted already."""

ANSWER = "rolegraph_answer"
"""The metadata key that marks a call whose text is the run's result."""


class StreamWatcher(BaseCallbackHandler):
    run_inline = True
    raise_error = True

    def __init__(
        self, config: RunnableConfig, redact: Callable[[str], str], *, has_tools: bool
    ) -> None:
        callbacks = config.get("callbacks")
        # A handler costs time on each call, and nothing is streamed unless there is another one.
        watched = has_tools or getattr(callbacks, "handlers", callbacks)
        self._config = merge_configs(config, {"callbacks": [self]}) if watched else config
        self._redact = redact
        self.hangup = Hangup()
        self.streamed = False
        self.streamed_arguments: dict[Any, str] = {}
        """Each tool call's arguments as they came. LangChain completes cut JSON, which hides it."""
        self._message_id: str | None = None
        self._call_at: dict[int | None, Any] = {}

    def attach(
        self, chat: Runnable, keywords: dict[str, Any]
    ) -> tuple[Runnable, RunnableConfig, dict[str, Any]]:
        """Return what to invoke and how, so that this handler sees an error before any tracer."""
        config = self._config
        # A binding would shuffle the handlers as it merges configs, so it is applied here.
        if isinstance(chat, RunnableBinding) and not chat.config_factories:
            config = merge_configs(chat.config, config) if chat.config else config
            chat, keywords = chat.bound, {**chat.kwargs, **keywords}
        callbacks: Any = config.get("callbacks") or []
        for name in ("handlers", "inheritable_handlers"):
            if self in (handlers := getattr(callbacks, name, callbacks)):
                handlers.sort(key=lambda handler: handler is not self)
        return chat, config, keywords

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

    def on_llm_error(self, error: BaseException, *, response: Any = None, **_: Any) -> None:
        """Tracers get this error and the server's reply next, and either may echo the key."""
        scrub_error(error, self._redact)
        for generations in response.generations if response else ():
            for message in (one.message for one in generations if hasattr(one, "message")):
                message.response_metadata = scrubbed(message.response_metadata, self._redact)

    def on_llm_end(self, response: Any, **_: Any) -> None:
        for generation in response.generations[0][:1]:
            self._message_id = self._message_id or generation.message.id
