"""One turn of an agent that has middleware: its hooks, in order, around one call of its model."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any
from uuid import uuid4

from langchain.agents.middleware import ExtendedModelResponse, ModelRequest, ModelResponse
from langchain_core.messages import AIMessage, AIMessageChunk, ToolMessage
from langgraph.graph.message import push_message
from langgraph.runtime import get_runtime
from langgraph.types import Command

from ....models import Fault
from ...builder import Scope, Work
from ...members.context import context_for
from ...tools.hooks import HandlerResults, Hook, Unwind, call_through
from ..turn import add_to_work, ask_model, calls_as_text
from .replies import Replies
from .requests import Requests
from .stack import MiddlewareStack
from .state import STRUCTURED, HookState

_JUMPS = ("end", "model", "tools")


@dataclass
class HookedTurn:
    stack: MiddlewareStack
    state: HookState
    requests: Requests
    replies: Replies
    scope: Scope
    work: Work = field(default_factory=Work)

    def __post_init__(self) -> None:
        self.live = self.state.copy_for_hooks()
        self.results = HandlerResults(self.scope)
        self._runtime = get_runtime().override(context=context_for(None, self.scope.settings))
        self._withheld: list[str] = []
        self._structured: list[Any] = []
        self._updates: list[Mapping[str, Any]] = []

    async def take(self, *, is_first: bool) -> dict[str, Any]:
        """Return the answer's `value`, or the `calls` to run before the next turn."""
        jump = await self.run_hooks("before_agent") if is_first else None
        if jump in (None, "model"):
            jump = await self.run_hooks("before_model")
        if jump is None:
            await self._ask_through_hooks()
            jump = await self.run_hooks("after_model")
        is_over = jump == "end" or (jump is None and not self._last_reply().tool_calls)
        if is_over and (jump := await self.run_hooks("after_agent")) in (None, "end"):
            return {"value": self.answer()}
        calls = AIMessage("") if jump == "model" else self._unanswered()
        return {"calls": calls_as_text(calls), "withheld": self._withheld}

    async def run_hooks(self, method: str) -> str | None:
        """Run the hooks in order, until one of them jumps. Return where to."""
        for hook in self.stack.hooks[method]:
            update = dict(_update_in(await hook.call(self.live, self._runtime), hook))
            if (jump := update.pop("jump_to", None)) not in (None, *_JUMPS):
                raise Fault("error", f"{hook.name} can jump to {', '.join(_JUMPS)}, not {jump!r}.")
            self.state.update(self.live, update)
            if jump:
                return jump
        return None

    def answer(self) -> Any:
        last = next(reversed(self.live["messages"]), None)
        structured = self.live.get(STRUCTURED)
        value = self.replies.value_in(last, None if structured in self._structured else structured)
        if self.stack.may_change_reply:
            shown = self.replies.saying(value).content
            push_message(AIMessageChunk(content=shown, id=str(uuid4())), state_key=None)
        return value

    async def _ask_through_hooks(self) -> None:
        hooks = self.stack.hooks["wrap_model_call"]
        request = await self.requests.request_for(self.live, self._runtime, needs_model=bool(hooks))
        response = await call_through(hooks, request, self._ask, self._response_in, self.scope)
        said = {"messages": response.result, STRUCTURED: response.structured_response}
        for update in (said, *self._updates):
            self.state.update(self.live, update)

    async def _ask(self, request: ModelRequest[Any]) -> ModelResponse[Any]:
        call = self.requests.call_for(request)
        self._withheld = self.requests.withheld_by(request)
        if (turn := self.results.earlier()) is None:
            turn = await ask_model(call, self.scope) | {"id": str(uuid4())}
            if "fault" not in turn:
                self.results.add(turn)
        add_to_work(self.work, turn)
        # The hooks get an object of their own, so that a change to it shows.
        self._structured.append(self.replies.structured_in(turn))
        message = self.replies.message_for(turn, turn["id"])
        return ModelResponse([message], self.replies.structured_in(turn))

    def _response_in(self, returned: Any, hook: Hook) -> ModelResponse[Any]:
        if isinstance(returned, ExtendedModelResponse):
            self._updates.append(_update_in(returned.command, hook))
            return returned.model_response
        if isinstance(returned, AIMessage):
            return ModelResponse([returned])
        if isinstance(returned, ModelResponse):
            return returned
        said = f"{hook.name} must return a ModelResponse or an AIMessage"
        raise Unwind(Fault("error", f"{said}, not {type(returned).__name__}."))

    def _last_reply(self) -> AIMessage:
        """Return the reply to the latest request, even if a hook has answered its calls."""
        said = (m for m in reversed(self.live["messages"]) if not isinstance(m, ToolMessage))
        return last if isinstance(last := next(said, None), AIMessage) else AIMessage("")

    def _unanswered(self) -> AIMessage:
        answered = set()
        for message in reversed(self.live["messages"]):
            if not isinstance(message, ToolMessage):
                break
            answered.add(message.tool_call_id)
        calls = [call for call in self._last_reply().tool_calls if call["id"] not in answered]
        return AIMessage("", tool_calls=calls)


def _update_in(returned: Any, hook: Hook) -> Mapping[str, Any]:
    if isinstance(returned, Command) and not (returned.goto or returned.graph or returned.resume):
        returned = returned.update
    if returned is None or isinstance(returned, Mapping):
        return returned or {}
    said = f"{hook.name} must return a dict of updates or None"
    raise Fault("error", f"{said}, not {type(returned).__name__}. To jump, set jump_to in it.")
