"""Finds what the docstrings say of a kind and of each key, for an editor to show."""

import re
from inspect import getdoc, getmodule, getsource

from .kinds import Kind


def describe_kind(kind: Kind) -> str:
    return _one_line(_docstring(kind).partition("\n\n")[0])


def describe_key(kind: Kind, key: str) -> str:
    """Return the key's entry under `Args`, its field's docstring, or the sentences that name it."""
    text = _docstring(kind)
    if listed := re.search(rf"^    {key}: (.*(\n {{8}}.*)*)", text, re.MULTILINE):
        return _one_line(listed[1])
    if field := re.search(rf'^    {key}: .*\n    """([^"]+)"""', getsource(kind.factory), re.M):
        return _one_line(field[1])
    sentences = re.split(r"(?<=\.) (?=[A-Z`])", _one_line(text))
    naming = " ".join(sentence for sentence in sentences if f"`{key}`" in sentence)
    return naming or (describe_key(kind.passes_on_to, key) if kind.passes_on_to else "")


def _docstring(kind: Kind) -> str:
    text = getdoc(kind.factory) or ""
    # A dataclass with no docstring is given its signature for one.
    is_signature = text.startswith(f"{kind.factory.__name__}(")
    return getdoc(getmodule(kind.factory)) or "" if is_signature else text


def _one_line(text: str) -> str:
    return " ".join(text.split())
