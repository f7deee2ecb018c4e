"""Tasks and results as text."""

import hashlib
import json
import re
from collections.abc import Callable
from typing import Any

Content = str | list[dict[str, Any]]
"""Text, or LangChain content blocks when there is more than text."""

_GAP = re.compile(r" \[… [\d,]+ characters …\] ")
_UNPRINTABLE = re.compile(r"[\x00\ud800-\udfff]")


def as_text(value: Any) -> str:
    """Return text unchanged, and any other value as JSON."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)


def digest_of(value: Any) -> str:
    """Hash a value. Stored runs and replies are found by this hash, so it must never change."""
    return hashlib.sha256(as_text(value).encode(errors="replace")).hexdigest()


def text_of(content: Content) -> str:
    """Return the words of a task or a message, without its images and files."""
    if isinstance(content, str):
        return content
    return "\n".join(block["text"] for block in content if block["type"] == "text")


def abridged(value: Any, length: int) -> Any:
    """Return the value if it is short, or else the start and the end of its text."""
    text = as_text(value)
    if len(text) <= length:
        return value
    half = length // 2
    return f"{text[:half]} [… {len(text) - 2 * half:,} characters …] {text[-half:]}"


def abridged_halves(text: str) -> tuple[str, str, str] | None:
    """Return the start, the note and the end of a text that was `abridged`."""
    gap = _GAP.search(text)
    return (text[: gap.start()], gap[0], text[gap.end() :]) if gap else None


def printable(value: Any) -> Any:
    """Replace NULs, which PostgreSQL refuses, and lone surrogates, which UTF-8 cannot encode."""
    return _map_leaves(value, _printable)


def storable(value: Any) -> Any:
    """Make a value `printable`, and turn integers too long for a checkpoint into text."""
    return _map_leaves(value, _storable)


def _map_leaves(value: Any, change: Callable[[Any], Any]) -> Any:
    if isinstance(value, dict):
        return {change(key): _map_leaves(part, change) for key, part in value.items()}
    if isinstance(value, list):
        return [_map_leaves(part, change) for part in value]
    return change(value)


def _printable(leaf: Any) -> Any:
    return _UNPRINTABLE.sub("\N{REPLACEMENT CHARACTER}", leaf) if isinstance(leaf, str) else leaf


def _storable(leaf: Any) -> Any:
    return str(leaf) if isinstance(leaf, int) and leaf.bit_length() > 63 else _printable(leaf)
