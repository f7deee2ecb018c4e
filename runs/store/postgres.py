"""Runs in PostgreSQL, each claimed through an advisory lock of the connection that writes it.

Ending that connection takes the run away: a worker that stalled can then write nothing more, and
can send no request either, since each is written to the journal first.
"""

import hashlib
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import psycopg
from langgraph.checkpoint.postgres import PostgresSaver
from langgraph.store.base import BaseStore
from langgraph.store.postgres import PostgresStore
from psycopg.rows import dict_row

from ...models.errors import redact
from .database import AlsoAsync, Database, StoreError
from .schema import migrate

_HOLDERS = """
    FROM pg_locks WHERE locktype = 'advisory' AND granted AND objsubid = 1
    AND (classid::bigint << 32 | objid::bigint) = ?
    AND database = (SELECT oid FROM pg_database WHERE datname = current_database())"""
_SETUP = "not the id of a run"
_EVICTION_MILLISECONDS = 10_000
_set_up: set[tuple[str, str]] = set()


class _Saver(AlsoAsync, PostgresSaver):  # pyright: ignore[reportIncompatibleMethodOverride]
    pass


class Postgres(Database):
    def __init__(self, url: str, *, set_up: bool = True) -> None:
        """Without `set_up`, no table is made or changed, and a silent server is soon left."""
        try:
            self._connection: Any = psycopg.connect(
                url,
                autocommit=True,
                row_factory=dict_row,  # pyright: ignore[reportArgumentType]
                connect_timeout=10 if set_up else 3,
            )
        except psycopg.ProgrammingError:
            # The library's message would quote the URL with its password.
            raise StoreError("The store's URL is not like postgresql://user@host/name.") from None
        except psycopg.Error as error:
            cause = redact(str(error).partition("\n")[0])
            raise StoreError(f"Cannot reach the store of runs: {cause}") from None
        self.saver = self._saver = _Saver(self._connection)
        self._url = url
        if set_up:
            self._set_up("runs", self._saver.setup, lambda: migrate(self))

    def rows(self, sql: str, *values: Any) -> list[dict[str, Any]]:
        try:
            with self._saver.lock:
                cursor = self._connection.execute(sql.replace("?", "%s"), values)
                return cursor.fetchall() if cursor.description else []
        except psycopg.Error as error:
            raise StoreError(f"The store of runs failed: {error}") from None

    def claim(self, id: str, *, evict: bool = False) -> bool:
        if evict:
            ending = f"SELECT pg_terminate_backend(pid, {_EVICTION_MILLISECONDS}) {_HOLDERS}"
            self.rows(ending, _number_of(id))
        return self._try_lock(_number_of(id))

    def is_claimed(self, id: str) -> bool:
        return bool(self.rows(f"SELECT pid {_HOLDERS}", _number_of(id)))

    def discard_claim(self, id: str) -> None:
        """An advisory lock leaves nothing."""

    def memory(self) -> BaseStore:
        store = PostgresStore(self._connection)
        self._set_up("memory", store.setup)
        return store

    def reclaim_space(self) -> None:
        """The server vacuums by itself."""

    def close(self) -> None:
        # Closing frees the locks only once the server has noticed, which may be too late.
        with suppress(StoreError):
            self.rows("SELECT pg_advisory_unlock_all()")
        with self._saver.lock:
            self._connection.close()

    def _try_lock(self, number: int) -> bool:
        return self.rows("SELECT pg_try_advisory_lock(?) AS won", number)[0]["won"]

    def _set_up(self, tables: str, *steps: Callable[[], None]) -> None:
        if (self._url, tables) in _set_up:
            return
        # This polls, since a concurrent index build would deadlock with a statement that waits.
        while not self._try_lock(_number_of(_SETUP)):
            time.sleep(0.1)
            if (self._url, tables) in _set_up:
                return
        try:
            for step in steps:
                step()
        except psycopg.Error as error:
            raise StoreError(f"Cannot make the tables for {tables}: {error}") from None
        _set_up.add((self._url, tables))
        self.rows("SELECT pg_advisory_unlock(?)", _number_of(_SETUP))


def _number_of(id: str) -> int:
    return int.from_bytes(hashlib.sha256(id.encode()).digest()[:8]) >> 1
