"""What agents can call: functions, LangChain tools, members, files and MCP servers."""

from .mcp_server import MCPServer
from .tool import Tool
from .workspace import Workspace

__all__ = ["MCPServer", "Tool", "Workspace"]
