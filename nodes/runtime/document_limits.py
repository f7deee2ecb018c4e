"""Finds the limits on documents that a call sets, in its settings and in its input."""

from collections.abc import Callable, Mapping
from functools import wraps
from inspect import signature
from typing import Any, ParamSpec, TypeVar, cast

from ...knowledge.search.limits import DocumentLimit, limits_in_force
from ...state import Settings

Limits = tuple[DocumentLimit, ...]
"""Limits that all hold at once. So a further one can narrow a run, and never widen it."""

INPUT_KEYS = DocumentLimit._fields
SETTING = "document_limit"
_OF_CALLER = "__rolegraph_limits"
_Arguments = ParamSpec("_Arguments")
_Chunks = TypeVar("_Chunks")


def joined(*groups: Limits) -> Limits:
    kept: list[DocumentLimit] = []
    for limit in (limit for group in groups for limit in group):
        if limit not in kept and limit != DocumentLimit():
            kept.append(limit)
    return tuple(kept)


def limits_in_settings(*layers: Mapping[str, Any]) -> Limits:
    """Unlike other settings, a later layer's limit does not take the place of an earlier one."""
    given = (Settings.resolve({SETTING: layer.get(SETTING)}).document_limit for layer in layers)
    return tuple(DocumentLimit.of(**limit) for limit in given if limit)


def keeps_callers_limits(stream: Callable[_Arguments, _Chunks]) -> Callable[_Arguments, _Chunks]:
    """A stream starts when it is first read, which may be after its `limited_to` block."""

    @wraps(stream)
    def start(*args: _Arguments.args, **kwargs: _Arguments.kwargs) -> _Chunks:
        if not limits_in_force():
            return stream(*args, **kwargs)
        call = signature(stream).bind(*args, **kwargs)
        config = call.arguments.get("config") or {}
        configurable = {**config.get("configurable", {}), _OF_CALLER: limits_of_caller(config)}
        call.arguments["config"] = {**config, "configurable": configurable}
        return cast(Any, stream)(*call.args, **call.kwargs)

    return start


def limits_of_caller(config: Mapping[str, Any]) -> Limits:
    return joined(config.get("configurable", {}).get(_OF_CALLER, ()), limits_in_force())


def limits_in_input(input: Any) -> Limits:
    if not isinstance(input, Mapping):
        return ()
    return (DocumentLimit.of(*map(input.get, INPUT_KEYS)),)


def without_namesakes(state: Mapping[str, Any]) -> dict[str, Any]:
    """A user's graph can have a `sources` or a `where` of its own, which has another form."""
    kept = dict(state)
    for key in INPUT_KEYS:
        try:
            limits_in_input({key: state.get(key)})
        except TypeError:
            # A list with a name in it was meant as a limit, whatever else it holds.
            if isinstance(state[key], list) and any(isinstance(one, str) for one in state[key]):
                raise
            del kept[key]
    return kept
