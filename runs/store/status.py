"""Works out a stored run's current status, from its lock and its checkpoints."""

from collections.abc import Mapping
from typing import Any

from ...models import bridge
from ...models.usage.budget import Spend
from ...nodes.runtime.journal import Journal
from ...nodes.runtime.replay import goes_on
from ...state import issue
from . import catalogue
from .database import Database


def with_live_status(database: Database, run: dict[str, Any]) -> dict[str, Any]:
    if run["status"] == "running" and not database.is_claimed(run["id"]):
        run["status"] = "stopped"
    if run["status"] in ("running", "stopped") and run["format"] <= catalogue.FORMAT:
        journal = Journal(database.saver, run["id"])
        run["usage"] = bridge.drive(journal.read())[1].usage()
        run["in_flight"] = journal.unsettled
    return run


def has_ended(run: Mapping[str, Any], context: Any) -> bool:
    """A run that ended on a limit has not ended for a caller who gives it a new one."""
    return run["status"] in catalogue.ENDED and not goes_on(run["output"], context)


def output_so_far(database: Database, run: Mapping[str, Any]) -> dict[str, Any]:
    """Return the run's output, or the finished steps of a run that has none yet."""
    output = run["output"] or {
        "result": None,
        "issues": [],
        "trace": [],
        "usage": run["usage"] or Spend().usage(),
    }
    if run["status"] in ("running", "stopped"):
        output = output | {"trace": _finished_steps(database, run["id"]), "usage": run["usage"]}
    stopped = [issue("error", "run", run["error"])] if run["error"] else []
    return output | {"status": run["status"], "issues": output["issues"] + stopped}


def _finished_steps(database: Database, id: str) -> list[Any]:
    steps: dict[tuple[str, ...], Any] = {}
    for saved in [*database.saver.list({"configurable": {"thread_id": id}})]:
        for _, channel, written in saved.pending_writes or ():
            # A nested graph's steps are written again by the graph around it.
            for step in written if channel == "trace" and isinstance(written, list) else ():
                key = (step["started"], *step["path"], step["member"])
                steps[key] = steps.get(key, {}) | step
    return [steps[key] for key in sorted(steps)]
