"""An agent's turns: ask the model, run the tools that it calls, and ask again, under a cap."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from langchain_core.messages import AIMessage

from ...models import Fault, Shape
from ...state import as_text
from ...state.records import ToolUse
from ..builder import Brief, Refusal, Scope, Work
from ..builder.tool_uses import with_tool_use
from ..runtime.results import no_such_target
from ..tools.langchain_call import LangChainCall
from ..tools.names import former_wire_name
from ..tools.request import ToolOutcome, ToolRequest, refused
from ..tools.tool import Tool
from .actions import TRANSFER, Actions
from .dialogue import Dialogue
from .tool_replies import replies_to

MOST_CALLS_IN_A_REPLY = 64


class ToolLoop:
    def __init__(
        self,
        dialogue: Dialogue,
        offered: Sequence[dict[str, Any]],
        tools: Sequence[Tool],
        actions: Actions,
        shape: Shape | None,
        brief: Brief,
        work: Work,
    ) -> None:
        """`offered` has the tools' schemas. After a resume, `tools` may lack some of those."""
        self._names = [schema["function"]["name"] for schema in offered]
        self._tools = {tool.wire_name: tool for tool in tools if tool.wire_name in self._names}
        self._dialogue = dialogue
        self._actions = actions
        self._shape = shape
        self._brief = brief
        self._work = work
        self._bad_handoffs = 0
        self._told: set[str] = set()
        self._takes_images = True

    @property
    def _offered(self) -> list[str]:
        return [name for name in self._names if name not in self._dialogue.withheld]

    async def run(self, max_turns: int, scope: Scope) -> Any:
        """Return the agent's answer, a `Handoff` or a `Refusal`."""
        for turn in range(1, max_turns + 1):
            reply = await self._ask(scope)
            if not isinstance(reply, AIMessage):
                return self._actions.resolve(reply)
            if not (calls := reply.tool_calls):
                continue
            handoff = next(filter(None, map(self._actions.handoff_in, calls)), None)
            if turn == max_turns and not (handoff or self._all_return_direct(calls)):
                break
            outcomes = await self._run_tools(calls, scope)
            if blocked := next((one for one in outcomes if one.get("is_blocked")), None):
                return Refusal("blocked", blocked["issues"][-1]["message"])
            self._dialogue.add(*replies_to(calls, outcomes, with_images=self._takes_images))
            if (answer := handoff or self._direct_answer(calls, outcomes)) is not None:
                return await self._dialogue.end_with(answer, scope)
        return Refusal("round_cap", f"It still called tools at max_turns={max_turns}.")

    async def _ask(self, scope: Scope) -> Any:
        try:
            return await self._dialogue.ask(scope)
        except Fault as fault:
            if fault.kind != "error" or not self._dialogue.drop_images():
                raise
            self._work.notes.append(f"Asked again without the tools' images. {fault.message}")
        self._takes_images = False
        return await self._ask(scope)

    async def _run_tools(self, calls: Sequence[Any], scope: Scope) -> list[ToolOutcome]:
        """Every call gets its outcome, whether or not it could be run."""
        runnable = [call for call in calls[:MOST_CALLS_IN_A_REPLY] if self._wire_name(call)]
        messages, fields = self._dialogue.messages, self._dialogue.fields
        members = [tool.member for tool in self._tools.values()]
        theirs = [member.tool for member in members if isinstance(member, LangChainCall)]
        told = frozenset(self._told)
        started = []
        for c in runnable:
            request = ToolRequest(
                c["id"], c["name"], c["args"], self._brief, messages, theirs, told, fields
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
        outcome = await tool.use(request, scope, self._dialogue.hooks_for(tool))
        if scope.frame.checkpointed and scope.steps:
            use = ToolUse(
                agent=list(scope.frame.path),
                tool=tool.name,
                arguments=request.arguments,
                result=outcome["result"],
            )
            scope.steps[-1] = with_tool_use(scope.steps[-1], use)
        return outcome

    def _wire_name(self, call: Any) -> str | None:
        """A model may use the name that its instructions give, and a stored run an older one."""
        if (name := call["name"]) in self._offered:
            return name
        meant = [w for w, t in self._tools.items() if name in (t.name, former_wire_name(t.name))]
        return meant[0] if len(meant) == 1 and meant[0] in self._offered else None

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
