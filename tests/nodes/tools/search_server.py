"""An MCP server whose search tools reply in the forms that real ones use."""

import json

from mcp import types

try:
    from mcp.server.mcpserver import MCPServer as Server
except ImportError:
    from mcp.server.fastmcp import FastMCP as Server

server = Server("search", log_level="CRITICAL")
PAGES = [
    ("Tea", "https://example.com/tea", "Tea is served at four.\nNote: it is hot."),
    ("Cake", "https://example.com/cake", "Cake costs 5 euros."),
]


def reply(*texts, **rest):
    content = [{"type": "text", "text": text} for text in texts]
    return types.CallToolResult.model_validate({"content": content, **rest})


def found(query):
    return [page for page in PAGES if query != "zebras"]


@server.tool()
def structured(query: str, count: int = 9) -> list[dict]:
    return [{"title": t, "url": url, "content": text} for t, url, text in found(query)][:count]


@server.tool()
def nested(q: str = "", safe: bool = True) -> types.CallToolResult:
    results = [{"title": t, "link": url, "snippet": text} for t, url, text in found(q)]
    return reply(json.dumps({"query": q, "web": {"results": results}}))


@server.tool()
def one_block_each(words: str) -> types.CallToolResult:
    rows = [{"title": t, "url": u, "description": d, "source": "News"} for t, u, d in found(words)]
    return reply("Here you are.", *map(json.dumps, rows))


@server.tool()
def labelled(query: str) -> types.CallToolResult:
    blocks = (f"\nTitle: {t}\nID: 7\nURL: {url}\nContent: {text}" for t, url, text in found(query))
    return reply("\n".join(["Detailed Results:", *blocks]))


@server.tool()
def unusual(query: str, site: str) -> types.CallToolResult:
    return reply(f"{site}/cake => Cake costs 5 euros.")


@server.tool()
def refusing(query: str) -> types.CallToolResult:
    return reply("Out of credit.", isError=True)


server.run()
