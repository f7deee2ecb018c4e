"""Translates a request's options into what one LangChain chat model accepts."""

import sys
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

from langchain_core.runnables import Runnable, RunnableBinding

from ..errors import Fault, redact
from ..shapes import Shape
from .keys import keys_of
from .quirks import Quirks
from .specs import LIMIT_FIELDS, configured_reply_limit, model_url, unbound


@dataclass
class RequestOptions:
    """What one request asks for, beside its messages."""

    reply_limit: int
    temperature: float | None
    shape: Shape | None
    timeout: float
    may_stream: bool
    tools: Sequence[dict[str, Any]]
    used: set[str] = field(default_factory=set)
    """The names of the options that were sent, any of which the endpoint may refuse."""


class ModelClient:
    """A chat model, together with what its endpoint is known to refuse."""

    def __init__(
        self,
        name: str,
        runnable: Runnable,
        quirks: Quirks,
        current_chat: Callable[[], Awaitable[Any]] | None = None,
    ) -> None:
        """`current_chat` gives the copy of the model that belongs to the running event loop."""
        self._runnable = runnable
        self._current_chat = current_chat
        self._chat = unbound(runnable)
        self.name = name
        self.quirks = quirks
        self.key = id(quirks)
        self.url = model_url(runnable)
        self.reply_limit = configured_reply_limit(runnable)
        self.retries_itself = getattr(self._chat, "max_retries", 0) != 0
        self.is_openai = urlsplit(self.url or "").hostname == "api.openai.com"

    def redact(self, text: str) -> str:
        return redact(text, *keys_of(self._runnable))

    async def prepare(self, options: RequestOptions) -> tuple[Runnable, dict[str, Any]]:
        """Return the model to invoke, and the keywords that make it obey the options."""
        if "temperature" in self.quirks.refused:
            options.temperature = None
        if self._current_chat:
            keywords = self._openai_keywords(options) | {"timeout": options.timeout}
            return _with_fields(await self._current_chat(), self._openai_fields()), keywords
        if _is_chat_openai(self._chat):
            chat = _with_fields(self._runnable, self._openai_fields() | {"max_tokens": None})
            return chat, self._openai_keywords(options)
        fields = getattr(type(self._chat), "model_fields", {})
        limits = [name for name in LIMIT_FIELDS if name in fields]
        changes: dict[str, Any] = dict.fromkeys(limits[:1], options.reply_limit)
        if "temperature" in fields and options.temperature is not None:
            changes["temperature"] = options.temperature
            options.used.add("temperature")
        chat: Any = _with_fields(self._runnable, changes)
        try:
            return (chat.bind_tools(options.tools) if options.tools else chat), {}
        except NotImplementedError:
            raise Fault("fatal", "It cannot call tools. Choose a model that can.") from None

    def _openai_fields(self) -> dict[str, Any]:
        wanted = ("require_finish_signal", "stream_usage")
        changes: dict[str, Any] = {n: True for n in wanted if getattr(self._chat, n) is None}
        if "stream_options" in self.quirks.refused:
            changes["stream_usage"] = False
        return changes | ({"temperature": None} if "temperature" in self.quirks.refused else {})

    def _openai_keywords(self, options: RequestOptions) -> dict[str, Any]:
        keywords: dict[str, Any] = {} if options.may_stream else {"stream": False}
        options.used |= {"stream_options", "temperature"} - self.quirks.refused
        uses_responses = getattr(self._chat, "use_responses_api", False)
        if self.is_openai or uses_responses or "max_tokens" in self.quirks.refused:
            keywords["max_tokens"] = options.reply_limit
        else:
            # As a keyword it would be sent as max_completion_tokens, which Ollama ignores.
            body = getattr(self._chat, "extra_body", None) or {}
            keywords["extra_body"] = {**body, "max_tokens": options.reply_limit}
            options.used.add("max_tokens")
        if options.temperature is not None:
            keywords["temperature"] = options.temperature
        if options.tools:
            keywords["tools"] = list(options.tools)
        if options.shape and self.quirks.takes_schema(options.shape):
            keywords["response_format"] = options.shape.response_format
            options.used.add("json_schema")
        return keywords


def _with_fields(runnable: Runnable, changes: dict[str, Any]) -> Runnable:
    if not changes:
        return runnable
    chat = unbound(runnable).model_copy(update=changes)
    if isinstance(runnable, RunnableBinding):
        kwargs = {k: v for k, v in runnable.kwargs.items() if k not in changes}
        return runnable.model_copy(update={"bound": chat, "kwargs": kwargs})
    return chat


def _is_chat_openai(chat: Any) -> bool:
    # The module is slow to import, and whoever made such an object has imported it already.
    module = sys.modules.get("langchain_openai.chat_models.base")
    return module is not None and isinstance(chat, module.BaseChatOpenAI)
