"""Runs in one SQLite file, each claimed through a lock that the system frees on a kill."""

import sqlite3
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from langgraph.checkpoint.sqlite import SqliteSaver

from ...state.content import digest_of
from .catalogue import TABLE
from .database import AlsoAsync, Database, StoreError

_BUSY_SECONDS = 60
# This outlasts another process that takes the lock only to see whether the run is claimed.
_CLAIM_SECONDS = 0.5


class _Saver(AlsoAsync, SqliteSaver):  # pyright: ignore[reportIncompatibleMethodOverride]
    pass


class Sqlite(Database):
    def __init__(self, path: Path) -> None:
        self._locks = path.with_name(f"{path.name}.locks")
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._locks.mkdir(exist_ok=True)
        self._held: list[FileLock] = []
        try:
            self._connection = sqlite3.connect(path, _BUSY_SECONDS, check_same_thread=False)
            self.saver = self._saver = _Saver(self._connection)
            # Turning a new file to write-ahead mode fails at once if another process is doing so.
            with FileLock(self._locks / "setup"):
                self.rows(TABLE)
            # This setting is safe against a kill, and saves a disk flush for each write.
            self.rows("PRAGMA synchronous=NORMAL")
        except (sqlite3.Error, StoreError) as error:
            raise StoreError(f"Cannot use {path} as the store of runs: {error}") from None

    def rows(self, sql: str, *values: Any) -> list[dict[str, Any]]:
        try:
            with self._saver.cursor() as cursor:
                found = cursor.execute(sql, values).fetchall()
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

    def reclaim_space(self) -> None:
        self.rows("VACUUM")

    def close(self) -> None:
        with self._saver.lock:
            self._connection.close()
        for lock in self._held:
            lock.release()

    def _lock(self, id: str) -> Any:
        # The id is hashed, since some file systems ignore case.
        return FileLock(self._locks / digest_of(id)[:32], thread_local=False)
