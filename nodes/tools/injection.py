"""The arguments that a tool gets from the run and not from the model, as LangChain marks them."""

from collections.abc import Mapping
from dataclasses import dataclass
from inspect import isclass
from types import UnionType
from typing import Annotated, Any, Self, Union, get_args, get_origin

from langchain_core.runnables import RunnableConfig
from langchain_core.tools import InjectedToolArg, InjectedToolCallId
from langgraph.prebuilt import InjectedState, InjectedStore, ToolRuntime
from langgraph.runtime import get_runtime

from ...models import Fault
from ...state import Settings
from ..members.context import context_for
from .request import ToolRequest

_MISSING = object()


@dataclass(frozen=True)
class Injection:
    """How one parameter is filled in."""

    name: str
    kind: type
    detail: Any = None
    """The field of an `InjectedState`, or the context class of a `ToolRuntime`."""
    is_required: bool = True

    @classmethod
    def of(cls, name: str, annotation: Any, is_required: bool) -> Self | None:
        for mark in _marks(annotation):
            kind = get_origin(mark) or (mark if isclass(mark) else type(mark))
            if kind is RunnableConfig or (isclass(kind) and issubclass(kind, InjectedToolArg)):
                return cls(name, kind, getattr(mark, "field", None), is_required)
            if kind is ToolRuntime:
                return cls(name, kind, next(iter(get_args(mark)), None), is_required)
        return None

    def value(self, request: ToolRequest, settings: Settings, config: RunnableConfig) -> Any:
        if self.kind is RunnableConfig:
            return config
        if self.kind is ToolRuntime:
            return tool_runtime(request, context_for(self.detail, settings), config)
        if issubclass(self.kind, InjectedToolCallId):
            return request.id
        if issubclass(self.kind, InjectedState):
            state = _state(request)
            found = state.get(self.detail, _MISSING) if self.detail else state
            cure = f"Put {self.detail!r} in the input's vars."
        elif issubclass(self.kind, InjectedStore):
            found = _MISSING if (store := get_runtime().store) is None else store
            cure = "Give the graph a store."
        else:
            deps = settings.deps
            is_dict = isinstance(deps, Mapping)
            found = deps.get(self.name, _MISSING) if is_dict else getattr(deps, self.name, _MISSING)
            cure = f"Put {self.name!r} in deps."
        if found is _MISSING and self.is_required:
            raise Fault("error", f"There is nothing to inject as {self.name!r}. {cure}")
        return found


def inject(
    injections: list[Injection], request: ToolRequest, settings: Settings, config: RunnableConfig
) -> dict[str, Any]:
    values = {one.name: one.value(request, settings, config) for one in injections}
    return {name: value for name, value in values.items() if value is not _MISSING}


def _marks(annotation: Any) -> list[Any]:
    """Return the types and the metadata in an annotation, inside `Optional` too."""
    if get_origin(annotation) in (Annotated, Union, UnionType):
        return [mark for part in reversed(get_args(annotation)) for mark in _marks(part)]
    return [annotation]


def _state(request: ToolRequest) -> dict[str, Any]:
    """The input's `vars` take the place of the fields that a LangChain agent's state can add."""
    caller = request.caller
    own = {"task": caller.task, "vars": dict(caller.vars), "results": dict(caller.results)}
    messages = [message.model_copy(deep=True) for message in request.messages]
    return {**caller.vars, **own, **request.fields, "messages": messages}


def tool_runtime(request: ToolRequest, context: Any, config: RunnableConfig) -> Any:
    runtime = get_runtime()
    return ToolRuntime[Any, Any](
        state=_state(request),
        context=context,
        config=config,
        stream_writer=runtime.stream_writer,
        tool_call_id=request.id,
        store=runtime.store,
        tools=list(request.langchain_tools),
        execution_info=runtime.execution_info,
        server_info=runtime.server_info,
    )
