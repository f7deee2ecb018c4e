"""`rolegraph show`"""

from pathlib import Path
from typing import Annotated

import typer

from .. import options
from ..execution import labels_of
from ..output import say_result
from ..progress import step_line
from ..questions import show_questions
from ..terminal import say, say_json, usage_line, warn, warn_of_lost_requests


def show(
    id: options.RunId,
    html: Annotated[Path | None, typer.Option(help="Write it as one page, to this file.")] = None,
    store: options.Store = None,
    as_json: options.AsJson = False,
) -> None:
    """Print a stored run's steps, result and open issues."""
    from ...runs import Runs

    runs = Runs(store)
    run = runs.get(id)
    if html:
        html.write_text(runs.view(id).html(), "utf-8")
        warn(f"Wrote {html}.")
        return
    if as_json:
        say_json(run)
        return
    output = runs.output(id)
    target = run["target"]["name"] if run["target"] else "a team"
    heading = "  ".join([f"Run {id} of {target}: {run['status']}", *labels_of(run)])
    say(f"{heading}\nTask: {run['task']}\n")
    for step in output["trace"]:
        say(step_line(step))
    say()
    say_result(output, cited=target == "ask")
    for found in run["output"]["issues"] if run["output"] else ():
        say(f"{found['code']} ({found['member']}): {found['message']}")
    if run["status"] == "waiting":
        show_questions(output)
    if run["error"]:
        say(f"It stopped: {run['error']}")
    if run["usage"]:
        say(usage_line(run["usage"]))
    warn_of_lost_requests(run)
