"""One server for a team: A2A at `/`, and MCP at `/mcp`."""

import asyncio
import socket
import sys
from collections.abc import Callable, Iterable
from functools import partial
from os import PathLike
from types import FrameType

import uvicorn

from ...nodes import MemberLike
from ...nodes.runtime.arguments import require_int, require_number
from ...state import Context, Settings
from ..manager import Runs
from ..targets import as_team, target_named
from .a2a_agent import a2a_routes
from .access import AccessControl, is_loopback
from .callers import Caller, with_token
from .mcp_tool import mcp_app
from .service import Service

# With the time to stop the rest, this fits in the ten seconds that Docker gives before it kills.
GRACE_SECONDS = 7
_SECONDS_TO_REPLY = 1


def serve(
    team: MemberLike,
    *,
    callers: Iterable[Caller] = (),
    context: Context = None,
    store: str | PathLike[str] | None = None,
    target: str | None = None,
    host: str = "127.0.0.1",
    port: int = 8700,
    url: str | None = None,
    description: str | None = None,
    max_runs: int = 16,
    callers_answer: bool = False,
    grace_seconds: float = GRACE_SECONDS,
    log: Callable[[str], object] | None = None,
) -> None:
    """Serve a team as an A2A agent and as an MCP tool, until the process gets SIGINT or SIGTERM.

    Args:
        team: A team, or any member.
        callers: Who may call, beside the holder of `ROLEGRAPH_TOKEN`. With neither, only this
            machine may.
        context: The settings of each run. Callers cannot change them.
        store: Where the runs are kept, as for `Runs`.
        target: The team's place, such as `team.py:graph`, from which `rolegraph resume` loads it.
        host: The address to listen on.
        port: The port to listen on. 0 takes a free one.
        url: Where callers reach the server, if it is behind a proxy.
        description: What callers are told that the team does.
        max_runs: How many runs go at once. More are refused.
        callers_answer: Whether a caller may answer its own run's pause, in a person's place.
        grace_seconds: How long runs have to finish when the server is told to stop.
        log: Gets the line that says where the server is. By default it goes to standard error.
    """
    callers = with_token(callers)
    if not callers and (not is_loopback(host) or url):
        raise ValueError(
            "Serving beyond this machine needs a key. Set ROLEGRAPH_TOKEN, or name the callers."
        )
    require_number("grace_seconds", grace_seconds, 0, 86_400)
    graph, settings = as_team(team), Settings.given_in(context)
    graph.builder.check(Settings.resolve(settings), None)
    service = Service(
        graph,
        target_named(target) if target else None,
        Runs(store),
        settings,
        description=description,
        max_runs=require_int("max_runs", max_runs, least=1),
        callers_answer=callers_answer,
    )
    is_v6 = ":" in host
    with socket.create_server(
        (host, port), family=socket.AF_INET6 if is_v6 else socket.AF_INET
    ) as listener:
        name = socket.gethostname() if host in ("0.0.0.0", "::") else f"[{host}]" if is_v6 else host
        url = (url or f"http://{name}:{listener.getsockname()[1]}").rstrip("/")
        app = mcp_app(service)
        app.router.routes.extend(a2a_routes(service, f"{url}/", needs_token=bool(callers)))
        log = log or partial(print, file=sys.stderr)
        log(f"Serving {service.name}: A2A at {url} and MCP at {url}/mcp")
        config = uvicorn.Config(
            AccessControl(app, callers),
            log_level="warning",
            ws="none",
            timeout_graceful_shutdown=_SECONDS_TO_REPLY,
        )
        _DrainingServer(config, service, grace_seconds).run([listener])


class _DrainingServer(uvicorn.Server):
    """Holds a signal back until the runs have replied, since it ends every stream at once."""

    def __init__(self, config: uvicorn.Config, service: Service, grace_seconds: float) -> None:
        super().__init__(config)
        self._service = service
        self._grace_seconds = grace_seconds
        self._draining: object = None

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        if self._draining:
            super().handle_exit(sig, frame)
        else:
            loop = asyncio.get_running_loop()
            self._draining = asyncio.run_coroutine_threadsafe(self._drain(sig), loop)

    async def _drain(self, sig: int) -> None:
        try:
            await self._service.close(self._grace_seconds)
            if requests := self.server_state.tasks:
                await asyncio.wait(requests, timeout=_SECONDS_TO_REPLY)
        finally:
            super().handle_exit(sig, None)
