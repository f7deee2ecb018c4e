"""Hashes a team, so that runs saved for one team are never taken for another's."""

from functools import partial
from types import CodeType, FunctionType, MethodType
from typing import Any

from langchain_core.language_models import BaseLanguageModel
from pydantic import BaseModel

from ...models.providers.specs import model_name
from ...nodes import Agent, Team, TeamGraph
from ...nodes.builder.node import Node
from ...state.fingerprint import closure_of, components_of, fingerprint_of

_OURS = ("rolegraph.graphs", "rolegraph.nodes")


def fingerprint(team: Any) -> str:
    """Return a hash that changes with a team's arguments, instructions and functions' own code."""
    return fingerprint_of(team, _components)


def _components(value: Any) -> list[Any]:
    match value:
        case TeamGraph(builder=team):
            return [team.name, *team.roster, *(spec.runnable for spec in team.nodes.values())]
        case Node():
            return [value.name, value.body]
        case Agent():
            return [part for name, part in vars(value).items() if name != "graph"]
        case Team():
            return [value.name]
        case BaseLanguageModel():
            return [model_name(value), getattr(value, "temperature", None)]
        case type() if issubclass(value, BaseModel):
            return [value.model_json_schema()]
        case FunctionType():
            # A factory's arguments live on only in its nodes' closures. Globals are left out,
            # because a run may change them, and the team would then be paid for again.
            return [value.__code__, value.__defaults__, *closure_of(value)]
        case MethodType():
            return [value.__func__, value.__self__]
        case dict() | list() | tuple() | partial() | CodeType():
            return components_of(value)
    is_ours = type(value).__module__.startswith(_OURS)
    return (
        [*getattr(value, "__dict__", {}).values()]
        if is_ours
        else [getattr(value, "__name__", None)]
    )
