"""`rolegraph worker`"""

import asyncio
from contextlib import suppress
from typing import Annotated, Any

import typer

from .. import options
from ..settings import with_settings
from ..terminal import warn


@with_settings("model")
def worker(
    context: Any,
    targets: Annotated[list[str], typer.Argument(metavar="TARGET...", help="All that it may run.")],
    max_runs: Annotated[int, typer.Option(min=1, help="Runs at once, for each target.")] = 16,
    store: options.Store = None,
    temporal: options.Temporal = None,
    queue: options.QueueName = "rolegraph",
) -> None:
    """Take submitted runs from Temporal, until stopped."""
    from ...runs import Queue, Runs

    with suppress(KeyboardInterrupt):
        shared = Queue(Runs(store), temporal, name=queue)
        from ...runs.workers.worker import work

        asyncio.run(work(shared, targets, max_runs=max_runs, model=context.get("model"), log=warn))
