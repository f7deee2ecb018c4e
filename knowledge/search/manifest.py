"""The list of an index's files, which says what came of each and when to read it again."""

import json
import os
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from .identity import Identity
from .records import Reading

# A file that hung or crashed waits an hour, then four times as long each time, up to a week.
_FIRST_WAIT_SECONDS, _LONGEST_WAIT_SECONDS = 3600, 7 * 24 * 3600


class Entry(NamedTuple):
    """The manifest's record of one file. A file without a stamp is read at the next opening."""

    stamp: str = ""
    skip_reason: str = ""
    warning: str = ""
    passages: int = 0
    failures: int = 0  # This counts the hangs and crashes in a row.
    failed_at: float = 0
    timeout: float = 0  # This was the time limit at the last of them.
    identity: Sequence[str] = Identity()
    lengths: Sequence[int] = (0, 0)  # These count the terms of its passages, and of their headings.

    def is_due(self, stamp: str, timeout: float) -> bool:
        if stamp != self.stamp or not self.failures:
            return stamp != self.stamp
        wait = min(_FIRST_WAIT_SECONDS * 4 ** (self.failures - 1), _LONGEST_WAIT_SECONDS)
        return timeout > self.timeout or not 0 <= time.time() - self.failed_at < wait

    def after(self, reading: Reading, stamp: str = "", timeout: float = 0) -> "Entry":
        """Return the entry that replaces this one, now that the file has been read."""
        entry = Entry(stamp, reading.skip_reason, reading.warning, len(reading.records))
        terms = sum(len(record.terms.split()) for record in reading.records)
        in_headings = sum(len(record.heading_terms.split()) for record in reading.records)
        entry = entry._replace(identity=reading.identity, lengths=(terms, in_headings))
        if reading.retry == "later":
            failures = self.failures + 1 if stamp == self.stamp else 1
            return entry._replace(failures=failures, failed_at=time.time(), timeout=timeout)
        return entry._replace(stamp="") if reading.retry else entry


Manifest = dict[str, Entry]
"""It is keyed by `File.key`, or by title."""


def load_manifest(folder: Path) -> Manifest:
    """Raise `OSError` if it is missing, and `TypeError` or `ValueError` if it is damaged."""
    stored = json.loads((folder / "manifest.json").read_bytes())
    return {key: Entry(*fields) for key, fields in dict(stored).items()}


def save_manifest(folder: Path | None, manifest: Manifest) -> None:
    if folder is None:
        return
    draft = folder / "manifest.new"
    with draft.open("w", encoding="utf-8") as file:
        file.write(json.dumps(manifest))
        file.flush()
        os.fsync(file.fileno())
    draft.replace(folder / "manifest.json")
