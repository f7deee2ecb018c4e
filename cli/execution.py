"""Starts or resumes a stored run, asks at the terminal when it pauses, and prints how it ended."""

import asyncio
import sys
from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager, redirect_stdout
from functools import partial
from typing import Any, NoReturn

import typer

from .output import present
from .progress import showing_progress
from .questions import answers_to
from .terminal import warn

Advance = Callable[..., Coroutine[Any, Any, dict[str, Any]]]
_INTERRUPTED = 130


def start(
    name: str,
    input: dict[str, Any],
    context: Any,
    id: str | None,
    store: str | None,
    as_json: bool,
    **of_target: Any,
) -> NoReturn:
    from ..runs import Runs
    from ..runs.store.catalogue import new_id
    from ..runs.targets import target_named

    target, id = target_named(name, **of_target), id or new_id()
    runs, team = Runs(store), load(target)
    output = run_to_end(runs, id, team, partial(runs.begin, target, team, input, id, context))
    present(target, output, as_json=as_json)


def load(target: dict[str, Any]) -> Any:
    from ..runs.targets import load_team
    from .library import open_library, warn_of_skipped_files

    with redirect_stdout(sys.stderr):
        team = load_team(target, open_library)
    # A user's own file has opened its libraries itself, with no word of what they skipped.
    searchers = [] if "paths" in target else team.builder.searchers
    for library in dict.fromkeys(one for searcher in searchers for one in searcher.libraries or ()):
        warn_of_skipped_files(library)
    return team


def labels_of(run: dict[str, Any]) -> list[str]:
    """Name a stored run's owner and its thread, if it has them."""
    return [f"{key}={run[key]}" for key in ("owner", "thread") if run[key]]


def run_to_end(runs: Any, id: str, team: Any, advance: Advance) -> dict[str, Any]:
    # The run is async, so that Ctrl-C closes the requests in flight and does not wait for them.
    # What members print must not get into the result that another program is reading.
    with _resumable(id), redirect_stdout(sys.stderr), asyncio.Runner() as loop:
        while True:
            with showing_progress() as on_event:
                output = loop.run(advance(on_event=on_event))
            if not (answers := answers_to(output.get("__interrupt__", ()))):
                return output
            advance = partial(runs.aresume, id, answers, team=team)


@contextmanager
def _resumable(id: str) -> Iterator[None]:
    from ..models import ModelError

    try:
        yield
    except ModelError as error:
        warn(f"Error: {error} Then: rolegraph resume {id}")
        raise typer.Exit(1) from None
    except KeyboardInterrupt:
        warn(f"\nStopped. To carry on: rolegraph resume {id}")
        raise typer.Exit(_INTERRUPTED) from None
