"""The update that leaves a run nothing of the one before it on its thread."""

from collections.abc import Mapping
from typing import Any

from langgraph.channels import BinaryOperatorAggregate, DeltaChannel
from langgraph.types import Overwrite

_EMPTIABLE = (list, dict, set, str, int, float)


def clean_slate(
    channels: Mapping[str, Any], state: Mapping[str, Any], start: Mapping[str, Any]
) -> dict[str, Any]:
    slate = dict(start)
    for key, channel in channels.items():
        held = state.get(key)
        if isinstance(channel, DeltaChannel):
            if held != [] or key in start:
                slate[key] = Overwrite(start.get(key, []))
        elif isinstance(channel, BinaryOperatorAggregate) and type(held) in _EMPTIABLE:
            slate[key] = Overwrite(start.get(key, type(held)()))
        else:
            slate.setdefault(key, None)
    return slate
