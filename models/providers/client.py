"""One model as the retry loop sees it, whichever provider it is at and however it is wrapped."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.runnables import Runnable

from ..errors import Fault, redact
from ..prompt import Prompt
from .adapters import adapter_for
from .diagnosis import Cures, diagnose
from .keys import keys_of, scrub_error
from .options import RequestOptions
from .quirks import Quirks
from .specs import model_name
from .wrappers import Bound, chats_in, has_retries, rebuilt

ORIGIN = "rolegraph_model"
"""The key in a reply's metadata that names the model that gave it."""

CurrentChat = Callable[[bool], Awaitable[Any]]
"""Gives a named model's chat model for the running event loop, and for the Responses API or not."""


class ModelClient:
    """A chat model, together with what its endpoint is known to refuse."""

    def __init__(
        self, name: str, runnable: Runnable, quirks: Quirks, current_chat: CurrentChat | None = None
    ) -> None:
        self._runnable = runnable
        self._current_chat = current_chat
        self._chats = [*chats_in(runnable)]
        first = self._chats[0]
        self._chat = chat = first.chat
        self._adapter = adapter = adapter_for(chat)
        self.name = name
        self.quirks = quirks
        self.key = id(quirks)
        self.url = adapter.url(chat)
        # A named model's own limit is its package's default, which nobody chose.
        self.reply_limit = None if current_chat else adapter.reply_limit(first)
        self.thinking_budget = adapter.thinking_budget(first)
        self.retries_itself = adapter.retries(chat) or has_retries(runnable)
        self.only_blocks = adapter.only_blocks
        self.is_hosted = adapter.is_hosted(chat)
        self.caches_schema = adapter.caches_schema(chat) or name.startswith("openai:")
        # The same messages go to each fallback inside the object, and replies come from any.
        alike = all(adapter_for(one.chat) is adapter for one in self._chats)
        self.takes_cache_marks = alike and all(adapter.takes_cache_marks(c) for c, _ in self._chats)
        trusts_any_end = getattr(chat, "require_finish_signal", None) is False
        self.always_gives_reason = alike and adapter.always_gives_reason and not trusts_any_end

    def redact(self, text: str) -> str:
        return redact(text, *keys_of(self._runnable))

    def diagnose(self, error: BaseException) -> Fault:
        """Return the fault that an error stands for, with no key left in either."""
        # This comes first, because a key that a quotation cuts short is not recognised.
        scrub_error(error, self.redact)
        url_variable = next(reversed(self._adapter.url_variables), None)
        fault = diagnose(error, Cures(self._adapter.key_variable(self._chat), url_variable))
        fault.message = self.redact(fault.message)
        return fault

    def messages(
        self, prompt: Prompt, options: RequestOptions, quirks: Quirks
    ) -> list[BaseMessage]:
        """Return the prompt in a form that the model takes."""
        wanted = {"system_role", "cache_marks"} if self.takes_cache_marks else {"system_role"}
        options.used |= wanted - quirks.refused
        marked = "cache_marks" in options.used
        messages = prompt.messages(system_role="system_role" in options.used, marked=marked)
        return [self._in_own_terms(message) for message in messages] if prompt.since else messages

    async def prepare(
        self, messages: list[BaseMessage], options: RequestOptions, quirks: Quirks
    ) -> tuple[Runnable, Sequence[BaseMessage], dict[str, Any]]:
        """Return the model to invoke, and the messages and keywords to invoke it with."""

        def prepared(model: Bound) -> Bound:
            return adapter_for(model.chat).prepare(model, options, quirks)

        if "cache_marks" in options.used:
            messages = self._adapter.with_own_marks(self._chat, messages)
        model: Any = self._runnable
        if self._current_chat:
            needs_responses = quirks.needs_responses_api(with_tools=bool(options.tools))
            model = await self._current_chat(needs_responses)
        elif model is not self._chat:
            return rebuilt(model, prepared), messages, {}
        sets_timeout = self._current_chat and self._adapter.takes_timeout
        chat, keywords = prepared(
            Bound(model, {"timeout": options.timeout} if sets_timeout else {})
        )
        return chat, messages, dict(keywords)

    async def chat_model(self) -> Runnable:
        """Return the model for other code to call. For a name, it is the provider's own class."""
        return await self._current_chat(True) if self._current_chat else self._runnable

    def stand_in_for(self, reply: AIMessage) -> Runnable | None:
        """Return the fallback inside the model object that gave a reply, if one did."""
        if len(self._chats) == 1:
            return None
        given = str(reply.response_metadata.get("model_name"))
        named = [chat for chat, _ in self._chats if given.startswith(model_name(chat))]
        answered = max(named, key=lambda chat: len(model_name(chat)), default=self._chat)
        return None if answered is self._chat else answered

    def _in_own_terms(self, message: BaseMessage) -> BaseMessage:
        """Drop another model's signed reasoning, which this one would refuse."""
        origin = message.response_metadata.get(ORIGIN, self.name)
        if origin == self.name or not isinstance(message, AIMessage):
            return message
        return AIMessage(message.text, tool_calls=message.tool_calls)
