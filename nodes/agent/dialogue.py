"""The messages between an agent and its model in one step."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from langchain_core.messages import AIMessage, BaseMessage

from ...models.calls.records import ModelCall
from ..builder import Scope, Work
from ..tools.tool import Tool
from .tool_replies import without_images
from .turn import add_to_work, ask_model, calls_in

if TYPE_CHECKING:
    from ..tools.hooked_call import ToolHooks


class Dialogue:
    """The prompt only ever grows at its end, so that a provider can cache all that came before."""

    withheld: Collection[str] = ()
    """The tools that the last request did not offer, and that therefore do not run."""

    def __init__(self, call: ModelCall, work: Work) -> None:
        self._call = call
        self._work = work

    @property
    def messages(self) -> list[BaseMessage]:
        return [message for message in self._call.prompt.messages() if message.type != "system"]

    @property
    def fields(self) -> Mapping[str, Any]:
        """The state that tools are shown beside the messages."""
        return {}

    def hooks_for(self, tool: Tool) -> "ToolHooks | None":
        return None

    async def ask(self, scope: Scope) -> AIMessage | Any:
        """Return a message with the calls to run, or else the value of the model's answer."""
        # Each turn and each tool call is saved by itself, so a pause in one repeats no other.
        turn = await scope.once(self._call.member, partial(ask_model, self._call))
        if "calls" not in add_to_work(self._work, turn):
            return turn["value"]
        self.add(message := calls_in(turn))
        return message

    def add(self, *messages: BaseMessage) -> None:
        self._set_since(*self._call.prompt.since, *messages)

    def drop_images(self) -> bool:
        """Take the tools' images out, and say whether there were any."""
        since = self._call.prompt.since
        self._set_since(*without_images(since))
        return self._call.prompt.since != since

    async def end_with(self, answer: Any, scope: Scope) -> Any:
        """Return the step's result, when a tool call and not the model has given the answer."""
        return answer

    def _set_since(self, *messages: BaseMessage) -> None:
        self._call = replace(self._call, prompt=replace(self._call.prompt, since=messages))
