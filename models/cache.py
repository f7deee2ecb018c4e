"""Usable replies kept on disk, so that a rerun while developing costs nothing."""

import hashlib
import json
import threading
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import Any
from uuid import uuid4

from ..state import as_text

_FORMAT = 1


class ReplyCache:
    """One run's view of it. The nth time that a run makes a request has an entry of its own."""

    def __init__(self, folder: Path, *, readable: bool) -> None:
        self._folder = folder
        # A resumed run has lost count, and would be given its own earlier samples again.
        self._readable = readable
        self._asked: Counter[str] = Counter()
        self._lock = threading.Lock()

    def entry_for(self, request: Any) -> Path:
        key = hashlib.sha256(as_text([_FORMAT, request]).encode(errors="replace")).hexdigest()
        with self._lock:
            self._asked[key] += 1
            return self._folder / f"{key}-{self._asked[key]}.json"

    def read(self, entry: Path) -> Any:
        with suppress(OSError, ValueError):
            return json.loads(entry.read_bytes()) if self._readable else None

    def write(self, entry: Path, reply: Any) -> None:
        # A full disk must not cost the run a reply that it has paid for.
        with suppress(OSError):
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            draft = entry.with_name(uuid4().hex)
            draft.write_text(json.dumps(reply, default=str), "utf-8")
            draft.replace(entry)
