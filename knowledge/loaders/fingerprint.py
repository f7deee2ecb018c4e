"""Hash a user's reader, so that a stored index can tell when the reader has changed."""

import re
from contextlib import suppress
from enum import Enum
from functools import partial
from hashlib import sha256
from pathlib import PurePath
from types import CodeType, FunctionType, MethodType
from typing import Any

_CONSTANT = str | bytes | int | float | PurePath | re.Pattern | Enum | None


def fingerprint_of(reader: object) -> str:
    """Hash the reader's code, with the settings and helpers that the code uses."""
    values, seen = [reader], {}
    for at, value in enumerate(values):  # The list grows as the loop finds components.
        if not isinstance(value, _CONSTANT) and seen.setdefault(id(value), at) == at:
            values += [type(value).__name__, *_components(value)]
    described = [value if isinstance(value, _CONSTANT) else seen[id(value)] for value in values]
    return sha256(ascii(described).encode()).hexdigest()[:16]


def _components(value: Any) -> list[Any]:
    match value:
        case FunctionType():
            return [value.__code__, value.__defaults__, value.__kwdefaults__, *_variables(value)]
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


def _variables(function: FunctionType) -> list[Any]:
    """Return the outer variables that a function uses, except code imported from other modules."""
    codes, module = [function.__code__], function.__module__
    for code in codes:
        codes += [inner for inner in code.co_consts if isinstance(inner, CodeType)]
    used = [function.__globals__.get(name) for code in codes for name in code.co_names]
    used = [v for v in used if not callable(v) or getattr(v, "__module__", module) == module]
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # The variable has no value yet.
            used.append(cell.cell_contents)
    return used
