"""`rolegraph resume`"""

import asyncio
import os
from functools import partial
from typing import Annotated, Any

import typer

from .. import options
from ..execution import load, run_to_end
from ..output import present
from ..questions import show_questions
from ..settings import with_settings
from ..terminal import warn, warn_of_lost_requests


@with_settings(recording=True)
def resume(
    context: Any,
    id: options.RunId,
    answer: Annotated[str | None, typer.Option(help="For the first question that waits.")] = None,
    store: options.Store = None,
    as_json: options.AsJson = False,
) -> None:
    """Carry a run on after a crash, a fault, a question or a limit. Settings not given are kept."""
    from ...runs import Runs
    from ...runs.store.status import has_ended

    runs = Runs(store)
    run = runs.get(id)
    warn_of_lost_requests(run)
    if has_ended(run, context):
        if context and run["status"] != "cancelled":
            warn("This run has ended, so new settings change nothing. Start a new run with them.")
        output = runs.resume(id, answer)
    elif "queue" in run["orders"]:
        output = asyncio.run(_on_a_worker(runs, run, answer, context))
    elif run["target"] is None:
        raise ValueError(f"The run {id!r} was started with an object. Resume it from Python.")
    else:
        team = load(run["target"])
        output = run_to_end(
            runs, id, team, partial(runs.aresume, id, answer, team=team, context=context)
        )
    present(run["target"], output, as_json=as_json)


async def _on_a_worker(runs: Any, run: Any, answer: str | None, context: Any) -> dict[str, Any]:
    from ...runs import Queue

    address = os.environ.get("TEMPORAL_ADDRESS") or run["orders"]["temporal"]
    queue = Queue(runs, address, name=run["orders"]["queue"])
    await queue.resume(run["id"], answer, context=context)
    warn("Queued for a worker. It goes on even if you stop waiting here.")
    run = await queue.wait(run["id"])
    if run["status"] == "stopped":
        raise ValueError(run["error"])
    show_questions(run["output"])
    return run["output"] | {"run_id": run["id"]}
