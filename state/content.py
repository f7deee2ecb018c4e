"""Tasks and results as text."""

import hashlib
import json
from typing import Any

Content = str | list[dict[str, Any]]
"""Text, or LangChain content blocks when there is more than text."""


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


def storable(value: Any) -> Any:
    """Turn integers of over 64 bits into text, because a checkpoint cannot hold them."""
    if isinstance(value, dict):
        return {key: storable(part) for key, part in value.items()}
    if isinstance(value, list):
        return [storable(part) for part in value]
    return str(value) if isinstance(value, int) and value.bit_length() > 63 else value
