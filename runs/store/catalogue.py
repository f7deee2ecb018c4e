"""The table of runs, which stands beside LangGraph's checkpoints."""

import json
import re
from datetime import UTC, datetime
from typing import Any
from unicodedata import category
from uuid import uuid4

from .database import Database
from .errors import RunExists, RunNotFound
from .schema import FORMAT

ENDED = ("success", "partial", "failed", "cancelled")
_JSON = ("target", "task", "usage", "error", "shape", "wiring", "input", "output", "orders")
_JSON += ("final_settings",)
_SUMMARY = "id, format, status, created, updated, target, task, usage, error, owner, thread"
_LONGEST_NAME = 200
_ID = re.compile(r"\w[\w.-]{0,99}")


def new_id() -> str:
    return uuid4().hex[:12]


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="microseconds")


def require_id(id: Any) -> None:
    if not _is_id(id):
        raise ValueError(f"A run's id is up to 100 letters, digits, dots and dashes, not {id!r}.")


def require_name(what: str, name: Any) -> None:
    """Check an owner's or a thread's name. An empty one must never be taken for none."""
    if not isinstance(name, str):
        raise TypeError(f"{what} must be text, not {type(name).__name__}.")
    if not (0 < len(name) <= _LONGEST_NAME and is_one_line(name)):
        raise ValueError(f"{what} must be 1 to {_LONGEST_NAME} characters, on one line.")


def is_one_line(text: str) -> bool:
    """Check that there is no control character and no lone surrogate, which cannot be stored."""
    return all(category(character) not in ("Cc", "Cs") for character in text)


def add(database: Database, id: str, **fields: Any) -> None:
    require_id(id)
    row = _encoded(fields | {"id": id, "format": FORMAT, "created": now(), "updated": now()})
    marks = ", ".join("?" * len(row))
    sql = f"INSERT INTO rolegraph_runs ({', '.join(row)}) VALUES ({marks})"
    if not database.rows(f"{sql} ON CONFLICT DO NOTHING RETURNING id", *row.values()):
        found = _find(database, id, fields.get("owner"))
        cure = "Resume it, or choose" if found and found["status"] not in ENDED else "Choose"
        raise RunExists(f"There is a run {id!r} already. {cure} another id.", id)


def update(database: Database, id: str, **fields: Any) -> None:
    row = _encoded(fields | {"updated": now()})
    changes = ", ".join(f"{name} = ?" for name in row)
    database.rows(f"UPDATE rolegraph_runs SET {changes} WHERE id = ?", *row.values(), id)


def take_turn(database: Database, id: str, turn: int) -> bool:
    """Claim an attempt at the run. Return false if a later attempt has already begun."""
    sql = "UPDATE rolegraph_runs SET turn = ? WHERE id = ? AND turn <= ? RETURNING id"
    return bool(database.rows(sql, turn, id, turn))


def note_queued(database: Database, id: str, turn: int) -> None:
    """Mark the run as queued, unless a worker has taken it already or it was cancelled."""
    sql = "UPDATE rolegraph_runs SET status = 'queued' WHERE id = ? AND turn < ? AND status != ?"
    database.rows(sql, id, turn, "cancelled")


def read(database: Database, id: str, owner: str | None = None) -> dict[str, Any]:
    """Return a run. With `owner`, the runs of others and of nobody are not found."""
    if (found := _find(database, id, owner)) is None:
        cure = " `rolegraph runs` lists them." if owner is None else ""
        raise RunNotFound(f"There is no run {id!r}.{cure}", id)
    return _whole(found)


def summaries(database: Database, owner: str | None = None) -> list[dict[str, Any]]:
    owned, values = _owned_by(owner)
    sql = f"SELECT {_SUMMARY} FROM rolegraph_runs WHERE {owned} ORDER BY created DESC"
    return [_decoded(row) for row in database.rows(sql, *values)]


def turns(
    database: Database, thread: str, owner: str | None, last: int | None = None
) -> list[dict[str, Any]]:
    """Return a thread's runs, oldest first. The owner, or the lack of one, is part of its name."""
    sql = "SELECT * FROM rolegraph_runs WHERE thread = ? AND COALESCE(owner, '') = ?"
    sql += " ORDER BY ordinal DESC" + ("" if last is None else f" LIMIT {last:d}")
    return [_whole(row) for row in reversed(database.rows(sql, thread, owner or ""))]


def finished(
    database: Database, shape: list[str], limit: int, owner: str | None
) -> list[dict[str, Any]]:
    """Return the latest inputs and outputs of one graph. A table of any format has these."""
    owned, values = _owned_by(owner)
    sql = f"""
        SELECT input, output FROM rolegraph_runs
        WHERE {owned} AND shape = ? AND format <= ? AND status IN ('success', 'partial')
        ORDER BY created DESC LIMIT ?"""
    return [_decoded(row) for row in database.rows(sql, *values, json.dumps(shape), FORMAT, limit)]


def remove_row(database: Database, id: str) -> None:
    database.rows("DELETE FROM rolegraph_runs WHERE id = ?", id)
    database.discard_claim(id)


def _find(database: Database, id: str, owner: str | None) -> dict[str, Any] | None:
    owned, values = _owned_by(owner)
    sql = f"SELECT * FROM rolegraph_runs WHERE id = ? AND {owned}"
    return next(iter(database.rows(sql, id, *values)), None) if _is_id(id) else None


def _owned_by(owner: str | None) -> tuple[str, list[str]]:
    if owner is None:
        return "1 = 1", []
    require_name("owner", owner)
    return "owner = ?", [owner]


def _is_id(id: Any) -> bool:
    return isinstance(id, str) and _ID.fullmatch(id) is not None


def _whole(row: dict[str, Any]) -> dict[str, Any]:
    if row["format"] > FORMAT:
        raise ValueError(f"The run {row['id']!r} was stored by a later release. Upgrade rolegraph.")
    return _decoded(row)


def _encoded(fields: dict[str, Any]) -> dict[str, Any]:
    return {k: json.dumps(v, default=str) if k in _JSON else v for k, v in fields.items()}


def _decoded(row: dict[str, Any]) -> dict[str, Any]:
    return {k: json.loads(v) if k in _JSON and v else v for k, v in row.items()}
