"""`rolegraph runs`"""

from typing import Annotated

import typer

from .. import options
from ..execution import labels_of
from ..terminal import say, say_json, warn


def runs(
    prune: Annotated[
        float | None,
        typer.Option(
            min=0, max=36_500, metavar="DAYS", help="Delete runs that ended that long ago."
        ),
    ] = None,
    unfinished: Annotated[
        bool, typer.Option("--unfinished", help="Prune stopped and waiting runs too.")
    ] = False,
    store: options.Store = None,
    as_json: options.AsJson = False,
) -> None:
    """List the stored runs, newest first."""
    from ...runs import Runs

    kept = Runs(store)
    if prune is not None:
        warn(f"Deleted {len(kept.prune(prune, unfinished=unfinished))}.")
    listed = kept.all()
    if as_json:
        say_json(listed)
        return
    if not listed:
        warn("There are no runs.")
    width = max([7, *(len(run["status"]) for run in listed)])
    for run in listed:
        target = run["target"]["name"] if run["target"] else "-"
        began = run["created"][:16].replace("T", " ")
        about = [f"{began} UTC", target, *labels_of(run), run["task"][:60]]
        say(f"{run['id']:<12}  {run['status']:<{width}}  {'  '.join(about)}")
