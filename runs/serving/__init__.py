"""Serving a team over A2A and MCP, to callers who are kept apart. It needs the `serve` extra."""

from ...state.extras import needs_extra

needs_extra("serve", "a2a", "mcp", "uvicorn")

from .callers import Caller  # noqa: E402
from .server import serve  # noqa: E402

__all__ = ["Caller", "serve"]
