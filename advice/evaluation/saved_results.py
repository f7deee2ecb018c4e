"""The runs and verdicts that a comparison has paid for, so that it can go on where it stopped."""

import json
import threading
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ...state.content import digest_of


class SavedResults:
    """A JSON Lines file, to which each entry is added as soon as it is paid for."""

    def __init__(self, path: Path | None) -> None:
        self._path = path
        self._lock = threading.Lock()
        self._entries: dict[str, Any] = {}
        if path is None:
            return
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
        # A kill can leave half a line at the end.
        *lines, half = path.read_bytes().split(b"\n")
        try:
            self._entries = {entry["key"]: entry["value"] for entry in map(json.loads, lines)}
            if half and not half.startswith(b'{"key'[: len(half)]):
                raise ValueError
        except (KeyError, TypeError, ValueError):
            raise ValueError(
                f"{path} holds something other than saved runs. Choose another file."
            ) from None
        with path.open("r+b") as file:
            file.truncate(path.stat().st_size - len(half))

    def holds_none_of(self, wanted: Iterable[Any]) -> bool:
        """Check whether the file has entries, and all of them are for something else."""
        return bool(self._entries) and self._entries.keys().isdisjoint(map(digest_of, wanted))

    def get(self, what: Any, make: Any) -> dict[str, Any]:
        key = digest_of(what)
        if key not in self._entries:
            self._entries[key] = value = make()
            if self._path:
                with self._lock, self._path.open("a", encoding="utf-8", newline="\n") as file:
                    file.write(json.dumps({"key": key, "value": value}) + "\n")
        return self._entries[key]
