"""A LangChain tool, called as LangChain's own agents call it."""

import dis
import inspect
import json
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, get_type_hints

from langchain_core.runnables import RunnableConfig
from langchain_core.tools import BaseTool
from langchain_core.tools.base import get_all_basemodel_annotations
from pydantic import BaseModel, ValidationError

from ...models import bridge
from ..builder import Brief, Scope, Work
from ..members.function import call_either_kind
from ..members.user_code import user_code
from .calls import ToolCall, parameters_of
from .injection import Injection, inject
from .output import ToolOutput


class LangChainCall(ToolCall):
    def __init__(self, tool: BaseTool, tries: int) -> None:
        super().__init__(tool.name, tool.description, tries)
        self.tool = tool
        self.parameters = parameters_of(tool)
        self._sync, self._async = _implementations(tool)
        self._injections = _injections(tool, self._sync or self._async)

    def parse(self, arguments: dict[str, Any]) -> dict[str, Any]:
        own = self._from_model(arguments)
        given = self._validated(own)[0]
        return own if given is None else dict(given)

    async def _call(self, brief: Brief, scope: Scope, work: Work) -> ToolOutput:
        tool, arguments = self.tool, self._from_model(brief.input)
        given, needs_objects = self._validated(arguments)
        if given and needs_objects:
            fields = type(given).model_fields
            arguments |= {fields[n].alias or n: getattr(given, n) for n in given.model_fields_set}
        is_async = self._async and not (bridge.blocking() and self._sync)
        async with user_code(self.name, scope, work) as config:
            arguments |= inject(self._injections, self.request, scope.settings, config)
            # Given a whole tool call, a tool marks even the errors that it handles itself.
            call = {"type": "tool_call", "id": self.request.id, "name": tool.name}
            invoke = partial(
                tool.ainvoke if is_async else tool.invoke,
                call | {"args": arguments},
                RunnableConfig(run_name=self.name),
            )
            return ToolOutput(await call_either_kind(invoke))

    def _from_model(self, arguments: dict[str, Any]) -> dict[str, Any]:
        """Drop what a model wrote for an injected parameter, such as another user's id."""
        injected = {injection.name for injection in self._injections}
        return {name: value for name, value in arguments.items() if name not in injected}

    def _validated(self, arguments: dict[str, Any]) -> tuple[BaseModel | None, bool]:
        """Return the arguments as a model, and whether the tool would refuse them as JSON data."""
        tool = self.tool
        if not (tool.args_schema or self.parameters.get("properties", {}).keys() - {"__arg1"}):
            return None, False
        whole: Any = tool.args_schema or tool.get_input_schema()
        schema: Any = tool.tool_call_schema if self._injections or not tool.args_schema else whole
        if not (isinstance(schema, type) and issubclass(schema, BaseModel)):
            return None, False
        strict = getattr(whole, "model_config", {}).get("strict") if schema is not whole else None
        with suppress(ValidationError):
            return schema.model_validate(arguments, strict=strict), False
        try:
            # A strict model takes a date or an enum from JSON, but not from a Python string.
            return schema.model_validate_json(json.dumps(arguments)), True
        except ValidationError:
            if tool.handle_validation_error:
                return None, False
            raise


def _implementations(tool: BaseTool) -> tuple[Callable[..., Any] | None, Callable[..., Any] | None]:
    """Return the tool's sync and async code, of which it may have only one."""
    if getattr(tool, "func", None) or getattr(tool, "coroutine", None):
        return getattr(tool, "func", None), getattr(tool, "coroutine", None)
    sync, asynchronous = type(tool)._run, type(tool)._arun
    has_async = asynchronous is not BaseTool._arun and not _is_placeholder(asynchronous)
    has_sync = not (has_async and _is_placeholder(sync))
    return sync if has_sync else None, asynchronous if has_async else None


def _is_placeholder(method: Any) -> bool:
    """Check for a method that only raises. Calling it to find out could run a tool twice."""
    code = getattr(inspect.unwrap(method), "__code__", None)
    returns = ("RETURN_VALUE", "RETURN_CONST")
    never_returns = code and not any(step.opname in returns for step in dis.get_instructions(code))
    return bool(code and never_returns and "NotImplementedError" in code.co_names)


def _injections(tool: BaseTool, code: Callable[..., Any] | None) -> list[Injection]:
    """Find the injected parameters in the tool's schema and in its function, which may differ."""
    found: dict[str, Injection | None] = {}
    with suppress(NameError, TypeError, ValueError):  # LangChain too does without such hints.
        if code:
            hints = get_type_hints(code, include_extras=True)
            for name, p in inspect.signature(code).parameters.items():
                found[name] = Injection.of(name, hints.get(name), p.default is p.empty)
    schema = tool.args_schema
    if isinstance(schema, type) and issubclass(schema, BaseModel):
        for name, hint in get_all_basemodel_annotations(schema).items():
            is_required = name in schema.model_fields and schema.model_fields[name].is_required()
            found[name] = Injection.of(name, hint, is_required) or found.get(name)
    # The tool passes the config on by itself.
    return [one for one in found.values() if one and one.kind is not RunnableConfig]
