"""The runs and verdicts that a comparison has paid for, so that it can go on where it stopped."""

import json
import threading
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from ...state.content import digest_of

_FORMAT = 2


class SavedResults:
    """A JSON Lines file, to which each entry is added as soon as it is paid for.

    No entry is changed or removed. One from an earlier release has no `format`. It is carried over
    by adding it again under today's key, with its old key as `was`.
    """

    def __init__(self, path: Path | None) -> None:
        self.path = path
        self._lock = threading.RLock()
        entries, self.earlier_saved_at = _read(path) if path else ([], 0.0)
        self._values = {entry["key"]: entry["value"] for entry in entries}
        carried = {entry.get("was") for entry in entries}
        self._earlier = {entry["key"] for entry in entries if "format" not in entry} - carried

    def holds_none_of(self, wanted: Iterable[Any]) -> bool:
        """Check whether the file has entries, and all of them are for something else."""
        return bool(self._values) and self._values.keys().isdisjoint(map(digest_of, wanted))

    def carry_over(self, what: Any, earlier_keys: Callable[[], Iterable[Any]]) -> None:
        """Each is carried over once, so that it cannot pass for a team that is edited later."""
        key = digest_of(what)
        if key in self._values or not self._earlier:
            return
        with self._lock:
            for was in map(digest_of, earlier_keys()):
                if was in self._earlier:
                    self._earlier.remove(was)
                    self._add(key, self._values[was], was=was)
                    return

    def get(self, what: Any, make: Callable[[], dict[str, Any]]) -> dict[str, Any]:
        key = digest_of(what)
        if key not in self._values:
            self._add(key, make())
        return self._values[key]

    def _add(self, key: str, value: Any, **notes: Any) -> None:
        self._values[key] = value
        if self._earlier:
            # The file's own date is about to change, and documents are checked against it.
            notes["earlier_saved_at"] = self.earlier_saved_at
        if self.path:
            entry = {"key": key, "value": value, "format": _FORMAT, **notes}
            with self._lock, self.path.open("a", encoding="utf-8", newline="\n") as file:
                file.write(json.dumps(entry) + "\n")


def _read(path: Path) -> tuple[list[dict[str, Any]], float]:
    """Return the entries, and when an earlier release last added one."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.open("ab").close()
    changed = path.stat().st_mtime
    # A kill can leave half a line at the end.
    *lines, half = path.read_bytes().split(b"\n")
    try:
        entries = [json.loads(line) for line in lines]
        is_whole = all(isinstance(entry["key"], str) and "value" in entry for entry in entries)
        if not (is_whole and half.startswith(b'{"key'[: len(half)])):
            raise ValueError
    except (KeyError, TypeError, ValueError):
        raise ValueError(
            f"{path} holds something other than saved runs. Choose another file."
        ) from None
    if half:
        with path.open("r+b") as file:
            file.truncate(path.stat().st_size - len(half))
    return entries, min([changed, *(entry.get("earlier_saved_at", changed) for entry in entries)])
