"""An agent's turns: ask the model, run the tools that it calls, and ask again, under a cap."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage

from ...models import Fault, Shape
from ...models.calls.records import ModelCall
from ...state import as_text
from ...state.content import printable
from ..builder import Brief, Refusal, Scope, Work
from ..runtime.results import no_such_target
from ..tools.langchain_call import LangChainCall
from ..tools.names import former_wire_name
from ..tools.request import ToolOutcome, ToolRequest, refused
from ..tools.tool import Tool
from .actions import TRANSFER, Actions
from .tool_replies import replies_to, without_images
from .turn import add_to_work, ask_model

MOST_CALLS_IN_A_REPLY = 64


class ToolLoop:
    """The prompt only ever grows at its end, so that a provider can cache all that came before."""

    def __init__(
        self,
        call: ModelCall,
        tools: Sequence[Tool],
        actions: Actions,
        shape: Shape | None,
        brief: Brief,
        work: Work,
    ) -> None:
        """`call.tools` is what the model is offered. After a resume, `tools` may lack some."""
        self._offered = [schema["function"]["name"] for schema in call.tools]
        self._tools = {tool.wire_name: tool for tool in tools if tool.wire_name in self._offered}
        self._call = replace(call, tools=[*call.tools, *actions.as_tools()] if call.tools else ())
        self._actions = actions
        self._shape = shape
        self._brief = brief
        self._work = work
        self._bad_handoffs = 0
        self._told: set[str] = set()
        self._takes_images = True

    async def run(self, max_turns: int, scope: Scope) -> Any:
        """Return the agent's answer, a `Handoff` or a `Refusal`."""
        for turn in range(1, max_turns + 1):
            reply = await self._ask(scope)
            if "calls" not in reply:
                return self._actions.resolve(reply["value"])
            message = AIMessage(**printable(json.loads(reply["calls"])))
            calls = message.tool_calls
            handoff = next(filter(None, map(self._actions.handoff_in, calls)), None)
            if turn == max_turns and not (handoff or self._all_return_direct(calls)):
                break
            self._set_since(*self._call.prompt.since, message)
            outcomes = await self._run_tools(calls, scope)
            if handoff:
                return handoff
            if (answer := self._direct_answer(calls, outcomes)) is not None:
                return answer
            replies = replies_to(calls, outcomes, with_images=self._takes_images)
            self._set_since(*self._call.prompt.since, *replies)
        return Refusal("round_cap", f"It still called tools at max_turns={max_turns}.")

    async def _ask(self, scope: Scope) -> dict[str, Any]:
        # Each turn and each tool call is saved by itself, so a pause in one repeats no other.
        turn = await scope.once(self._call.member, partial(ask_model, self._call))
        try:
            return add_to_work(self._work, turn)
        except Fault as fault:
            since = self._call.prompt.since
            if fault.kind != "error" or (plain := without_images(since)) == list(since):
                raise
            self._work.notes.append(f"Asked again without the tools' images. {fault.message}")
        self._takes_images = False
        self._set_since(*plain)
        return await self._ask(scope)

    def _set_since(self, *messages: BaseMessage) -> None:
        self._call = replace(self._call, prompt=replace(self._call.prompt, since=messages))

    async def _run_tools(self, calls: Sequence[Any], scope: Scope) -> list[ToolOutcome]:
        """Every call gets its outcome, whether or not it could be run."""
        runnable = [call for call in calls[:MOST_CALLS_IN_A_REPLY] if self._wire_name(call)]
        messages = [m for m in self._call.prompt.messages() if m.type != "system"]
        members = [tool.member for tool in self._tools.values()]
        theirs = [member.tool for member in members if isinstance(member, LangChainCall)]
        told = frozenset(self._told)
        started = []
        for c in runnable:
            request = ToolRequest(
                c["id"], c["name"], c["args"], self._brief, messages, theirs, told
            )
            started.append(scope.start(c["name"], partial(self._use, self._tool(c), request)))
        ran = dict(zip([c["id"] for c in runnable], await scope.join(started), strict=True))
        for outcome in ran.values():
            if "told" in outcome:
                self._told.update(outcome["told"])
                self._work.notes.append(
                    f"{outcome['member']} was not run, since an earlier attempt had run it."
                )
            # An answer that rests on a partial result is no better than partial.
            if outcome["result"] is not None:
                self._work.issues += outcome["issues"]
        return [ran.get(c["id"]) or refused(c["name"], self._why_not_run(c, calls)) for c in calls]

    async def _use(self, tool: Tool | None, request: ToolRequest, scope: Scope) -> ToolOutcome:
        # This is a task even so, since stored results are matched to tasks by their order.
        if tool is None:
            return refused(request.name, "This tool is no longer available.")
        return await tool.use(request, scope)

    def _wire_name(self, call: Any) -> str | None:
        """A model may use the name that its instructions give, and a stored run an older one."""
        if (name := call["name"]) in self._offered:
            return name
        meant = [w for w, t in self._tools.items() if name in (t.name, former_wire_name(t.name))]
        return meant[0] if len(meant) == 1 else None

    def _tool(self, call: Any) -> Tool | None:
        return self._tools.get(self._wire_name(call) or "")

    def _all_return_direct(self, calls: Sequence[Any]) -> bool:
        return all((tool := self._tool(call)) and tool.return_direct for call in calls)

    def _direct_answer(self, calls: Sequence[Any], outcomes: Sequence[ToolOutcome]) -> Any:
        """Return the results of `return_direct` tools, unless the model has more to do."""
        results = [outcome["result"] for outcome in outcomes]
        if not self._all_return_direct(calls) or None in results:
            return None
        answer = results[0] if len(results) == 1 else "\n\n".join(map(as_text, results))
        with suppress(Fault):
            return self._shape.read(answer) if self._shape else answer
        return None

    def _why_not_run(self, call: Any, calls: Sequence[Any]) -> str:
        name = call["name"]
        if self._wire_name(call):
            return f"only {MOST_CALLS_IN_A_REPLY} calls of one reply are run."
        if not name.startswith(TRANSFER):
            return f"there is no tool {name!r}. The tools are {', '.join(self._offered)}."
        problem = no_such_target(name.removeprefix(TRANSFER), self._actions.handoffs)
        if not any(map(self._actions.handoff_in, calls)):
            self._bad_handoffs += 1
        if self._bad_handoffs > 1:
            raise Fault("bad_output", problem)
        return problem
