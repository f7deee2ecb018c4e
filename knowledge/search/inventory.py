"""Describe the stored indexes, without opening or changing any of them."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from .manifest import load_manifest
from .storage import index_folders, is_outdated, last_use, recorded_paths


@dataclass(frozen=True)
class StoredIndex:
    folder: Path
    paths: list[str]
    documents: int
    last_used: float
    state: Literal["current", "outdated", "orphaned"]


def stored_indexes() -> list[StoredIndex]:
    """List the indexes, the most recently used first."""
    return sorted(map(_describe, index_folders()), key=lambda index: -index.last_used)


def _describe(folder: Path) -> StoredIndex:
    try:
        files = [key for key, entry in load_manifest(folder).items() if entry.passages]
    except (OSError, TypeError, ValueError):
        files = []
    paths = recorded_paths(folder) or _common_folder(files)
    # An index belongs to one exact set of paths, so it cannot be opened once any of them is gone.
    is_orphaned = not paths or any(map(_is_gone, paths))
    state = "outdated" if is_outdated(folder) else "orphaned" if is_orphaned else "current"
    return StoredIndex(folder, paths, len(files), last_use(folder), state)


def _common_folder(files: list[str]) -> list[str]:
    """The first format did not record its paths, but its files show roughly what they were."""
    try:
        return [os.path.commonpath(files)]
    except ValueError:
        return []


def _is_gone(path: str) -> bool:
    try:
        os.stat(path)
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
    return False
