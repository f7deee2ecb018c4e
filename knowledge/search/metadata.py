"""What is known of a document beside its text, as plain data, and whether a `where` matches it."""

import math
import os
from collections.abc import Mapping, Sequence, Set
from contextlib import suppress
from datetime import date, time
from decimal import Decimal
from enum import Enum
from typing import Any
from uuid import UUID

Metadata = dict[str, Any]

_DEEPEST = 20


def plain_metadata(given: Any, name: str = "metadata") -> Metadata:
    """Return a copy that JSON can hold. `name` is what an error calls it."""
    if not (isinstance(given, Mapping) and all(isinstance(key, str) for key in given)):
        raise TypeError(
            f'{name} must be a dict with text as its keys, such as {{"team": "sales"}}.'
        )
    try:
        return _plain(given, _DEEPEST)
    except ValueError as error:
        raise ValueError(f"{name} must be data that JSON can hold, but {error}.") from None


def plain_entries(given: Mapping[Any, Any]) -> Metadata:
    """Keep what JSON can hold of the metadata of a loader or a retriever, which can be anything."""
    kept: Metadata = {}
    for key, value in given.items():
        with suppress(ValueError):
            kept[str(key)] = _plain(value, _DEEPEST - 1)
    return kept


def matches(metadata: Mapping[str, Any], where: Mapping[str, Any]) -> bool:
    """Each key must be there with the wanted value. A list stands for any one of its values."""
    for key, wanted in where.items():
        if key not in metadata:
            return False
        held = _listed(metadata[key])
        if not any(value in held for value in _listed(wanted)):
            return False
    return True


def _listed(value: Any) -> Sequence[Any]:
    return value if isinstance(value, list) else (value,)


def _plain(value: Any, depth: int) -> Any:
    if depth < 0:
        raise ValueError(f"it is nested more than {_DEEPEST} deep")
    match value:
        case Enum():
            return _plain(value.value, depth)
        case _ if hasattr(value, "tolist"):  # These are numpy's numbers and arrays.
            return _plain(value.tolist(), depth - 1)
        case float() if not math.isfinite(value):
            raise ValueError(f"it has the number {value}")
        case None | str() | int() | float():
            return value
        case Mapping():
            return {str(key): _plain(part, depth - 1) for key, part in value.items()}
        case list() | tuple():
            return [_plain(part, depth - 1) for part in value]
        case Set():
            return sorted((_plain(part, depth - 1) for part in value), key=repr)
        case date() | time():
            return value.isoformat()
        case UUID() | Decimal():
            return str(value)
        case os.PathLike():
            return os.fsdecode(value)
    raise ValueError(f"it has a value of the type {type(value).__name__}")
