"""What a user's LangChain code gets as `runtime.context`."""

from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from typing import Any

from langgraph.runtime import get_runtime
from pydantic import BaseModel

from ...state import Settings


def context_for(schema: Any, settings: Settings) -> Any:
    """Return the context of a user's graph around the run, or else `deps`, if it fits `schema`.

    `schema` is the class that the code declared, or `None`. When nothing fits, the code gets
    what LangGraph would have given it.
    """
    ambient = get_runtime().context
    if schema is Settings:
        return settings
    offered = [None if isinstance(ambient, Settings) else ambient, settings.deps]
    fitting = (_fit(given, schema) for given in offered if given is not None)
    return next((context for context in fitting if context is not None), ambient)


def _fit(given: Any, schema: Any) -> Any:
    if is_dataclass(schema) and isinstance(schema, type):
        names = {field.name for field in fields(schema) if field.init}
    elif isinstance(schema, type) and issubclass(schema, BaseModel):
        names = {field.alias or name for name, field in schema.model_fields.items()}
    else:
        return given
    if isinstance(given, Mapping):
        own = {name: value for name, value in given.items() if name in names}
        return schema(**own) if own else None
    return given if isinstance(given, schema) or all(hasattr(given, n) for n in names) else None
