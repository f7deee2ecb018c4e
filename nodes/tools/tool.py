"""Tools: what an agent is offered, and what happens when it calls one."""

import logging
import time
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, cast

from langchain_core.runnables import Runnable
from langchain_core.tools import BaseTool

from ...models import Section
from ...models.errors import redact
from ...models.prompt import Prompt
from ...state import Outcome, Settings, as_text, has_code
from ...state.content import digest_of
from ..builder import Brief, Member, MemberLike, Refusal, Scope, decide
from ..members.roster import Roster
from .approval import ApprovalRule, NeedsApproval
from .callbacks import as_tool_run
from .calls import ToolCall, log
from .function_call import FunctionCall
from .langchain_call import LangChainCall
from .names import wire_name
from .once import OnlyOnce
from .request import ToolOutcome, ToolRequest, refused

if TYPE_CHECKING:
    from .hooked_call import ToolHooks

TRIES = 3
_TASK = {"type": "string", "description": "What it is to do, with all that it needs to know."}


class Tool:
    """A function, a LangChain tool or a member, with how an agent may use it.

    Args:
        tool: What is called.
        name: Its name in traces and approvals, in any language. By default it is the tool's own.
        description: What the model is told. By default it is the tool's own.
        repeatable: If true, a tool that raises is tried three times. If false, it is tried once,
            and a call is not made again when the agent's work is retried, revised or resumed.
        needs_approval: Whether the run pauses for a person before a call. A function decides this
            for each call, and takes any of the call's arguments by name, or all as one dict.
        inherit: Whether a member gets the conversation, and not only the task that it is given.
            Pass `False` to use a function as a member.
    """

    def __init__(
        self,
        tool: Callable[..., Any] | BaseTool | MemberLike,
        *,
        name: str | None = None,
        description: str | None = None,
        repeatable: bool = True,
        needs_approval: NeedsApproval = False,
        inherit: bool | None = None,
    ) -> None:
        tries = TRIES if repeatable else 1
        self.member: Member
        if isinstance(tool, BaseTool):
            self.member = LangChainCall(tool, tries)
        elif inherit is None and callable(tool) and not isinstance(tool, Runnable):
            self.member = FunctionCall(tool, tries)
        else:
            self.member = Roster().enrol_role(tool)
        self.name = name or self.member.name
        self.wire_name = wire_name(self.name)
        self.description = description or self.member.description
        self.repeatable = repeatable
        self.needs_approval = needs_approval
        self.inherit = bool(inherit)
        self.return_direct = isinstance(tool, BaseTool) and tool.return_direct
        self._parameters = {"type": "object", "properties": {"task": _TASK}, "required": ["task"]}
        if isinstance(self.member, ToolCall):
            self.member.name, self._parameters = self.name, self.member.parameters
        self._rule = None
        if callable(needs_approval):
            arguments = [*self._parameters.get("properties", ())]
            self._rule = ApprovalRule(needs_approval, self.name, arguments)

    @property
    def schema(self) -> dict[str, Any]:
        """The tool as a model is offered it."""
        described = self.description or self.name
        # Instructions use the tool's own name, which the model has to recognise.
        if self.description and not self.name.isascii():
            described = f"{self.name}: {described}"
        about = {"name": self.wire_name, "description": described, "parameters": self._parameters}
        return {"type": "function", "function": about}

    def check(self, settings: Settings, vars: Mapping[str, Any] | None) -> None:
        self.member.check(settings, vars)

    async def use(
        self, request: ToolRequest, scope: Scope, hooks: "ToolHooks | None" = None
    ) -> ToolOutcome:
        started, agent = time.perf_counter(), scope.frame.path[-1]
        outcome = await self._use(request, scope, hooks)
        level = logging.WARNING if outcome["result"] is None else logging.INFO
        seconds = time.perf_counter() - started
        log.log(level, "%s called %s: %s in %.2f s", agent, self.name, outcome["status"], seconds)
        if log.isEnabledFor(logging.DEBUG):
            gave = outcome["issues"] if outcome["result"] is None else outcome["result"]
            told = redact(f"{as_text(request.arguments)} gave {as_text(gave)}")
            log.debug("%s called %s: %s", agent, self.name, told)
        return outcome

    async def _use(
        self, request: ToolRequest, scope: Scope, hooks: "ToolHooks | None"
    ) -> ToolOutcome:
        try:
            arguments = self._checked(request.arguments)
        except Exception as error:  # A schema's own validators can raise anything.
            return refused(self.name, redact(f"The arguments are not valid: {error}"))
        once = None if self.repeatable else OnlyOnce(self.name, request, scope)
        # A person is not asked to approve a call that will not run.
        if once and self.needs_approval and (done := await once.already_done()):
            return done
        if is_approved := await self._waits_for_person(request, scope):
            question = f"May {scope.frame.path[-1]} call {self.name} with these arguments?"
            decision = await decide("tool call", question, arguments, self._checked, scope)
            if decision["decision"] == "reject":
                said = f"A person rejected this call. {decision['comment']}"
                return refused(self.name, said.strip())
            arguments = decision["value"] if decision["decision"] == "edit" else arguments
        # However often a hook calls its handler, one approval is for one run of the tool.
        runs_once = is_approved or not self.repeatable
        run = partial(self._run, arguments, request, scope, hooks, runs_once)
        return await (once.run(arguments, run) if once else run())

    async def _waits_for_person(self, request: ToolRequest, scope: Scope) -> bool:
        if self._rule is None:
            return bool(self.needs_approval)
        # The verdict is stored, or a rule that changed its mind would bypass a person's "no".
        applies = partial(self._rule.applies, self._parsed(request.arguments), request.caller)
        return await scope.once(f"approval {digest_of([self.name, request.arguments])}", applies)

    async def _run(
        self,
        arguments: dict[str, Any],
        request: ToolRequest,
        scope: Scope,
        hooks: "ToolHooks | None",
        runs_once: bool,
    ) -> ToolOutcome:
        if isinstance(self.member, ToolCall):
            # A run that goes on after a limit reuses results by their briefs, which must differ.
            which = Section.of("Call", request.position)
            brief = request.caller.plus(
                which, input=arguments, shape=None, handoffs=None, role=None
            )
            call = self.member.answering(request)
            call = hooks.around_call(call, runs_once=runs_once) if hooks else call
            outcome = cast(ToolOutcome, await scope.ask(call, brief))
            if has_code(outcome["issues"], "blocked"):
                return {**outcome, "is_blocked": True}
        elif hooks:
            ask = partial(self._delegate, request=request, scope=scope)
            outcome = await hooks.around_member(
                self.name, ask, arguments, request, scope, runs_once=runs_once
            )
        else:
            outcome = await self._delegate(arguments, request, scope)
        if arguments != request.arguments and outcome["result"] is not None:
            edited = {"arguments as a person edited them": arguments, "result": outcome["result"]}
            return {**outcome, "result": edited}
        return outcome

    async def _delegate(
        self, arguments: dict[str, Any], request: ToolRequest, scope: Scope
    ) -> ToolOutcome:
        brief = self._brief(arguments["task"], request.caller)
        about = {"name": self.name, "description": self.description}
        outcome = await as_tool_run(
            about, request.id, arguments, scope, lambda s: s.ask(self.member, brief), _result_in
        )
        return cast(ToolOutcome, outcome)

    def _checked(self, arguments: Any) -> dict[str, Any]:
        self._parsed(arguments)
        return arguments

    def _parsed(self, arguments: Any) -> dict[str, Any]:
        if not isinstance(arguments, dict):
            raise ValueError("They must be a JSON object.")
        if isinstance(self.member, ToolCall):
            return self.member.parse(arguments)
        if not (isinstance(arguments.get("task"), str) and arguments["task"].strip()):
            raise ValueError("task must be some text.")
        return arguments

    def _brief(self, task: str, caller: Brief) -> Brief:
        if not self.inherit:
            return Brief(task, task, Prompt(task), caller.vars)
        # The rules of the caller's role are not for the member that it asks.
        shown = tuple(section for section in caller.prompt.sections if not section.is_rule)
        prompt = replace(caller.prompt, sections=(*shown, Section.of("Your part", task)))
        return Brief(
            prompt.transcript(), task, prompt, caller.vars, results=caller.results, subtask=task
        )


def _result_in(outcome: Outcome) -> Any:
    if outcome["result"] is not None:
        return outcome["result"]
    return Refusal("error", " ".join(found["message"] for found in outcome["issues"]))
