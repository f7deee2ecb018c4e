"""Opens the user's documents, and tells on standard error how that is going."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING, Any, Self

from .terminal import warn

if TYPE_CHECKING:
    from ..knowledge import Library

_QUIET_SECONDS = 1.0
_LABELS = {"reading": "Reading files", "embedding": "Embedding passages"}


def open_library(paths: Iterable[Path], **models: Any) -> "Library":
    from ..knowledge import Library

    limit = _read_timeout()
    with _ProgressBar() as bar:
        library = Library(paths, **models, progress=bar.show, read_timeout=limit)
    warn_of_skipped_files(library)
    return library


def _read_timeout() -> float:
    from ..knowledge.search.library import READ_TIMEOUT

    given = os.environ.get("ROLEGRAPH_READ_TIMEOUT") or READ_TIMEOUT
    with suppress(ValueError):
        if (seconds := float(given)) > 0:
            return seconds
    raise ValueError(f"ROLEGRAPH_READ_TIMEOUT must be a number of seconds above 0, not {given!r}.")


def warn_of_skipped_files(library: "Library") -> None:
    with suppress(PermissionError):  # A library that requires a limit names no file without one.
        for skipped in library.skipped:
            warn(f"Skipped {skipped['source']}: {skipped['reason']}")
        for partial in library.partly_read:
            warn(f"Skipped part of {partial['source']}: {partial['reason']}")


class _ProgressBar:
    """Appears once the work has proved long. Away from a terminal it prints its last state."""

    def __init__(self) -> None:
        from rich.console import Console
        from rich.progress import MofNCompleteColumn, Progress, TaskID

        self._bars = Progress(
            *Progress.get_default_columns(),
            MofNCompleteColumn(),
            console=Console(stderr=True),
            redirect_stdout=False,
        )
        self._tasks: dict[str, TaskID] = {}
        self._due = monotonic() + _QUIET_SECONDS

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        if self._tasks:
            self._bars.stop()

    def show(self, work: str, done: int, total: int) -> None:
        if work not in self._tasks:
            if monotonic() < self._due or done == total:
                return
            self._tasks[work] = self._bars.add_task(_LABELS[work], total=total, completed=done)
            self._bars.start()
        self._bars.update(self._tasks[work], completed=done)
