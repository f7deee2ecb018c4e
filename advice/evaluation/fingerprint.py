"""Hashes what the user put into a team, so that saved runs outlast upgrades but not edits."""

import dis
import sysconfig
from collections.abc import Iterator, Mapping
from datetime import date, time, timedelta
from decimal import Decimal
from functools import partial
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

from langchain_core.language_models import BaseLanguageModel
from langchain_core.runnables import Runnable, RunnableBinding, RunnableWithFallbacks
from langgraph.graph.state import CompiledStateGraph, StateGraph
from pydantic import BaseModel

from ...knowledge import Library
from ...knowledge.search.snapshot import Snapshot
from ...models.providers.specs import model_name
from ...nodes import Team
from ...nodes.builder.node import Node
from ...state.content import digest_of
from ...state.fingerprint import closure_of, components_of, fingerprint_of
from ...state.recipe import recipe_of
from .arguments import arguments_of, chosen, is_ours

_INSTALLED = tuple(sysconfig.get_path(kind) for kind in ("stdlib", "purelib", "platlib"))
_OPTION = str | int | float | FunctionType | MethodType | partial
_SAMPLING = (
    *("temperature", "top_p", "top_k", "seed", "stop", "max_tokens", "max_output_tokens"),
    *("reasoning", "reasoning_effort", "thinking", "thinking_budget", "verbosity"),
    *("model_kwargs", "extra_body"),
)


def fingerprint(team: Any) -> str:
    """Return a hash that changes with a team's arguments, models, documents and the user's code."""
    return fingerprint_of(team, _components)


def libraries_in(team: Any) -> list[Library]:
    found = []

    def components(value: Any) -> list[Any]:
        if not isinstance(value, Library):
            return _components(value)
        found.append(value)
        return []

    fingerprint_of(team, components)
    return found


def snapshot_of(library: Library) -> Snapshot:
    """Return all of it, whatever the limits, since each case may see another part."""
    return library._holdings.snapshot()


def _components(value: Any) -> list[Any]:
    match value:
        case CompiledStateGraph():
            return [value.builder]
        case Team() if recipe := recipe_of(value):
            given = recipe.arguments
            return [recipe.factory, chosen(given.arguments, given.signature.parameters)]
        case Team(pattern="single"):
            return [*value.roster]
        case Team():
            usual = vars(Team(value.pattern))  # A subclass may have more, such as a limit.
            more = {name: field for name, field in vars(value).items() if name not in usual}
            return [value.name, value.instructions, more, *value.roster, *_wiring(value)]
        case StateGraph():
            return _wiring(value)
        case Node():
            return [value.name, value.body]
        case Library():
            return _contents(snapshot_of(value))
        case BaseLanguageModel():
            given = {name: getattr(value, name, None) for name in _SAMPLING}
            return [model_name(value), {n: v for n, v in given.items() if v not in (None, {})}]
        case RunnableBinding():
            return [value.bound, value.kwargs]
        case RunnableWithFallbacks():
            return [*value.runnables]
        case type() if issubclass(value, BaseModel):
            return [value.model_json_schema()]
        case type():
            return components_of(value) if _is_users_class(value) else [value.__name__]
        case FunctionType():
            return _function(value)
        case MethodType():
            return [value.__func__, value.__self__]
        case Mapping():
            return [*value.items()]
        case list() | tuple() | set() | frozenset() | partial() | CodeType():
            return components_of(value)
        case ModuleType():
            return [value.__name__]
        case date() | time() | timedelta() | Decimal():
            return [str(value)]
    fields = getattr(value, "__dict__", {})
    if is_ours(value):
        arguments = arguments_of(value)
        return [dict(sorted(fields.items())) if arguments is None else arguments]
    if _is_users_class(type(value)):
        return [type(value), {name: field for name, field in fields.items() if name != "graph"}]
    if callable(value) and not isinstance(value, Runnable):
        return [getattr(value, "__name__", None), fields]
    # Of another package's tool, retriever or middleware, these are the options, and not its state.
    options = (item for item in fields.items() if isinstance(item[1], _OPTION))
    return [{name: option for name, option in options if not name.startswith("_")}]


def _contents(library: Snapshot) -> list[Any]:
    texts = sorted(map(digest_of, library.index.whole_texts()))
    metadata = sorted(digest_of([one.source, one.metadata]) for one in library.documents)
    embedding = vars(library.models.embedder).values() if library.models.embedder else ()
    models = [_model_of(one) for one in (*embedding, library.models.reranker) if one is not None]
    return [digest_of([texts, metadata]), *models]


def _model_of(model: Any) -> Any:
    names = (model, getattr(model, "model", None), getattr(model, "model_name", None))
    return next((name for name in names if isinstance(name, str | float)), type(model).__name__)


def _function(function: FunctionType) -> list[Any]:
    """Of a library's function, only what it was given counts. Its code changes with upgrades."""
    if not _is_users(function):
        return closure_of(function)
    own = [function.__code__, function.__defaults__, function.__kwdefaults__]
    return [*own, *closure_of(function), *_globals(function)]


def _globals(function: FunctionType) -> Iterator[Any]:
    """Yield the helpers, constants, agents and libraries that a function names.

    Lists, dicts and variables that it assigns are left out. A run may change those, and the team
    would then be paid for again.
    """
    codes = [function.__code__]
    for code in codes:
        codes += [inner for inner in code.co_consts if isinstance(inner, CodeType)]
    steps = [step for code in codes for step in dis.get_instructions(code)]
    assigned = {step.argval for step in steps if step.opname == "STORE_GLOBAL"}
    for name in dict.fromkeys(step.argval for step in steps if step.opname == "LOAD_GLOBAL"):
        value = function.__globals__.get(name)
        is_constant = isinstance(value, str | bytes | int | float | tuple | frozenset)
        is_code = isinstance(value, FunctionType | type | partial | Runnable)
        if name not in assigned and (is_constant or is_code or is_ours(value)):
            yield value


def _is_users(function: FunctionType) -> bool:
    module = function.__globals__.get("__name__", "")
    is_installed = function.__code__.co_filename.startswith((*_INSTALLED, "<frozen"))
    return not (module.startswith("rolegraph.") or is_installed)


def _is_users_class(kind: type) -> bool:
    return any(isinstance(part, FunctionType) and _is_users(part) for part in vars(kind).values())


def _wiring(graph: StateGraph[Any, Any, Any, Any]) -> list[Any]:
    """A limit such as `max_rounds` may be known to a route alone, so routes count as nodes do."""
    routes = [
        (source, branch.path, branch.ends)
        for source, branches in graph.branches.items()
        for branch in branches.values()
    ]
    nodes = {name: spec.runnable for name, spec in graph.nodes.items()}
    return [nodes, routes, graph.edges, graph.waiting_edges]
