"""Works out a stored run's current status, from its lock and its checkpoints."""

from collections.abc import Mapping
from contextlib import suppress
from itertools import takewhile
from typing import Any

from ...models import bridge
from ...models.usage.budget import Spend
from ...nodes.runtime.journal import Journal
from ...nodes.runtime.replay import goes_on
from ...state import issue
from . import catalogue
from .database import Database
from .errors import RunNotFound
from .schema import FORMAT
from .threads import checkpoint_key, has_checkpoints

_UNDER_WAY = ("running", "stopped")
_INTERNAL = ("shape", "turn", "wiring", "ordinal", "earlier_checkpoint", "final_settings")


def with_live_status(database: Database, run: dict[str, Any]) -> dict[str, Any]:
    """`run` is a whole run or a summary."""
    if run["status"] not in _UNDER_WAY or run["format"] > FORMAT:
        return run
    is_claimed = database.is_claimed(run["id"])
    # The row is read after the lock, or a run that has just ended would seem to have stopped.
    whole = catalogue.read(database, run["id"])
    run = {key: whole[key] for key in run}
    if run["status"] == "running" and not (is_claimed or database.is_claimed(run["id"])):
        run["status"] = "stopped"
    if run["status"] in _UNDER_WAY:
        _, spent, run["in_flight"] = _read_journal(database, whole)
        run["usage"] = spent.usage()
    return run


def has_ended(run: Mapping[str, Any], context: Any) -> bool:
    """A run that ended on a limit has not ended for a caller who gives it a new one."""
    if run["status"] == "cancelled":
        return True
    return run["status"] in catalogue.ENDED and not goes_on(run["output"], context)


def live_summaries(database: Database, owner: str | None) -> list[dict[str, Any]]:
    listed = []
    for run in catalogue.summaries(database, owner):
        with suppress(RunNotFound):  # It was deleted a moment ago.
            listed.append(with_live_status(database, run))
    return listed


def described(database: Database, run: dict[str, Any]) -> dict[str, Any]:
    """Return a run as users see it."""
    run = with_live_status(database, run)
    settings = run["final_settings"] if run["status"] in catalogue.ENDED else None
    if settings is None:
        settings = _read_journal(database, run)[0]
    return {key: run[key] for key in run if key not in _INTERNAL} | {"settings": settings}


def record_output(database: Database, run: Mapping[str, Any], output: Mapping[str, Any]) -> None:
    # The next turn of a thread takes over the journal, which has the settings.
    final = _read_journal(database, run)[0] if run["thread"] else None
    ending = {"status": output["status"], "usage": output["usage"], "output": output}
    catalogue.update(database, run["id"], **ending, final_settings=final, format=FORMAT, error=None)


def output_so_far(database: Database, run: Mapping[str, Any]) -> dict[str, Any]:
    """Return the run's output, or the finished steps of a run that has none yet."""
    output = run["output"] or {
        "result": None,
        "issues": [],
        "trace": [],
        "usage": run["usage"] or Spend().usage(),
    }
    if run["status"] in _UNDER_WAY:
        output = without_pauses(output)
        output |= {"trace": _finished_steps(database, run), "usage": run["usage"]}
    stopped = [issue("error", "run", run["error"])] if run["error"] else []
    return output | {"status": run["status"], "issues": output["issues"] + stopped}


def without_pauses(output: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in output.items() if key != "__interrupt__"}


def _read_journal(database: Database, run: Mapping[str, Any]) -> tuple[dict[str, Any], Spend, int]:
    """Return the run's settings, its spending, and the number of its unanswered requests."""
    if run["thread"] and not has_checkpoints(database, run):
        return {}, Spend(), 0
    journal = Journal(database.saver, checkpoint_key(run))
    return *bridge.drive(journal.read()), journal.unsettled


def _finished_steps(database: Database, run: Mapping[str, Any]) -> list[Any]:
    steps: dict[tuple[str, ...], Any] = {}
    # Checkpoints' ids grow with time, and are listed newest first.
    newest_first = [*database.saver.list({"configurable": {"thread_id": checkpoint_key(run)}})]
    earlier = run["earlier_checkpoint"] or ""
    for saved in takewhile(lambda saved: saved.checkpoint["id"] > earlier, newest_first):
        for _, channel, written in saved.pending_writes or ():
            # A nested graph's steps are written again by the graph around it.
            for step in written if channel == "trace" and isinstance(written, list) else ():
                key = (step["started"], *step["path"], step["member"])
                steps[key] = steps.get(key, {}) | step
    return [steps[key] for key in sorted(steps)]
