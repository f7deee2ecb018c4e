"""`rolegraph serve`"""

import os
from contextlib import suppress
from typing import Annotated, Any

import typer

from .. import options
from ..execution import load
from ..settings import with_settings
from ..terminal import warn


@with_settings(but=("cache",))
def serve(
    context: Any,
    target: options.Target,
    host: Annotated[
        str, typer.Option(help="Any but loopback needs ROLEGRAPH_TOKEN.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free one.")] = 8700,
    url: Annotated[str | None, typer.Option(help="Where callers reach it, behind a proxy.")] = None,
    description: Annotated[str | None, typer.Option(help="What callers are told it does.")] = None,
    max_runs: Annotated[int, typer.Option(min=1, help="Runs at once. More are refused.")] = 16,
    callers_answer: Annotated[
        bool, typer.Option("--callers-answer", help="Let callers answer in a person's place.")
    ] = False,
    store: options.Store = None,
) -> None:
    """Serve a team as an A2A agent and as an MCP tool. A budget is for each run."""
    from ...runs import Runs
    from ...runs.serving.service import Service
    from ...runs.targets import target_named
    from ...state import Settings
    from ...state.extras import needs_extra

    with suppress(KeyboardInterrupt):
        needs_extra("serve", "a2a", "mcp", "uvicorn")
        from ...runs.serving import server as serving

        named = target_named(target)
        team = load(named)
        team.builder.check(Settings.resolve(context), None)
        service = Service(
            team,
            named,
            Runs(store),
            context,
            description=description,
            max_runs=max_runs,
            callers_answer=callers_answer,
        )
        serving.serve(service, host, port, os.environ.get("ROLEGRAPH_TOKEN") or None, url, warn)
