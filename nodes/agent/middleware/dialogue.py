"""The dialogue of an agent that has middleware. Each turn is saved with what its hooks changed."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import count
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage
from langgraph.errors import GraphBubbleUp

from ....models import Fault, ModelError
from ....models.calls.history import fit_history
from ....models.calls.records import ModelCall
from ...builder import Brief, Handoff, Scope, Work
from ...tools.hooked_call import ToolHooks, as_langchain_tool
from ...tools.hooks import hook_code
from ...tools.tool import Tool
from ..actions import TRANSFER
from ..dialogue import Dialogue
from ..tool_replies import without_images
from ..turn import add_to_work, calls_in, spending_of
from .replies import Replies, without_raw_reply
from .requests import Requests
from .stack import MiddlewareStack
from .state import HookState
from .turn import HookedTurn

_FROM_TOOLS = "tools-"


class HookedDialogue(Dialogue):
    def __init__(
        self,
        stack: MiddlewareStack,
        call: ModelCall,
        tools: Sequence[Tool],
        replies: Replies,
        brief: Brief,
        scope: Scope,
        work: Work,
    ) -> None:
        # Hooks get only the turns that can be sent, so that what they store does not grow for ever.
        call, notes = fit_history(call, call.models[0], scope.settings)
        work.notes += notes
        if stack.may_change_reply:
            call = replace(call, is_hidden=True, gives_answer=False)
        super().__init__(call, work)
        members = {tool.wire_name: tool.member for tool in tools}
        offered = {schema["function"]["name"]: schema for schema in call.tools}
        self._tools = {
            name: as_langchain_tool(schema, members.get(name))
            for name, schema in offered.items()
            if name in members or not name.startswith(TRANSFER)
        }
        self._stack = stack
        self._replies = replies
        self._requests = Requests(call, self._tools)
        self._state = HookState(stack.fields, brief.vars)
        self._state.put(self._requests.first_messages())
        self._numbers = count()
        self._has_begun = False

    @property
    def messages(self) -> list[BaseMessage]:
        return self._state.messages

    @property
    def fields(self) -> Mapping[str, Any]:
        return self._state.fields

    def hooks_for(self, tool: Tool) -> ToolHooks | None:
        hooks = self._stack.hooks["wrap_tool_call"]
        return ToolHooks(hooks, self._tools[tool.wire_name]) if hooks else None

    async def ask(self, scope: Scope) -> AIMessage | Any:
        turn = await self._saved(partial(HookedTurn.take, is_first=not self._has_begun), scope)
        self._has_begun, self.withheld = True, turn.get("withheld", ())
        return calls_in(turn) if "calls" in turn else turn["value"]

    def add(self, *messages: BaseMessage) -> None:
        ids = (f"{_FROM_TOOLS}{number}" for number in self._numbers)
        self._state.put(message.model_copy(update={"id": next(ids)}) for message in messages)

    def drop_images(self) -> bool:
        given = [message for message in self.messages if str(message.id).startswith(_FROM_TOOLS)]
        self._state.put(plain := without_images(given))
        return plain != given

    async def end_with(self, answer: Any, scope: Scope) -> Any:
        async def end(turn: HookedTurn) -> dict[str, Any]:
            await turn.run_hooks("after_agent")
            return {"value": turn.answer()}

        if not self._stack.hooks["after_agent"]:
            return answer
        value = vars(answer) if isinstance(answer, Handoff) else self._replies.value_of(answer)
        self.add(self._replies.saying(value))
        return self._replies.actions.resolve((await self._saved(end, scope))["value"])

    async def _saved(
        self, steps: Callable[[HookedTurn], Awaitable[dict[str, Any]]], scope: Scope
    ) -> dict[str, Any]:
        turn = await scope.once(self._call.member, partial(self._take, steps))
        add_to_work(self._work, turn)
        if "changes" in turn:
            self._state.apply(turn["changes"])
        return turn

    async def _take(
        self, steps: Callable[[HookedTurn], Awaitable[dict[str, Any]]], scope: Scope
    ) -> dict[str, Any]:
        turn = HookedTurn(self._stack, self._state, self._requests, self._replies, scope)
        turn.work.model, turn.work.steps = self._work.model, scope.steps
        try:
            async with hook_code(self._call.member, scope, turn.work):
                ending = await steps(turn)
        except Fault as fault:
            return spending_of(turn.work) | {"fault": [fault.kind, fault.message]}
        except (GraphBubbleUp, ModelError):
            await turn.results.keep()
            raise
        except Exception:
            add_to_work(self._work, spending_of(turn.work))
            raise
        if "calls" in ending:
            turn.live["messages"] = [*map(without_raw_reply, turn.live["messages"])]
            ending["changes"] = self._state.changes_in(turn.live)
        return spending_of(turn.work) | ending
