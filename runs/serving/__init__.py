"""Serving a team over A2A and MCP. Start with `server.py`."""
