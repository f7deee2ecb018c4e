"""Reads a team's finished runs from the store, without making or changing a store."""

import json
import sqlite3
from contextlib import closing
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from ...nodes import TeamGraph
from ...runs import Runs
from ...runs.store.catalogue import FORMAT
from ...runs.structure import describe_structure
from ...state import Step, has_code

Store = Runs | str | PathLike[str] | None

_LATEST = """
    SELECT input, output FROM rolegraph_runs
    WHERE shape = ? AND format <= ? AND status IN ('success', 'partial')
    ORDER BY created DESC LIMIT 20"""
_CONNECT_SECONDS = 3


class PastRun(NamedTuple):
    input: dict[str, Any]
    trace: list[Step]


def past_runs(team: TeamGraph, store: Store) -> list[PastRun]:
    """Return the latest whole runs of a team with the same members, if there is a store."""
    if store is not None and not isinstance(store, Runs):
        store = Runs(store)  # This raises for an argument that cannot name a store.
    try:
        rows = _rows(store or Runs(), json.dumps(describe_structure(team)), FORMAT)
        runs = [(json.loads(given), json.loads(output)) for given, output in rows]
    except Exception:
        # An estimate does not need the store, so no fault in reaching or reading it stops one.
        return []
    return [
        PastRun(given, output["trace"])
        for given, output in runs
        if not has_code(output["issues"], "budget", "timeout")
    ]


def _rows(runs: Runs, *values: Any) -> list[Any]:
    # `Runs.connect` would make the file and the tables.
    if runs.is_postgres:
        import psycopg

        with psycopg.connect(runs.location, connect_timeout=_CONNECT_SECONDS) as connection:
            query: Any = _LATEST.replace("?", "%s")
            return connection.execute(query, values).fetchall()
    # Unlike `ro`, this mode clears up SQLite's side files. It does not create the file either.
    existing = f"{Path(runs.location).as_uri()}?mode=rw"
    with closing(sqlite3.connect(existing, uri=True)) as connection:
        return connection.execute(_LATEST, values).fetchall()
