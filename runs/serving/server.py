"""One server for a team: A2A at `/`, and MCP at `/mcp`."""

import socket
from collections.abc import Callable

import uvicorn

from .a2a_agent import a2a_routes
from .access import AccessControl, is_loopback
from .mcp_tool import mcp_app
from .service import Service

_SHORTEST_TOKEN = 16


def serve(
    service: Service,
    host: str,
    port: int,
    token: str | None,
    url: str | None,
    log: Callable[[str], None],
) -> None:
    """Serve until interrupted. `url` is where callers reach it, if not at this host and port."""
    if token is None and (not is_loopback(host) or url):
        raise ValueError("Serving beyond this machine needs a token. Set ROLEGRAPH_TOKEN.")
    if token is not None and (len(token) < _SHORTEST_TOKEN or not token.isascii()):
        raise ValueError(f"ROLEGRAPH_TOKEN must have at least {_SHORTEST_TOKEN} ASCII characters.")
    is_v6 = ":" in host
    with socket.create_server(
        (host, port), family=socket.AF_INET6 if is_v6 else socket.AF_INET
    ) as listener:
        name = socket.gethostname() if host in ("0.0.0.0", "::") else f"[{host}]" if is_v6 else host
        url = (url or f"http://{name}:{listener.getsockname()[1]}").rstrip("/")
        app = mcp_app(service)
        app.router.routes.extend(a2a_routes(service, f"{url}/", needs_token=token is not None))
        log(f"Serving {service.name}: A2A at {url} and MCP at {url}/mcp")
        config = uvicorn.Config(
            AccessControl(app, token), log_level="warning", ws="none", timeout_graceful_shutdown=5
        )
        uvicorn.Server(config).run([listener])
