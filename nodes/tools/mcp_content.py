"""Turns the result of an MCP tool into the content of a LangChain tool's reply."""

import json
from typing import Any

from ...state import as_text


def content_of(result: dict[str, Any]) -> str | list[dict[str, Any]]:
    """Return text, or content blocks if there are images."""
    parts = [_part(part) for part in result.get("content", ())]
    structured = result.get("structuredContent")
    if structured is not None and not _is_said_in(texts_of(result), structured):
        parts.append(as_text(structured))
    if all(isinstance(part, str) for part in parts):
        return "\n".join(map(str, parts))
    return [{"type": "text", "text": part} if isinstance(part, str) else part for part in parts]


def texts_of(result: dict[str, Any]) -> list[str]:
    return [part for part in map(_part, result.get("content", ())) if isinstance(part, str)]


def _part(part: dict[str, Any]) -> str | dict[str, Any]:
    if part["type"] == "resource_link":
        about = f": {part['description']}" if part.get("description") else ""
        return f"[{part.get('title') or part['name']}]({part['uri']}){about}"
    held = part.get("resource", part)
    if "text" in held:
        return held["text"]
    kind, data = held.get("mimeType", "unknown"), held.get("data") or held.get("blob")
    if kind.startswith("image/") and data:
        return {"type": "image", "base64": data, "mime_type": kind}
    return f"[{held.get('uri', part['type'])} of type {kind}, which cannot be shown]"


def _is_said_in(texts: list[str], structured: Any) -> bool:
    """Most servers send the same data as text too, and wrap what is no object in `result`."""
    values = [parsed(text) for text in texts]
    is_wrapped = isinstance(structured, dict) and structured.keys() == {"result"}
    said = [*values, *texts, values, texts] if texts else []
    return structured in values or (is_wrapped and structured["result"] in said)


def parsed(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text
