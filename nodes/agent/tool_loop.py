"""An agent's turns: ask the model, run the tools that it calls, and ask again, under a cap."""

import json
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from langchain_core.messages import AIMessage, ToolMessage

from ...models.calls.call import call_model
from ...models.calls.records import ModelCall
from ...models.errors import Fault
from ...models.usage.budget import Spend
from ...state import Outcome, as_text
from ...state.content import abridged
from ..runtime.brief import Brief
from ..runtime.member import Refusal, Work
from ..runtime.scope import Scope
from ..tools.tool import Tool
from .actions import TRANSFER, Actions, no_such_target

MOST_CALLS_IN_A_REPLY = 64
LONGEST_RESULT = 50_000


class ToolLoop:
    def __init__(
        self, call: ModelCall, tools: Sequence[Tool], actions: Actions, brief: Brief, work: Work
    ) -> None:
        offered = [*(tool.offer for tool in tools), *actions.as_tools()] if tools else []
        self._call = replace(call, tools=offered) if offered else call
        self._tools = {tool.name: tool for tool in tools}
        self._actions = actions
        self._brief = brief
        self._work = work
        self._bad_handoffs = 0

    async def take(self, max_turns: int, outer: Scope) -> None:
        if not self._tools:
            self._answer_with(self._noted(await self._ask(outer))["value"])
            return
        # Each turn and each tool call is saved by itself, so a pause in one repeats no other.
        scope = outer.inside(self._call.member)
        scope.steps = self._work.steps
        for turn in range(1, max_turns + 1):
            reply = self._noted(await scope.once(self._call.member, self._ask))
            if "calls" not in reply:
                self._answer_with(reply["value"])
                return
            message = AIMessage(**json.loads(reply["calls"]))
            handoff = next(filter(None, map(self._actions.handoff_in, message.tool_calls)), None)
            if turn == max_turns and not handoff:
                break
            results = await self._run_tools(message.tool_calls, scope)
            if handoff:
                self._work.result = handoff
                return
            prompt = self._call.prompt
            prompt = replace(prompt, since=(*prompt.since, message, *results))
            self._call = replace(self._call, prompt=prompt)
        self._work.result = Refusal("round_cap", f"It still called tools at max_turns={max_turns}.")

    async def _ask(self, scope: Scope) -> dict[str, Any]:
        reply = await call_model(self._call, scope.frame.run.session, scope.config)
        saved = {"model": reply.model, "spent": list(reply.spent), "notes": reply.notes}
        if reply.fault:
            return saved | {"fault": [reply.fault.kind, reply.fault.message]}
        if isinstance(reply.value, AIMessage):
            # As text, since an argument can be a number too long for a checkpoint.
            kept = {"content", "additional_kwargs", "response_metadata", "tool_calls"}
            return saved | {"calls": json.dumps(reply.value.model_dump(include=kept), default=str)}
        return saved | {"value": reply.value}

    def _noted(self, reply: dict[str, Any]) -> dict[str, Any]:
        work = self._work
        work.model, work.spent = reply["model"], work.spent.plus(Spend(*reply["spent"]))
        work.notes += reply["notes"]
        if "fault" in reply:
            raise Fault(*reply["fault"])
        return reply

    def _answer_with(self, value: Any) -> None:
        self._work.result = self._brief.strip_label(
            self._actions.made(value) if self._actions else value
        )

    async def _run_tools(self, calls: Sequence[Any], scope: Scope) -> list[ToolMessage]:
        """Every call gets its reply, whether or not it could be run."""
        runnable = [c for c in calls[:MOST_CALLS_IN_A_REPLY] if c["name"] in self._tools]
        uses = [partial(self._tools[c["name"]].use, c, self._brief) for c in runnable]
        started = [scope.start(c["name"], use) for c, use in zip(runnable, uses, strict=True)]
        outcomes = dict(zip([c["id"] for c in runnable], await scope.join(started), strict=True))
        replies = []
        for call in calls:
            outcome = outcomes.get(call["id"])
            text = self._told(outcome) if outcome else self._why_not_run(call, calls)
            status = "success" if outcome and outcome["result"] is not None else "error"
            replies.append(ToolMessage(text, tool_call_id=call["id"], status=status))
        return replies

    def _told(self, outcome: Outcome) -> str:
        said = " ".join(found["message"] for found in outcome["issues"])
        if outcome["result"] is None:
            return f"Error: {said}"
        # An answer that rests on a partial result is no better than partial.
        self._work.issues += outcome["issues"]
        text = abridged(as_text(outcome["result"]), LONGEST_RESULT)
        return f"{text}\n\nStill open: {said}" if said else text

    def _why_not_run(self, call: Any, calls: Sequence[Any]) -> str:
        name = call["name"]
        if name in self._tools:
            return f"Error: only {MOST_CALLS_IN_A_REPLY} calls of one reply are run."
        if not name.startswith(TRANSFER):
            return f"Error: there is no tool {name!r}. The tools are {', '.join(self._tools)}."
        problem = no_such_target(name.removeprefix(TRANSFER), self._actions.handoffs)
        if not any(map(self._actions.handoff_in, calls)):
            self._bad_handoffs += 1
        if self._bad_handoffs > 1:
            raise Fault("bad_output", problem)
        return f"Error: {problem}"
