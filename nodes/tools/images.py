"""Recognises an image among what a tool returns, in each of the usual forms."""

import re
from base64 import b64encode
from typing import Any

# These are the formats that every provider with vision takes.
_SIGNATURES = {
    "image/png": re.compile(rb"\x89PNG\r\n\x1a\n"),
    "image/jpeg": re.compile(rb"\xff\xd8\xff"),
    "image/gif": re.compile(rb"GIF8[79]a"),
    "image/webp": re.compile(rb"RIFF....WEBP", re.DOTALL),
}
_DATA_URL = re.compile(r"data:(image/[\w.+-]+);base64,[\w+/=\s-]+\Z")
_BLOCK_KEYS = {"type", "id", "index", "extras", "annotations", "cache_control", "detail"}
_BLOCK_KEYS |= {"url", "image_url", "base64", "data", "source", "source_type"}
_BLOCK_KEYS |= {"mime_type", "mimeType", "media_type"}


def image_url(value: Any) -> str | None:
    """Return a URL for image bytes, a data URL, a Pillow image or a content block, else `None`."""
    if isinstance(value, bytes):
        kind = next((kind for kind, start in _SIGNATURES.items() if start.match(value)), None)
        return kind and f"data:{kind};base64,{b64encode(value).decode()}"
    if isinstance(value, str):
        return value if _DATA_URL.match(value) else None
    if isinstance(value, dict):
        # Data such as a search result can have the type "image" too, but has other keys with it.
        is_block = value.get("type") in ("image", "image_url") and value.keys() <= _BLOCK_KEYS
        return _url_in_block(value) if is_block else None
    draw = getattr(type(value), "_repr_png_", None)
    return image_url(draw(value)) if draw else None


def unsupported_format(url: str) -> str | None:
    """Return the image's media type if it is one that providers refuse."""
    found = re.match(r"data:([^;,]*)", url)
    return found[1] if found and found[1] not in _SIGNATURES else None


def _url_in_block(block: dict[str, Any]) -> str | None:
    """Read a block of LangChain's, OpenAI's, Anthropic's or MCP's."""
    inner = block.get("image_url") or block.get("source") or block
    if not isinstance(inner, dict):
        return inner if isinstance(inner, str) else None
    data = inner.get("base64") or inner.get("data")
    kind = inner.get("mime_type") or inner.get("mimeType") or inner.get("media_type")
    url = f"data:{kind or 'image/png'};base64,{data}" if isinstance(data, str) else inner.get("url")
    return url if isinstance(url, str) else None
