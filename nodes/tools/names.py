"""The names under which tools are sent to providers, most of which allow only ASCII."""

import re

from ...state.content import digest_of

_LONGEST = 64
_HASH_LENGTH = 8
_NOT_ALLOWED = re.compile(r"[^A-Za-z0-9_-]")


def wire_name(name: str, longest: int = _LONGEST) -> str:
    """Return a name that depends on this one alone, so that it is the same in every request."""
    is_readable = name.isascii() and 0 < len(name) <= longest
    return _NOT_ALLOWED.sub("_", name) if is_readable else hashed_name(name, longest)


def hashed_name(name: str, longest: int = _LONGEST) -> str:
    """Return what can be read of a name in ASCII, and a hash that tells it from any other."""
    readable = re.sub(r"\A[^A-Za-z]+|_+\Z", "", _NOT_ALLOWED.sub("_", name)) or "tool"
    return f"{readable[: longest - _HASH_LENGTH - 1]}_{digest_of(name)[:_HASH_LENGTH]}"


def former_wire_name(name: str) -> str:
    """Return the name by which a run that release 0.1 stored has called the tool."""
    return _NOT_ALLOWED.sub("_", name)[:_LONGEST]
