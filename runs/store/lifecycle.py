"""Adding, claiming, cancelling and deleting runs. Each change is made under the run's claim."""

from collections.abc import Mapping
from typing import Any

from . import catalogue
from .database import Database
from .errors import RunBusy, RunExists
from .status import output_so_far, record_output, with_live_status, without_pauses
from .threads import Thread, has_checkpoints


def add_run(
    database: Database, id: str, owner: str | None, thread: str | None, fields: Mapping[str, Any]
) -> dict[str, Any]:
    """Store a new run, claimed by this connection, and return it."""
    catalogue.require_id(id)
    if owner is not None:
        catalogue.require_name("owner", owner)
    place = {} if thread is None else Thread(thread, owner).next_turn(database)
    if not database.claim(id):
        raise RunExists(f"There is a run {id!r} already. Choose another id.", id)
    catalogue.add(database, id, status="running", owner=owner, **place, **fields)
    return catalogue.read(database, id)


def claim_run(database: Database, id: str, owner: str | None) -> dict[str, Any]:
    """Claim a run and its thread, and return the run as it is once nobody else can change it."""
    # The owner is checked first, since "busy" would tell another owner that the run exists.
    thread = Thread.of(catalogue.read(database, id, owner))
    if not database.claim(id):
        raise RunBusy(f"The run {id!r} is still going, in another process or call.", id)
    if thread:
        thread.claim(database)
    return catalogue.read(database, id, owner)


def cancel_run(database: Database, id: str, owner: str | None) -> bool:
    run = catalogue.read(database, id, owner)
    if run["status"] not in catalogue.ENDED:
        run = claim_run(database, id, owner)
    if run["status"] in catalogue.ENDED:
        return run["status"] == "cancelled"
    so_far = without_pauses(output_so_far(database, with_live_status(database, run)))
    record_output(database, run, so_far | {"result": None, "status": "cancelled", "issues": []})
    return True


def delete_run(database: Database, id: str, owner: str | None) -> None:
    if thread := Thread.of(catalogue.read(database, id, owner)):
        raise ValueError(
            f"The run {id!r} is a turn of the thread {thread.name!r}, whose memory holds its text. "
            "Delete the whole thread."
        )
    _remove(database, claim_run(database, id, owner))


def delete_thread(database: Database, thread: Thread) -> list[str]:
    thread.claim(database)
    return thread.remove(database)


def delete_if_unchanged(database: Database, summary: Mapping[str, Any]) -> list[str]:
    """Delete a run, or the thread that it is the last turn of. Return the ids that went."""
    run = claim_run(database, summary["id"], None)
    if run["updated"] != summary["updated"]:
        return []
    if thread := Thread.of(run):
        last = thread.last_turn(database)
        return thread.remove(database) if last and last["id"] == run["id"] else []
    _remove(database, run)
    return [run["id"]]


def withdraw(database: Database, run: Mapping[str, Any]) -> bool:
    """Remove a new run if it has done nothing, so that its id and its thread are free again."""
    if has_checkpoints(database, run):
        return False
    _remove(database, run)
    return True


def _remove(database: Database, run: Mapping[str, Any]) -> None:
    # The row goes last, so that a removal that is cut short can be made again.
    database.saver.delete_thread(run["id"])
    catalogue.remove_row(database, run["id"])
