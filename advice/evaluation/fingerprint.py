"""Hashes a team, so that runs saved for one team are never taken for another's."""

from collections.abc import Mapping
from functools import partial
from types import CodeType, FunctionType, MethodType
from typing import Any

from langchain_core.language_models import BaseLanguageModel
from langchain_core.runnables import Runnable, RunnableBinding
from langgraph.graph.state import CompiledStateGraph, StateGraph
from pydantic import BaseModel

from ...models.providers.specs import model_name
from ...nodes import Agent, Team
from ...nodes.builder.node import Node
from ...state.fingerprint import closure_of, components_of, fingerprint_of

_OURS = ("rolegraph.graphs", "rolegraph.nodes")


def fingerprint(team: Any) -> str:
    """Return a hash that changes with a team's arguments, instructions and functions' own code."""
    return fingerprint_of(team, _components)


def _components(value: Any) -> list[Any]:
    match value:
        case CompiledStateGraph():
            return [value.builder]
        case Team():
            return [value.name, value.instructions, *value.roster, *_wiring(value)]
        case StateGraph():
            return _wiring(value)
        case Node():
            return [value.name, value.body]
        case Agent():
            return [part for name, part in vars(value).items() if name != "graph"]
        case BaseLanguageModel():
            return [model_name(value), getattr(value, "temperature", None)]
        case RunnableBinding():
            return [value.bound, value.kwargs]
        case type() if issubclass(value, BaseModel):
            return [value.model_json_schema()]
        case FunctionType():
            # A factory's arguments live on only in its nodes' closures. Globals are left out,
            # because a run may change them, and the team would then be paid for again.
            return [value.__code__, value.__defaults__, value.__kwdefaults__, *closure_of(value)]
        case MethodType():
            return [value.__func__, value.__self__]
        case Mapping():
            return [*value.items()]
        case list() | tuple() | set() | frozenset() | partial() | CodeType():
            return components_of(value)
    fields = getattr(value, "__dict__", {})
    if type(value).__module__.startswith(_OURS):
        return [*fields.values()]
    if isinstance(value, Runnable):
        return [fields.get("func"), fields.get("afunc")]  # LangGraph wraps a user's nodes so.
    if callable(value) and not isinstance(value, type):
        return [getattr(value, "__name__", None), *components_of(type(value)), fields]
    return [getattr(value, "__name__", None)]


def _wiring(graph: StateGraph[Any, Any, Any, Any]) -> list[Any]:
    """A limit such as `max_rounds` may be known to a route alone, so routes count as nodes do."""
    routes = [
        (source, branch.path, branch.ends)
        for source, branches in graph.branches.items()
        for branch in branches.values()
    ]
    nodes = {name: spec.runnable for name, spec in graph.nodes.items()}
    return [nodes, routes, graph.edges, graph.waiting_edges]
