"""Runs a function or a LangChain tool as a member, so that its calls are limited and traced."""

import inspect
from abc import abstractmethod
from collections.abc import Callable
from functools import partial
from typing import Any, get_type_hints

from langchain_core.messages import ToolMessage
from langchain_core.tools import BaseTool
from langchain_core.utils.function_calling import convert_to_openai_tool
from langgraph.errors import GraphBubbleUp
from pydantic import BaseModel, ConfigDict, Field, PydanticUserError, create_model
from pydantic_core import to_jsonable_python

from ...models import ModelError, bridge
from ...models.errors import redact
from ..builder import Brief, Member, Refusal, Scope, Work
from ..members.function import call_function, step_context

_FIRST_PAUSE = 0.1
_CUT_SHORT = (
    "The run was stopped during this call, which may have been carried out. Do not repeat it."
)


class ToolCall(Member):
    """A tool as a member. The input of its brief holds the call's arguments."""

    parameters: dict[str, Any]

    def __init__(self, name: str, description: str, tries: int) -> None:
        self.name = name
        self.description = description
        self._tries = tries

    @abstractmethod
    def validate(self, arguments: dict[str, Any]) -> None:
        """Raise `ValueError` for arguments that no number of tries could make work."""

    @abstractmethod
    def _call(self, brief: Brief, scope: Scope) -> Callable[[], Any]: ...

    async def perform(self, brief: Brief, scope: Scope, work: Work) -> None:
        journal = scope.frame.run.journal
        if self._tries > 1 or journal is None:
            await self._try(brief, scope, work)
            return
        # The checkpoint namespace identifies this call, and is the same after a resume.
        place = scope.config.get("configurable", {})["checkpoint_ns"]
        if journal.was_interrupted(place):
            work.result = Refusal("error", _CUT_SHORT)
            return
        await journal.mark(place, under_way=True)
        try:
            await self._try(brief, scope, work)
        except GraphBubbleUp:
            await journal.mark(place, under_way=False)
            raise

    async def _try(self, brief: Brief, scope: Scope, work: Work) -> None:
        for attempt in range(1, self._tries + 1):
            try:
                result = await call_function(self.name, self._call(brief, scope), scope, work)
            except (GraphBubbleUp, ModelError, bridge.Cancelled):
                raise
            except Exception as error:
                if attempt == self._tries:
                    raise
                work.notes.append(redact(f"{type(error).__name__}: {error}. Tried again."))
                await bridge.sleep(_FIRST_PAUSE * attempt)
            else:
                work.result = _as_result(result)
                return


class FunctionCall(ToolCall):
    def __init__(self, function: Callable[..., Any], tries: int) -> None:
        inner = function.func if isinstance(function, partial) else function
        name = getattr(inner, "__name__", type(inner).__name__).strip("<>")
        super().__init__(name, inspect.getdoc(inner) or "", tries)
        self._function = function
        parameters = dict(inspect.signature(function).parameters)
        # What a partial has bound is the user's choice, and is not for a model to see or change.
        for bound in getattr(function, "keywords", ()):
            parameters.pop(bound, None)
        step = parameters.get("step")
        self._takes_step = step is not None and "StepContext" in str(step.annotation)
        self._takes_step |= step is not None and step.annotation is step.empty
        if self._takes_step:
            del parameters["step"]
        try:
            self._arguments = _arguments_model(name, inner, parameters)
            self.parameters = _parameters_of(self._arguments)
        except (NameError, PydanticUserError) as error:
            raise TypeError(
                f"The tool {name} has a parameter that JSON cannot give: {error}"
            ) from None

    def validate(self, arguments: dict[str, Any]) -> None:
        self._arguments.model_validate(arguments)

    def _call(self, brief: Brief, scope: Scope) -> Callable[[], Any]:
        given = self._arguments.model_validate(brief.input)
        fields = self._arguments.model_fields
        keywords = {fields[name].alias: getattr(given, name) for name in given.model_fields_set}
        if self._takes_step:
            keywords["step"] = step_context(brief, scope)
        return partial(self._function, **keywords)  # pyright: ignore[reportCallIssue]


class LangChainCall(ToolCall):
    def __init__(self, tool: BaseTool, tries: int) -> None:
        super().__init__(tool.name, tool.description, tries)
        self._tool = tool
        self.parameters = _parameters_of(tool)

    def validate(self, arguments: dict[str, Any]) -> None:
        schema = self._tool.tool_call_schema
        if self._tool.args_schema and isinstance(schema, type) and issubclass(schema, BaseModel):
            schema.model_validate(arguments)

    def _call(self, brief: Brief, scope: Scope) -> Callable[[], Any]:
        tool = self._tool
        # Given a whole tool call, a LangChain tool marks even the errors that it handles itself.
        call = {"type": "tool_call", "id": "call", "name": tool.name, "args": brief.input}
        is_async = getattr(tool, "coroutine", None) and not (
            bridge.blocking() and getattr(tool, "func", None)
        )
        return partial(tool.ainvoke if is_async else tool.invoke, call)


def _parameters_of(tool: BaseTool | type[BaseModel]) -> dict[str, Any]:
    return convert_to_openai_tool(tool)["function"]["parameters"]


def _arguments_model(
    name: str, function: Any, parameters: dict[str, inspect.Parameter]
) -> type[BaseModel]:
    """Model the arguments. LangChain's builder refuses partials and objects, and renames `args`."""
    written = function if inspect.isroutine(function) else function.__call__
    hints = get_type_hints(written, include_extras=True)
    # Fields have aliases, since a parameter may have a name that pydantic reserves.
    fields: dict[str, Any] = {
        f"field_{at}": (
            hints.get(p.name, Any),
            Field(... if p.default is p.empty else p.default, alias=p.name),
        )
        for at, p in enumerate(parameters.values())
        if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)
    }
    return create_model(name, __config__=ConfigDict(extra="forbid"), **fields)


def _as_result(result: Any) -> Any:
    """Convert a tool's return value. Unlike a member, a tool may succeed with nothing to say."""
    if isinstance(result, ToolMessage):
        text = str(result.text)
        result = Refusal("error", text) if result.status == "error" else text
    if result is None or (isinstance(result, str) and not result.strip()):
        return "Done, with nothing to report."
    return result if isinstance(result, Refusal) else to_jsonable_python(result, fallback=str)
