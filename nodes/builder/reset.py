"""Resets the state at the start of a run, so that nothing is left from the thread's last run."""

from collections.abc import Callable, Mapping
from typing import Any

from langgraph.channels import BinaryOperatorAggregate, DeltaChannel
from langgraph.types import Overwrite

_EMPTIABLE = (list, dict, set, str, int, float)


def reset_state(
    channels: Mapping[str, Any], state: Mapping[str, Any], start: Mapping[str, Any]
) -> dict[str, Any]:
    update = dict(start)
    for key, channel in channels.items():
        held = state.get(key)
        if isinstance(channel, DeltaChannel):
            if held != [] or key in start:
                update[key] = Overwrite(start.get(key, []))
        elif isinstance(channel, BinaryOperatorAggregate) and type(held) in _EMPTIABLE:
            if key in start or not _takes_none(channel.operator, type(held)()):
                update[key] = Overwrite(start.get(key, type(held)()))
            else:
                update[key] = None
        else:
            update.setdefault(key, None)
    return update


def _takes_none(reducer: Callable[[Any, Any], Any], empty: Any) -> bool:
    """A reducer that accepts `None` is given it, and so chooses its own starting value."""
    try:
        reducer(empty, None)
    except Exception:
        return False
    return True
