"""Runs a tool call inside an agent's `wrap_tool_call` hooks."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass
from typing import Any, cast

from langchain_core.messages import ToolMessage
from langchain_core.runnables import RunnableConfig
from langchain_core.tools import BaseTool, StructuredTool
from langgraph.errors import GraphBubbleUp
from langgraph.prebuilt.tool_node import ToolCallRequest
from langgraph.types import Command

from ...models import Fault, ModelError, bridge
from ...models.errors import redact
from ...state import as_text, issue
from ..builder import Brief, Refusal, Scope, Work
from ..members.context import context_for
from ..runtime.results import Blocked
from .calls import ToolCall
from .hooks import HandlerResults, Hook, Unwind, call_through, hook_code
from .injection import tool_runtime
from .langchain_call import LangChainCall
from .output import ToolOutput
from .request import ToolOutcome, ToolRequest, refused

Run = Callable[[dict[str, Any], BaseTool | None], Awaitable[ToolOutput]]
"""Takes the arguments, and the tool that a hook put in the place of the agent's, if any."""


def as_langchain_tool(schema: Mapping[str, Any], member: Any) -> BaseTool:
    """Return a tool as hooks expect to see it."""
    about = schema["function"]
    if isinstance(member, LangChainCall) and member.tool.name == about["name"]:
        return member.tool
    named = {"name": about["name"], "description": about["description"]}
    return StructuredTool(**named, args_schema=about["parameters"], func=_only_through_handler)


def _only_through_handler(**_: Any) -> None:
    raise TypeError("A hook runs this tool by calling its handler.")


@dataclass(frozen=True)
class ToolHooks:
    """An agent's hooks, for one of its tools."""

    hooks: Sequence[Hook]
    tool: BaseTool

    def around_call(self, call: ToolCall, *, runs_once: bool) -> ToolCall:
        return _HookedCall(self, call, runs_once).answering(call.request)

    async def around_member(
        self,
        name: str,
        ask: Callable[[dict[str, Any]], Awaitable[ToolOutcome]],
        arguments: dict[str, Any],
        request: ToolRequest,
        scope: Scope,
        *,
        runs_once: bool,
    ) -> ToolOutcome:
        """A member saves its own work, so asking it again after a pause repeats none of it."""
        asked: list[ToolOutcome] = []

        async def run(arguments: dict[str, Any], other: BaseTool | None) -> ToolOutput:
            if other:
                raise Unwind(Fault("error", "A hook cannot put another tool in a member's place."))
            if not (asked and runs_once):
                asked.append(await ask(arguments))
            said = " ".join(found["message"] for found in asked[-1]["issues"])
            return ToolOutput(Refusal("error", said) if (r := asked[-1]["result"]) is None else r)

        try:
            output = await self.through(run, arguments, request, scope, Work(steps=scope.steps))
        except (GraphBubbleUp, ModelError, bridge.Cancelled):
            raise
        except Blocked as error:
            return {**refused(name, redact(error.reason)), "is_blocked": True}
        except Exception as error:
            return refused(name, redact(f"{type(error).__name__}: {error}"))
        if isinstance(output.result, Refusal):
            return refused(name, output.result.message)
        issues = asked[-1]["issues"] if asked and asked[-1]["result"] is not None else []
        issues = [*issues, *([issue("error", name, output.problem)] if output.problem else [])]
        status = "partial" if issues else "success"
        return {"member": name, "status": status, "result": output.result, "issues": issues}

    async def through(
        self, run: Run, arguments: dict[str, Any], request: ToolRequest, scope: Scope, work: Work
    ) -> ToolOutput:
        given: list[tuple[ToolMessage, ToolOutput]] = []

        async def handler(changed: ToolCallRequest) -> ToolMessage:
            output = await run(changed.tool_call["args"], self._other_tool(changed))
            given.append((_as_message(output, request), output))
            return given[-1][0].model_copy(deep=True)

        async with hook_code(self.tool.name, scope, work) as config:
            first = self._request(arguments, request, scope, config)
            returned = await call_through(self.hooks, first, handler, _checked, scope)
        for message, output in given:
            if isinstance(returned, ToolMessage) and _says(returned) == _says(message):
                return output
        output = ToolOutput(returned)
        images = given[-1][1].images if given else []
        if all(f"[image {n}]" in as_text(output.result) for n in range(1, len(images) + 1)):
            output.images = output.images or images
        return output

    def _request(
        self, arguments: dict[str, Any], request: ToolRequest, scope: Scope, config: RunnableConfig
    ) -> ToolCallRequest:
        call: Any = {"type": "tool_call", "id": request.id, "name": self.tool.name}
        runtime = tool_runtime(request, context_for(None, scope.settings), config)
        return ToolCallRequest(
            call | {"args": deepcopy(arguments)}, self.tool, runtime.state, runtime
        )

    def _other_tool(self, changed: ToolCallRequest) -> BaseTool | None:
        tool = changed.tool or self.tool
        # A copy of the stand-in differs only in such things as its tags.
        is_own = tool is self.tool or getattr(tool, "func", None) is _only_through_handler
        if is_own and changed.tool_call["name"] != self.tool.name:
            said = "A hook renamed a call. To run another tool, give request.override(tool=...)."
            raise Unwind(Fault("error", said))
        return None if is_own else tool


class _HookedCall(ToolCall):
    """The hooks run within the tool's step, so the trace has only the result that they pass."""

    def __init__(self, hooks: ToolHooks, call: ToolCall, runs_once: bool) -> None:
        super().__init__(call.name, call.description, call.tries)
        self._hooks = hooks
        self._inner = call
        self._runs_once = runs_once

    def parse(self, arguments: dict[str, Any]) -> dict[str, Any]:
        return self._inner.parse(arguments)

    async def output_of(self, brief: Brief, scope: Scope, work: Work) -> ToolOutput:
        # Only the tool is tried again after an error, and not the hooks around it.
        return await self._call(brief, scope, work)

    async def _call(self, brief: Brief, scope: Scope, work: Work) -> ToolOutput:
        results = HandlerResults(scope)
        done: list[ToolOutput | Exception] = []

        async def run(arguments: dict[str, Any], other: BaseTool | None) -> ToolOutput:
            if not (done and self._runs_once):
                stored = results.earlier()
                done.append(_restored(stored) if stored else await run_anew(arguments, other))
            if isinstance(last := done[-1], ToolOutput):
                return last
            # A call that was approved and failed can be tried again, if it is repeatable.
            raise done.pop() if self.tries > 1 else last  # pyright: ignore[reportGeneralTypeIssues]

        async def run_anew(arguments: dict[str, Any], other: BaseTool | None) -> Any:
            call = (
                LangChainCall(other, self.tries).answering(self.request) if other else self._inner
            )
            try:
                output = await call.output_of(brief.plus(input=arguments), scope, work)
            except (GraphBubbleUp, ModelError, bridge.Cancelled, Blocked):
                raise
            except Exception as error:
                output = error
            results.add(_stored(output))
            if self._runs_once:
                await results.keep()
            return output

        try:
            return await self._hooks.through(run, brief.input, self.request, scope, work)
        except (GraphBubbleUp, ModelError):
            await results.keep()
            raise


def _checked(returned: Any, hook: Hook) -> Any:
    if not isinstance(returned, ToolMessage | Command):
        said = f"{hook.name} must return a ToolMessage, not {type(returned).__name__}."
        raise Unwind(Fault("error", said))
    return returned


def _as_message(output: ToolOutput, request: ToolRequest) -> ToolMessage:
    has_failed = isinstance(output.result, Refusal)
    return ToolMessage(
        output.result.message if has_failed else as_text(output.result),
        tool_call_id=request.id,
        name=request.name,
        artifact=output.artifact,
        status="error" if has_failed else "success",
    )


def _says(message: ToolMessage) -> tuple[Any, ...]:
    return message.content, message.status, message.artifact


def _stored(output: ToolOutput | Exception) -> dict[str, Any]:
    if isinstance(output, Exception):
        return {"error": redact(f"{type(output).__name__}: {output}")}
    if isinstance(output.result, Refusal):
        return {"refusal": [output.result.code, output.result.message]}
    return {"output": dict(vars(output))}


def _restored(stored: dict[str, Any]) -> ToolOutput | Exception:
    if "error" in stored:
        return RuntimeError(stored["error"])
    output = ToolOutput(Refusal(*cast(Any, stored["refusal"])) if "refusal" in stored else None)
    vars(output).update(stored.get("output", {}))
    return output
