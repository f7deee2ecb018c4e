"""Lists and prunes what can be made again under `ROLEGRAPH_HOME`. Runs cannot, and are left out."""

import os
import shutil
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any

from ..knowledge.search.inventory import StoredIndex, stored_indexes
from ..knowledge.search.storage import EMBEDDINGS, if_free, locks_of, remove_index
from ..state.home import home_path

_DAY = 24 * 3600


@dataclass(frozen=True)
class Prunable:
    kind: str
    folder: Path
    name: str
    bytes: int
    locks: Iterable[Path]  # Whoever is writing it holds one of these.
    remove: Callable[[], bool]  # This returns `False` if it is being written.

    def is_free(self) -> bool:
        with if_free(lock for lock in self.locks if lock.exists()) as is_free:
            return is_free


def describe_caches() -> dict[str, Any]:
    home, indexes = home_path(), stored_indexes()
    embeddings = [file for index in indexes for file in index.folder.glob(EMBEDDINGS)]
    return {
        "home": str(home),
        "indexes": [_describe_index(index) for index in indexes],
        "embeddings": _totals(embeddings),
        "replies": _totals(_replies()),
        "models": _totals(_models()),
    }


def find_prunable(older_than_days: float | None, everything: bool) -> Iterator[Prunable]:
    def is_stale(last_used: float) -> bool:
        is_old = older_than_days is not None and time.time() - last_used >= older_than_days * _DAY
        return everything or is_old

    for index in stored_indexes():
        if index.state != "current" or is_stale(index.last_used):
            folder, name = index.folder, f"the index of {', '.join(index.paths) or 'unknown paths'}"
            remove = partial(remove_index, folder)
            yield Prunable("index", folder, name, _size(folder), locks_of(folder), remove)
    if replies := [file for file in _replies() if is_stale(_modified(file))]:
        name = f"{len(replies):,} cached {'reply' if len(replies) == 1 else 'replies'}"
        size, remove = sum(map(_size, replies)), partial(_remove, replies, [])
        yield Prunable("replies", home_path() / "replies", name, size, [], remove)
    for model in _models() if everything else ():
        # Hugging Face holds these locks while it downloads.
        locks = list((model.parent / ".locks" / model.name).glob("*.lock"))
        remove = partial(_remove, [model], locks)
        yield Prunable("model", model, f"the model {model.name}", _size(model), locks, remove)


def _describe_index(index: StoredIndex) -> dict[str, Any]:
    return {
        "folder": str(index.folder),
        "paths": index.paths,
        "documents": index.documents,
        "bytes": _size(index.folder),
        "last_used": datetime.fromtimestamp(index.last_used, UTC).isoformat(timespec="seconds"),
        "state": index.state,
    }


def _replies() -> list[Path]:
    return list((home_path() / "replies").glob("*.json"))


def _models() -> list[Path]:
    found = sorted((home_path() / "models").glob("[!.]*"))
    return [path for path in found if path.name != "CACHEDIR.TAG"]


def _totals(paths: list[Path]) -> dict[str, int]:
    return {"count": len(paths), "bytes": sum(map(_size, paths))}


def _size(path: Path) -> int:
    """Links are not followed, since a downloaded model links to its own files."""
    inside = (Path(folder, name) for folder, _, names in os.walk(path) for name in names)
    total = 0
    for file in inside if path.is_dir() and not path.is_symlink() else [path]:
        with suppress(FileNotFoundError):  # Another process may be changing it.
            total += file.lstat().st_size
    return total


def _modified(file: Path) -> float:
    try:
        return file.stat().st_mtime
    except FileNotFoundError:
        return time.time()


def _remove(paths: list[Path], locks: list[Path]) -> bool:
    with if_free(locks) as is_free:
        for path in paths if is_free else ():
            if path.is_dir() and not path.is_symlink():
                shutil.rmtree(path)
            else:
                path.unlink(missing_ok=True)
        return is_free
