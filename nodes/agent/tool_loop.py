"""An agent's turns: ask the model, run the tools that it calls, and ask again, under a cap."""

import json
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from langchain_core.messages import AIMessage, ToolMessage

from ...models import Fault
from ...models.calls.records import ModelCall
from ...state import Outcome, abridged, as_text
from ..builder import Brief, Refusal, Scope, Work
from ..runtime.results import no_such_target
from ..tools.tool import Tool
from .actions import TRANSFER, Actions
from .turn import add_to_work, ask_model

MOST_CALLS_IN_A_REPLY = 64
LONGEST_RESULT = 50_000


class ToolLoop:
    def __init__(
        self, call: ModelCall, tools: Sequence[Tool], actions: Actions, brief: Brief, work: Work
    ) -> None:
        self._call = replace(call, tools=[*(tool.schema for tool in tools), *actions.as_tools()])
        self._tools = {tool.name: tool for tool in tools}
        self._actions = actions
        self._brief = brief
        self._work = work
        self._bad_handoffs = 0

    async def run(self, max_turns: int, outer: Scope) -> Any:
        """Return the agent's answer, a `Handoff` or a `Refusal`."""
        call = self._call
        # Each turn and each tool call is saved by itself, so a pause in one repeats no other.
        scope = outer.inside(call.member)
        scope.steps = self._work.steps
        for turn in range(1, max_turns + 1):
            reply = add_to_work(self._work, await scope.once(call.member, partial(ask_model, call)))
            if "calls" not in reply:
                return self._actions.resolve(reply["value"])
            message = AIMessage(**json.loads(reply["calls"]))
            handoff = next(filter(None, map(self._actions.handoff_in, message.tool_calls)), None)
            if turn == max_turns and not handoff:
                break
            results = await self._run_tools(message.tool_calls, scope)
            if handoff:
                return handoff
            since = (*call.prompt.since, message, *results)
            call = replace(call, prompt=replace(call.prompt, since=since))
        return Refusal("round_cap", f"It still called tools at max_turns={max_turns}.")

    async def _run_tools(self, calls: Sequence[Any], scope: Scope) -> list[ToolMessage]:
        """Every call gets its reply, whether or not it could be run."""
        runnable = [c for c in calls[:MOST_CALLS_IN_A_REPLY] if c["name"] in self._tools]
        uses = [partial(self._tools[c["name"]].use, c, self._brief) for c in runnable]
        started = [scope.start(c["name"], use) for c, use in zip(runnable, uses, strict=True)]
        outcomes = dict(zip([c["id"] for c in runnable], await scope.join(started), strict=True))
        replies = []
        for call in calls:
            outcome = outcomes.get(call["id"])
            text = self._reply_text(outcome) if outcome else self._why_not_run(call, calls)
            status = "success" if outcome and outcome["result"] is not None else "error"
            replies.append(ToolMessage(text, tool_call_id=call["id"], status=status))
        return replies

    def _reply_text(self, outcome: Outcome) -> str:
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
