"""A chat model that says what it is told to, for testing a team with no key."""

import re
import threading
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple
from uuid import uuid4

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, AIMessageChunk, BaseMessage
from langchain_core.outputs import ChatGeneration, ChatGenerationChunk, ChatResult
from langchain_core.runnables import ensure_config
from pydantic import PrivateAttr

from ..state import as_text
from .errors import ModelError
from .shapes import CORRECT_IT


class ScriptedRequest(NamedTuple):
    member: str | None
    messages: list[BaseMessage]

    @property
    def text(self) -> str:
        return "\n\n".join(message.text for message in self.messages)


class ScriptedModel(BaseChatModel):
    """Gives its replies in order, from one list or from a list for each member's name.

    A reply is text, data (sent as JSON), an `AIMessage`, an exception to raise, or a function
    from the request to one of those. A function in place of a list answers every request.
    A request that the script has no reply for raises `ModelError`, so that a test cannot pass
    by accident.
    """

    model_name: str = "scripted"
    _scripts: dict[str | None, Any] = PrivateAttr()
    _requests: list[ScriptedRequest] = PrivateAttr(default_factory=list)
    _lock: threading.Lock = PrivateAttr(default_factory=threading.Lock)

    def __init__(self, replies: Any, **fields: Any) -> None:
        super().__init__(**fields)
        scripts = replies if isinstance(replies, Mapping) else {None: replies}
        for script in scripts.values():
            if not (callable(script) or isinstance(script, list | tuple)):
                raise TypeError(f"A script is a list of replies or a function, not {script!r}.")
        self._scripts = {name: s if callable(s) else deque(s) for name, s in scripts.items()}

    @property
    def requests(self) -> list[ScriptedRequest]:
        """The requests so far, each with `.member`, `.messages` and `.text`."""
        return list(self._requests)

    @property
    def unused(self) -> list[Any]:
        """The replies that nobody asked for."""
        return [reply for s in self._scripts.values() if not callable(s) for reply in s]

    def is_written_for(self, member: str) -> bool:
        """Say whether `member` has a script of its own, or a function answers everyone."""
        return member in self._scripts or callable(self._scripts.get(None))

    @property
    def _llm_type(self) -> str:
        return "scripted"

    def bind_tools(self, tools: Any, **_: Any) -> "ScriptedModel":  # pyright: ignore
        return self

    @staticmethod
    def calls(tool: str, /, **arguments: Any) -> AIMessage:
        """Make a reply that calls `tool` with these arguments."""
        return AIMessage("", tool_calls=[{"name": tool, "args": arguments, "id": uuid4().hex}])

    def _generate(self, messages: list[BaseMessage], *_: Any, **__: Any) -> ChatResult:
        return ChatResult(generations=[ChatGeneration(message=self._reply_to(messages))])

    def _stream(
        self, messages: list[BaseMessage], *_: Any, **__: Any
    ) -> Iterator[ChatGenerationChunk]:
        reply = self._reply_to(messages)
        for word in re.findall(r"\S+\s*|\s+", reply.text):
            yield ChatGenerationChunk(message=AIMessageChunk(content=word))
        ending = reply.model_dump(exclude={"content", "type", "id"})
        yield ChatGenerationChunk(message=AIMessageChunk(content="", **ending))

    def _reply_to(self, messages: Sequence[BaseMessage]) -> AIMessage:
        member = ensure_config().get("metadata", {}).get("member")
        request = ScriptedRequest(member, list(messages))
        with self._lock:
            self._requests.append(request)
            script = self._scripts.get(member, self._scripts.get(None))
            if not script:
                raise ModelError(f"The script has no reply left for {member!r}. {_cure(messages)}")
            reply = script if callable(script) else script.popleft()
        if callable(reply):
            try:
                reply = reply(request)
            except AssertionError as error:
                # If this only failed the member's step, the user's test would still pass.
                raise ModelError(f"An assertion in the script failed: {error}") from error
        if isinstance(reply, BaseException):
            raise reply
        return reply.model_copy() if isinstance(reply, AIMessage) else AIMessage(as_text(reply))


def _cure(messages: Sequence[BaseMessage]) -> str:
    fault, asked_again, _ = messages[-1].text.partition(CORRECT_IT)
    return f"Its last one was refused. {fault.strip()}" if asked_again else "Add one."
