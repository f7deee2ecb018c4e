"""Finds the limits on documents that a call sets, in its settings and in its input."""

from collections.abc import Mapping
from typing import Any

from ...knowledge.search.limits import DocumentLimit
from ...state import Settings

Limits = tuple[DocumentLimit, ...]
"""Limits that all hold at once. So a further one can narrow a run, and never widen it."""

INPUT_KEYS = DocumentLimit._fields
SETTING = "document_limit"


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
            del kept[key]
    return kept
