"""`rolegraph serve`"""

from contextlib import suppress
from pathlib import Path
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
        str, typer.Option(help="Any but loopback needs ROLEGRAPH_TOKEN or --callers.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free one.")] = 8700,
    url: Annotated[str | None, typer.Option(help="Where callers reach it, behind a proxy.")] = None,
    description: Annotated[str | None, typer.Option(help="What callers are told it does.")] = None,
    max_runs: Annotated[int, typer.Option(min=1, help="Runs at once. More are refused.")] = 16,
    callers_answer: Annotated[
        bool, typer.Option("--callers-answer", help="Let callers answer in a person's place.")
    ] = False,
    callers: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A TOML file of callers, each with a key and documents."),
    ] = None,
    grace_seconds: Annotated[
        float, typer.Option(min=0, help="How long runs have to finish after SIGTERM.")
    ] = 7,
    store: options.Store = None,
) -> None:
    """Serve a team as an A2A agent and as an MCP tool. A budget is for each run."""
    from ...state.extras import needs_extra

    with suppress(KeyboardInterrupt):
        needs_extra("serve", "a2a", "mcp", "uvicorn")
        from ...runs import serving
        from ...runs.serving.callers import read_callers
        from ...runs.targets import target_named

        serving.serve(
            load(target_named(target)),
            callers=read_callers(callers) if callers else (),
            context=context,
            store=store,
            target=target,
            host=host,
            port=port,
            url=url,
            description=description,
            max_runs=max_runs,
            callers_answer=callers_answer,
            grace_seconds=grace_seconds,
            log=warn,
        )
