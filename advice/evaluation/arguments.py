"""The arguments that the user gave to make a team or a member: what outlasts an upgrade."""

from collections.abc import Mapping
from inspect import Parameter, signature
from typing import Any

from ...nodes import Member, Tool
from ...nodes.members.function import Function
from ...nodes.members.subgraph import NestedTeam, UserGraph
from ...nodes.tools.calls import ToolCall

# These decide where a run is kept and who may call, but not what it gives.
_NO_EFFECT = ("checkpointer", "token")


def is_ours(value: Any) -> bool:
    return type(value).__module__.startswith("rolegraph.")


def chosen(arguments: Mapping[str, Any], parameters: Mapping[str, Parameter]) -> dict[str, Any]:
    """Leave out defaults, so that a parameter which a later release adds changes nothing."""
    return {
        name: value
        for name, value in sorted(arguments.items())
        if name not in _NO_EFFECT and not _is_default(value, parameters[name].default)
    }


def arguments_of(made: Any) -> dict[str, Any] | None:
    """Read one of our objects' arguments from its fields. Return `None` if it keeps only some."""
    fields = {name.lstrip("_"): value for name, value in getattr(made, "__dict__", {}).items()}
    if isinstance(made, Tool):
        fields["tool"] = unwrapped(made.member)
        fields["inherit"] = made.inherit or (
            False if isinstance(made.member, Function) else None  # This made a function a member.
        )
    parameters = signature(type(made)).parameters
    if not parameters or parameters.keys() - fields.keys():
        return None
    return chosen({name: fields[name] for name in parameters}, parameters)


def unwrapped(member: Member) -> Any:
    """Return the user's function, tool or graph for a member that only stands for one."""
    if not isinstance(member, Function | ToolCall | NestedTeam | UserGraph):
        return member
    fields = vars(member)
    return next((fields[n] for n in ("_function", "tool", "graph") if n in fields), member)


def _is_default(value: Any, default: Any) -> bool:
    if isinstance(value, list | tuple) and isinstance(default, list | tuple):
        return not value and not default
    return value is default or (type(value) is type(default) and value == default)
