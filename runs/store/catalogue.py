"""The table of runs, which stands beside LangGraph's checkpoints."""

import json
import re
from datetime import UTC, datetime
from typing import Any
from uuid import uuid4

from .database import Database

FORMAT = 1
TABLE = """
    CREATE TABLE IF NOT EXISTS rolegraph_runs (
        id TEXT PRIMARY KEY, format INTEGER NOT NULL, status TEXT NOT NULL,
        created TEXT NOT NULL, updated TEXT NOT NULL, turn BIGINT NOT NULL DEFAULT 0,
        target TEXT, task TEXT, usage TEXT, error TEXT,
        shape TEXT, wiring TEXT, input TEXT, output TEXT, orders TEXT
    )"""
ENDED = ("success", "partial", "failed")
_JSON = ("target", "task", "usage", "error", "shape", "wiring", "input", "output", "orders")
_SUMMARY = "id, format, status, created, updated, target, task, usage, error"
_ID = re.compile(r"\w[\w.-]{0,99}")


def new_id() -> str:
    return uuid4().hex[:12]


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="microseconds")


def add(database: Database, id: str, **fields: Any) -> None:
    if not (isinstance(id, str) and _ID.fullmatch(id)):
        raise ValueError(f"A run's id is up to 100 letters, digits, dots and dashes, not {id!r}.")
    row = _encoded(fields | {"id": id, "format": FORMAT, "created": now(), "updated": now()})
    marks = ", ".join("?" * len(row))
    sql = f"INSERT INTO rolegraph_runs ({', '.join(row)}) VALUES ({marks})"
    if not database.rows(f"{sql} ON CONFLICT DO NOTHING RETURNING id", *row.values()):
        cure = "Choose" if read(database, id)["status"] in ENDED else "Resume it, or choose"
        raise ValueError(f"There is a run {id!r} already. {cure} another id.")


def update(database: Database, id: str, **fields: Any) -> None:
    row = _encoded(fields | {"updated": now()})
    changes = ", ".join(f"{name} = ?" for name in row)
    database.rows(f"UPDATE rolegraph_runs SET {changes} WHERE id = ?", *row.values(), id)


def take_turn(database: Database, id: str, turn: int) -> bool:
    """Claim an attempt at the run. Return false if a later attempt has already begun."""
    sql = "UPDATE rolegraph_runs SET turn = ? WHERE id = ? AND turn <= ? RETURNING id"
    return bool(database.rows(sql, turn, id, turn))


def note_queued(database: Database, id: str, turn: int) -> None:
    """Mark the run as queued, unless a worker has taken it already."""
    database.rows("UPDATE rolegraph_runs SET status = 'queued' WHERE id = ? AND turn < ?", id, turn)


def read(database: Database, id: str) -> dict[str, Any]:
    found = database.rows("SELECT * FROM rolegraph_runs WHERE id = ?", id)
    if not found:
        raise ValueError(f"There is no run {id!r}. `rolegraph runs` lists them.")
    if found[0]["format"] > FORMAT:
        raise ValueError(f"The run {id!r} was stored by a later release. Upgrade rolegraph.")
    return _decoded(found[0])


def summaries(database: Database) -> list[dict[str, Any]]:
    found = database.rows(f"SELECT {_SUMMARY} FROM rolegraph_runs ORDER BY created DESC")
    return [_decoded(row) for row in found]


def remove(database: Database, id: str) -> None:
    # The row goes last, so that a removal that is cut short can be made again.
    database.saver.delete_thread(id)
    database.rows("DELETE FROM rolegraph_runs WHERE id = ?", id)


def _encoded(fields: dict[str, Any]) -> dict[str, Any]:
    return {k: json.dumps(v, default=str) if k in _JSON else v for k, v in fields.items()}


def _decoded(row: dict[str, Any]) -> dict[str, Any]:
    return {k: json.loads(v) if k in _JSON and v else v for k, v in row.items()}
