"""`rolegraph submit`"""

import asyncio
import json
from pathlib import Path
from typing import Annotated, Any

import typer

from .. import options
from ..settings import with_settings
from ..terminal import EXIT_CODES, say, warn

_WORST_FIRST = ("stopped", "failed", "waiting", "partial", "success")


@with_settings()
def submit(
    context: Any,
    target: options.Target,
    task: Annotated[
        str | None, typer.Argument(metavar="[TASK]", help="Text, or - for standard input.")
    ] = None,
    file: Annotated[
        Path | None, typer.Option(help="Tasks, one a line: text, or inputs in a .jsonl file.")
    ] = None,
    wait: Annotated[bool, typer.Option("--wait", help="Wait, and print each status.")] = False,
    variables: options.Variables = None,
    id: options.Id = None,
    store: options.Store = None,
    temporal: options.Temporal = None,
    queue: options.QueueName = "rolegraph",
) -> None:
    """Queue runs for workers, and print their ids. A budget is for each run."""
    if (task is None) == (file is None):
        raise typer.BadParameter("Give either a TASK or --file.")
    from ...runs import Queue, Runs

    if file:
        shared = {"vars": options.vars_of(variables)}
        inputs = [(id and f"{id}-{n}", shared | own) for n, own in _inputs_in(file).items()]
    else:
        inputs = [(id, options.input_of(task or "", variables, None))]
    statuses = asyncio.run(
        _submit(Queue(Runs(store), temporal, name=queue), target, inputs, context, wait)
    )
    raise typer.Exit(EXIT_CODES.get(min(statuses, key=_WORST_FIRST.index, default="success"), 1))


async def _submit(
    queue: Any, target: str, inputs: list[Any], context: Any, wait: bool
) -> list[str]:
    ids = []
    for id, input in inputs:
        ids.append(await queue.submit(target, input, id=id, context=context))
        if not wait:
            say(ids[-1])
    warn(f"Queued {len(ids)} for workers that were started with {target}.")
    statuses = []
    for id in ids if wait else ():
        run = await queue.wait(id)
        say(f"{id} {run['status']} {run['error'] or ''}".rstrip())
        statuses.append(run["status"])
    return statuses


def _inputs_in(file: Path) -> dict[int, dict[str, Any]]:
    """By line. All are checked before any is queued."""
    from ...knowledge.loaders.plain_text import open_text
    from ...nodes.runtime.inputs import validate_input

    inputs = {}
    for number, line in enumerate(open_text(file), 1):
        if line := line.strip():
            try:
                given = (
                    json.loads(line)
                    if file.suffix.lower() in (".jsonl", ".ndjson", ".json")
                    else line
                )
                inputs[number] = {"task": given} if isinstance(given, str) else given
                validate_input(inputs[number])
            except (RecursionError, TypeError, ValueError) as error:
                raise ValueError(f"{file}, line {number}: {error}") from None
    if not inputs:
        raise ValueError(f"{file} has no tasks.")
    return inputs
