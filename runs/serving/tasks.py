"""A server's tasks. Each is a stored run, so it outlives the server and follows its operator."""

import json
import threading
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from typing import Any, Literal

from ...state import as_text
from ..execution import INTERRUPTED
from ..manager import Runs
from ..store import catalogue
from ..store.database import Database
from ..store.errors import RunNotFound
from ..store.status import with_live_status

State = Literal["working", "waiting", "completed", "failed", "cancelled", "stopped"]
FINAL: tuple[State, ...] = ("completed", "failed", "cancelled", "stopped")

_EXCHANGES_KEPT = 20
_CONNECTIONS = 8
_UNDER_WAY = ("running", "stopped")
_STATES: dict[str, State] = {"success": "completed", "partial": "completed", "failed": "failed"}
_STATES |= {"waiting": "waiting", "cancelled": "cancelled", "stopped": "stopped"}

# It holds no text of a task, so that deleting the run deletes all of that.
_SET_UP = (
    """CREATE TABLE IF NOT EXISTS rolegraph_tasks (
        id TEXT PRIMARY KEY, agent TEXT NOT NULL, owner TEXT NOT NULL,
        context TEXT NOT NULL, message TEXT NOT NULL, created TEXT NOT NULL
    )""",
    "CREATE INDEX IF NOT EXISTS rolegraph_contexts ON rolegraph_tasks (agent, owner, context)",
)
_OWNED = """
    SELECT runs.id, status, updated, error, context, message
    FROM rolegraph_tasks AS tasks JOIN rolegraph_runs AS runs ON runs.id = tasks.id
    WHERE agent = ? AND tasks.owner = ? AND runs.owner = tasks.owner"""


@dataclass(frozen=True)
class Task:
    id: str
    context_id: str
    message_id: str
    state: State
    """`stopped` is a fault that only the operator can mend, such as a model's key."""
    updated: str
    run: Mapping[str, Any]
    """The whole run, or in a list only its summary."""

    @property
    def is_abandoned(self) -> bool:
        """Check whether the process that was running it has gone."""
        return self.state == "working" and self.run["status"] == "stopped"


class Tasks:
    """The tasks of one agent. Each method sees only those of the `owner` that it is given."""

    def __init__(self, runs: Runs, agent: str) -> None:
        self._runs = runs
        self._agent = agent
        self._connections = threading.Semaphore(_CONNECTIONS)
        with self._database() as database:
            for statement in _SET_UP:
                database.rows(statement)
            # Those of today are left, since another server may be about to add their runs.
            gone = "created < ? AND id NOT IN (SELECT id FROM rolegraph_runs)"
            database.rows(f"DELETE FROM rolegraph_tasks WHERE {gone}", catalogue.now()[:10])

    def add(self, owner: str, id: str, context_id: str, message_id: str) -> list[tuple[str, Any]]:
        """Add a task whose run is about to start, and return its conversation so far."""
        latest = f"{_OWNED} AND context = ? AND status IN ('success', 'partial')"
        latest += f" ORDER BY updated DESC LIMIT {_EXCHANGES_KEPT}"
        turns: list[tuple[str, Any]] = []
        with self._database() as database:
            row = (id, self._agent, owner, context_id, message_id, catalogue.now())
            database.rows("INSERT INTO rolegraph_tasks VALUES (?, ?, ?, ?, ?, ?)", *row)
            for earlier in reversed(database.rows(latest, self._agent, owner, context_id)):
                run = catalogue.read(database, earlier["id"], owner)
                answer = as_text(run["output"]["result"])
                turns += [("user", run["input"]["task"]), ("assistant", answer)]
        return turns

    def get(self, owner: str, id: str) -> Task:
        with self._database() as database:
            asked = (f"{_OWNED} AND runs.id = ?", self._agent, owner, id)
            if not (found := id.isprintable() and database.rows(*asked)):
                raise RunNotFound(f"There is no run {id!r}.", id)
            return _task(found[0] | with_live_status(database, catalogue.read(database, id, owner)))

    def summaries(self, owner: str) -> list[Task]:
        """List the tasks, the one that changed last first."""
        with self._database() as database:
            rows = database.rows(_OWNED, self._agent, owner)
        tasks = (_task(row | {"error": json.loads(row["error"] or "null")}) for row in rows)
        return sorted(tasks, key=lambda task: (task.updated, task.id), reverse=True)

    def note_fault(self, id: str, said: str) -> None:
        """Record why an abandoned run cannot go on, so that it is not tried for ever."""
        with self._database() as database:
            if database.claim(id) and catalogue.read(database, id)["status"] in _UNDER_WAY:
                catalogue.update(database, id, status="stopped", error=said)

    @contextmanager
    def _database(self) -> Iterator[Database]:
        with self._connections, closing(self._runs.connect()) as database:
            yield database


def _task(run: Mapping[str, Any]) -> Task:
    state = _STATES.get(run["status"], "working")
    if state == "stopped" and run["error"] in (None, INTERRUPTED):
        state = "working"
    return Task(run["id"], run["context"], run["message"], state, run["updated"], run)
