"""Runs in one SQLite file, each claimed through a lock that the system frees on a kill."""

import sqlite3
from contextlib import suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.store.base import BaseStore

from ...state.content import digest_of
from .database import AlsoAsync, Database, StoreError
from .schema import migrate

_BUSY_SECONDS = 60
# This outlasts another process that takes the lock only to see whether the run is claimed.
_CLAIM_SECONDS = 0.5


class _Saver(AlsoAsync, SqliteSaver):  # pyright: ignore[reportIncompatibleMethodOverride]
    pass


class Sqlite(Database):
    def __init__(self, path: Path, *, set_up: bool = True) -> None:
        """Without `set_up`, no file or table is made or changed."""
        self._locks = path.with_name(f"{path.name}.locks")
        self._held: list[FileLock] = []
        if set_up:
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._locks.mkdir(exist_ok=True)
        # Unlike `ro`, the mode `rw` clears up SQLite's side files.
        uri = f"{path.as_uri()}?mode={'rwc' if set_up else 'rw'}"
        try:
            self._connection = sqlite3.connect(
                uri, _BUSY_SECONDS, check_same_thread=False, uri=True
            )
            self.saver = self._saver = _Saver(self._connection)
            if set_up:
                self._set_up()
        except (sqlite3.Error, StoreError) as error:
            raise StoreError(f"Cannot use {path} as the store of runs: {error}") from None

    def rows(self, sql: str, *values: Any) -> list[dict[str, Any]]:
        try:
            with self._saver.lock, self._connection:
                cursor = self._connection.execute(sql, values)
                found = cursor.fetchall()
                names = [column[0] for column in cursor.description or ()]
        except sqlite3.Error as error:
            raise StoreError(str(error)) from None
        return [dict(zip(names, row, strict=True)) for row in found]

    def claim(self, id: str, *, evict: bool = False) -> bool:
        lock = self._lock(id)
        try:
            lock.acquire(_CLAIM_SECONDS)
        except Timeout:
            return False
        self._held.append(lock)
        return True

    def is_claimed(self, id: str) -> bool:
        try:
            with self._lock(id).acquire(0):
                return False
        except Timeout:
            return True

    def discard_claim(self, id: str) -> None:
        # Windows refuses to delete an open file, and there the lock's release deletes it.
        with suppress(OSError):
            Path(self._lock(id).lock_file).unlink()

    def memory(self) -> BaseStore:
        from langgraph.store.sqlite import SqliteStore

        # The store begins its own transactions.
        self._connection.isolation_level = None
        store = SqliteStore(self._connection)
        with FileLock(self._locks / "setup"):
            store.setup()
        return store

    def reclaim_space(self) -> None:
        self.rows("VACUUM")

    def close(self) -> None:
        with self._saver.lock:
            self._connection.close()
        for lock in self._held:
            lock.release()

    def _set_up(self) -> None:
        # Turning a new file to write-ahead mode fails at once if another process is doing so.
        with FileLock(self._locks / "setup"):
            self._saver.setup()
            migrate(self)
        # This setting is safe against a kill, and saves a disk flush for each write.
        self.rows("PRAGMA synchronous=NORMAL")

    def _lock(self, id: str) -> Any:
        # The id is hashed, since some file systems ignore case.
        return FileLock(self._locks / digest_of(id)[:32], thread_local=False)
