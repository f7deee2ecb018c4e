"""Finds the limits on documents that a call sets, in its settings and in its input."""

from collections.abc import Callable, Mapping
from functools import wraps
from inspect import signature
from typing import Any, ParamSpec, TypeVar, cast

from ...knowledge.search.limits import DocumentLimit, Limits, joined, limits_in_force
from ...state import Settings

INPUT_KEYS = DocumentLimit._fields
SETTING = "document_limit"
_OF_CALLER = "__rolegraph_limits"
_Arguments = ParamSpec("_Arguments")
_Chunks = TypeVar("_Chunks")


def limits_in_settings(*layers: Mapping[str, Any]) -> Limits:
    """Unlike other settings, a later layer's limit does not take the place of an earlier one."""
    stated = (layer[SETTING] for layer in layers if layer.get(SETTING) is not None)
    given = (Settings.resolve({SETTING: limit}).document_limit for limit in stated)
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
