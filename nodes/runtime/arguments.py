"""Checks the arguments of a pattern's factory, so that mistakes show when a graph is built."""

from typing import Any


def require_int(name: str, value: Any, *, least: int) -> int:
    if not isinstance(value, int) or isinstance(value, bool):
        raise TypeError(f"{name} must be a whole number, not {value!r}.")
    if value < least:
        raise ValueError(f"{name} must be at least {least}, not {value}.")
    return value


def require_number(name: str, value: Any, least: float, most: float) -> float:
    if not isinstance(value, int | float) or isinstance(value, bool):
        raise TypeError(f"{name} must be a number, not {value!r}.")
    if not least <= value <= most:
        raise ValueError(f"{name} must be between {least} and {most}, not {value}.")
    return value


def parse_keys(name: str, given: Any) -> tuple[str, ...]:
    keys = [given] if isinstance(given, str) else given
    if not isinstance(keys, list | tuple) or not all(isinstance(key, str) for key in keys):
        raise TypeError(f"{name} must be a name or a list of names, not {given!r}.")
    if not all(key.strip() for key in keys):
        raise ValueError(f"{name} holds an empty name.")
    return tuple(dict.fromkeys(keys))
