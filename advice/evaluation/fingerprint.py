"""What a team is made of, so that runs saved for one team are never taken for another's."""

from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from types import CodeType, FunctionType, MethodType
from typing import Any

from langchain_core.language_models import BaseLanguageModel
from pydantic import BaseModel

from ...models.providers.specs import model_name
from ...nodes import Agent, Team, TeamGraph
from ...nodes.builder.node import Node

_OURS = ("rolegraph.graphs", "rolegraph.nodes")


def fingerprint(value: Any, known: dict[int, Any] | None = None) -> Any:
    """Plain data that changes with a team's arguments, instructions and functions' own code.

    A factory's arguments live on only in its nodes' closures, so those are what is read.
    """
    known = {} if known is None else known
    if isinstance(value, str | int | float | None):
        return value
    if id(value) in known:
        return "…"
    # Held, so that its id cannot pass to another object.
    known[id(value)] = value
    return [type(value).__name__, *(fingerprint(p, known) for p in _parts(value))]


def _parts(value: Any) -> list[Any]:
    match value:
        case Mapping():
            return [*value.keys(), *value.values()]
        case list() | tuple():
            return [*value]
        case TeamGraph():
            return [value.builder]
        case Team():
            return [value.name, *value.roster, *(spec.runnable for spec in value.nodes.values())]
        case Node():
            return [value.name, value.body]
        case Agent():
            return [part for name, part in vars(value).items() if name != "graph"]
        case BaseLanguageModel():
            return [model_name(value), getattr(value, "temperature", None)]
        case type() if issubclass(value, BaseModel):
            return [value.model_json_schema()]
        case partial():
            return [value.func, value.args, value.keywords]
        case MethodType():
            return [value.__func__, value.__self__]
        case FunctionType():
            return [value.__code__, value.__defaults__, *_closed_over(value)]
        case CodeType():
            return [value.co_code.hex(), value.co_consts, value.co_names]
    if type(value).__module__.startswith(_OURS):
        return [*getattr(value, "__dict__", {}).values()]
    return [getattr(value, "__name__", None)]


def _closed_over(function: FunctionType) -> list[Any]:
    values = []
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # A variable that was never set.
            values.append(cell.cell_contents)
    return values
