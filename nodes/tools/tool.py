"""Tools: what an agent is offered, and what happens when it calls one."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any

from langchain_core.runnables import Runnable
from langchain_core.tools import BaseTool

from ...models import Section
from ...models.prompt import Prompt
from ...state import Outcome, Settings, issue
from ..builder import Brief, Member, MemberLike, Scope, decide
from ..members.roster import Roster
from .calls import FunctionCall, LangChainCall, ToolCall

TRIES = 3
_TASK = {"type": "string", "description": "What it is to do, with all that it needs to know."}


class Tool:
    """A function, a LangChain tool or a member, with how an agent may use it.

    A tool that raises is tried three times, unless it is not `repeatable`. With `needs_approval`
    the run pauses for a person before each call. A member gets only the task that it is given,
    unless it is to `inherit` the conversation; pass `inherit=False` to use a function as a member.
    """

    def __init__(
        self,
        tool: Callable[..., Any] | BaseTool | MemberLike,
        *,
        name: str | None = None,
        description: str | None = None,
        repeatable: bool = True,
        needs_approval: bool = False,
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
        self.name = re.sub(r"[^A-Za-z0-9_-]", "_", name or self.member.name)[:64]
        self.needs_approval = needs_approval
        self.inherit = bool(inherit)
        parameters = {"type": "object", "properties": {"task": _TASK}, "required": ["task"]}
        if isinstance(self.member, ToolCall):
            self.member.name, parameters = self.name, self.member.parameters
        described = description or self.member.description or self.name
        function = {"name": self.name, "description": described, "parameters": parameters}
        self.schema = {"type": "function", "function": function}

    def check(self, settings: Settings, vars: Mapping[str, Any] | None) -> None:
        self.member.check(settings, vars)

    async def use(self, call: Mapping[str, Any], caller: Brief, scope: Scope) -> Outcome:
        try:
            arguments = self._checked(call["args"])
        except ValueError as error:
            return self._refused(f"The arguments are not valid: {error}")
        if self.needs_approval:
            question = f"May {scope.frame.path[-1]} call {self.name} with these arguments?"
            decision = await decide("tool call", question, arguments, self._checked, scope)
            if decision["decision"] == "reject":
                return self._refused(f"A person rejected this call. {decision['comment']}".strip())
            arguments = decision["value"] if decision["decision"] == "edit" else arguments
        outcome = await scope.ask(self.member, self._brief(arguments, caller))
        if arguments != call["args"] and outcome["result"] is not None:
            edited = {"arguments as a person edited them": arguments, "result": outcome["result"]}
            return {**outcome, "result": edited}
        return outcome

    def _checked(self, arguments: Any) -> dict[str, Any]:
        if not isinstance(arguments, dict):
            raise ValueError("They must be a JSON object.")
        if isinstance(self.member, ToolCall):
            self.member.validate(arguments)
        elif not (isinstance(arguments.get("task"), str) and arguments["task"].strip()):
            raise ValueError("task must be some text.")
        return arguments

    def _brief(self, arguments: dict[str, Any], caller: Brief) -> Brief:
        if isinstance(self.member, ToolCall):
            return caller.plus(input=arguments, shape=None, handoffs=None, role=None)
        task = arguments["task"]
        if not self.inherit:
            return Brief(task, task, Prompt(task), caller.vars)
        # The rules of the caller's role are not for the member that it asks.
        shown = tuple(section for section in caller.prompt.sections if not section.is_rule)
        prompt = replace(caller.prompt, sections=(*shown, Section.of("Your part", task)))
        return Brief(
            prompt.transcript(), task, prompt, caller.vars, results=caller.results, subtask=task
        )

    def _refused(self, message: str) -> Outcome:
        issues = [issue("error", self.name, message)]
        return {"member": self.name, "status": "failed", "result": None, "issues": issues}


_OneTool = Tool | Callable[..., Any] | BaseTool | MemberLike
ToolLike = _OneTool | Iterable[_OneTool]
"""What an agent's `tools` can hold. A `Workspace` and an `MCPServer` are collections of tools."""


def make_tools(given: Iterable[Any]) -> tuple[Tool, ...]:
    """Flatten an agent's `tools` argument, and wrap each entry in a `Tool`."""
    if isinstance(given, str) or not _is_collection(given):
        raise TypeError(f"tools must be a list, not {type(given).__name__}.")
    tools: list[Tool] = []
    for one in given:
        if _is_collection(one):
            tools += make_tools(one)
        else:
            tools.append(one if isinstance(one, Tool) else Tool(one))
    names = [tool.name for tool in tools]
    if doubled := sorted({name for name in names if names.count(name) > 1}):
        raise ValueError(f"Two tools are named {doubled[0]!r}. Use Tool(..., name=...) for one.")
    return tuple(tools)


def _is_collection(given: Any) -> bool:
    return isinstance(given, Iterable) and not isinstance(given, str | Mapping | Runnable)
