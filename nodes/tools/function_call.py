"""A plain function as a tool."""

import inspect
import json
from collections.abc import Callable, Mapping
from functools import partial
from operator import attrgetter
from typing import Annotated, Any, get_type_hints

from pydantic import BaseModel, ConfigDict, Field, PydanticUserError, create_model
from pydantic.fields import FieldInfo

from ..builder import Brief, Scope, Work
from ..members.function import call_either_kind, is_step, step_context
from ..members.user_code import user_code
from .callbacks import as_tool_run
from .calls import ToolCall, parameters_of
from .injection import Injection, inject
from .output import ToolOutput


class FunctionCall(ToolCall):
    def __init__(self, function: Callable[..., Any], tries: int) -> None:
        inner = function.func if isinstance(function, partial) else function
        name = getattr(inner, "__name__", type(inner).__name__).strip("<>")
        super().__init__(name, inspect.getdoc(inner) or "", tries)
        self._function = function
        # What a partial has bound is the user's choice, and is not for a model to see or change.
        parameters = {
            p.name: p
            for p in inspect.signature(function).parameters.values()
            if p.name not in getattr(function, "keywords", ())
            and p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)
        }
        self._positional = {
            p.name: p.default for p in parameters.values() if p.kind == p.POSITIONAL_ONLY
        }
        self._takes_step = "step" in parameters and is_step(parameters["step"])
        if self._takes_step:
            del parameters["step"]
        try:
            written = inner if inspect.isroutine(inner) else inner.__call__
            hints = get_type_hints(written, include_extras=True)
            found = (
                Injection.of(p.name, hints.get(p.name), p.default is p.empty)
                for p in parameters.values()
            )
            self._injections = [injection for injection in found if injection]
            for injection in self._injections:
                del parameters[injection.name]
            self._arguments = _arguments_model(name, parameters, hints)
            self.parameters = parameters_of(self._arguments)
        except (NameError, PydanticUserError) as error:
            raise TypeError(
                f"The tool {name} has a parameter that JSON cannot give: {error}"
            ) from None
        self._names = list(parameters)
        # Pydantic copies a default, which must stay the very object that the function declared.
        self._defaults = {
            p.name: p.default
            for p in parameters.values()
            if p.default is not p.empty and not isinstance(p.default, FieldInfo)
        }

    def parse(self, arguments: dict[str, Any]) -> dict[str, Any]:
        # A strict model takes a date or an enum from JSON, but not from a Python string.
        given = self._arguments.model_validate_json(json.dumps(arguments))
        values = dict(zip(self._names, vars(given).values(), strict=True))
        return values | {name: v for name, v in self._defaults.items() if name not in arguments}

    async def _call(self, brief: Brief, scope: Scope, work: Work) -> ToolOutput:
        async def run(scope: Scope) -> ToolOutput:
            keywords = self.parse(brief.input)
            if self._takes_step:
                keywords["step"] = step_context(brief, scope)
            async with user_code(self.name, scope, work) as config:
                keywords |= inject(self._injections, self.request, scope.settings, config)
                first = [keywords.pop(name, default) for name, default in self._positional.items()]
                returned = await call_either_kind(partial(self._function, *first, **keywords))
            return ToolOutput(returned)

        about = {"name": self.name, "description": self.description}
        return await as_tool_run(
            about, self.request.id, brief.input, scope, run, attrgetter("result")
        )


def _arguments_model(
    name: str, parameters: Mapping[str, inspect.Parameter], hints: Mapping[str, Any]
) -> type[BaseModel]:
    """Model the arguments. LangChain's builder refuses partials and objects, and renames `args`."""
    # Fields have aliases, since a parameter may have a name that pydantic reserves.
    fields: dict[str, Any] = {}
    for at, p in enumerate(parameters.values()):
        hint = hints.get(p.name, Any)
        if isinstance(p.default, FieldInfo):
            fields[f"field_{at}"] = (Annotated[hint, Field(alias=p.name)], p.default)
        else:
            default = ... if p.default is p.empty else p.default
            fields[f"field_{at}"] = (hint, Field(default, alias=p.name))
    return create_model(name, __config__=ConfigDict(extra="forbid"), **fields)
