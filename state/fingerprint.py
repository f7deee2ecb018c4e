"""Hash a user's code, so that what was stored for it can be told apart after it changes."""

import re
from collections.abc import Callable
from contextlib import suppress
from enum import Enum
from functools import partial
from hashlib import sha256
from pathlib import PurePath
from types import CodeType, FunctionType, MethodType
from typing import Any

_CONSTANT = str | bytes | int | float | PurePath | re.Pattern | Enum | None


def components_of(value: Any) -> list[Any]:
    match value:
        case FunctionType():
            return [
                value.__code__,
                value.__defaults__,
                value.__kwdefaults__,
                *_globals(value),
                *closure_of(value),
            ]
        case CodeType():
            return [value.co_code, value.co_names, value.co_consts]
        case MethodType():
            return [value.__func__, type(value.__self__), getattr(value.__self__, "__dict__", None)]
        case partial():
            return [value.func, value.args, value.keywords]
        case type():
            members = (member for base in value.__mro__ for member in vars(base).values())
            return [value.__qualname__, *(m for m in members if isinstance(m, FunctionType))]
        case dict():
            return [*value.items()]
        case list() | tuple():
            return [*value]
        case set() | frozenset():
            return sorted(map(repr, value))
    name = getattr(value, "__name__", None)
    return [name, type(value), getattr(value, "__dict__", None)] if callable(value) else [name]


def fingerprint_of(root: object, components: Callable[[Any], list[Any]] = components_of) -> str:
    """Hash a value and all that it is made of, such as a function's code and what that uses."""
    values, seen = [root], {}
    for at, value in enumerate(values):  # The list grows as the loop finds components.
        if not isinstance(value, _CONSTANT) and seen.setdefault(id(value), at) == at:
            values += [type(value).__name__, *components(value)]
    described = [value if isinstance(value, _CONSTANT) else seen[id(value)] for value in values]
    return sha256(ascii(described).encode()).hexdigest()[:16]


def closure_of(function: FunctionType) -> list[Any]:
    values = []
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # The variable has no value yet.
            values.append(cell.cell_contents)
    return values


def _globals(function: FunctionType) -> list[Any]:
    """Return the global variables that a function uses, except code from other modules."""
    codes, module = [function.__code__], function.__module__
    for code in codes:
        codes += [inner for inner in code.co_consts if isinstance(inner, CodeType)]
    used = [function.__globals__.get(name) for code in codes for name in code.co_names]
    return [v for v in used if not callable(v) or getattr(v, "__module__", module) == module]
