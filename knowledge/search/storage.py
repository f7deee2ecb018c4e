"""The folders that hold indexes: where they are, who may change them, and how they are removed."""

import json
import os
import re
import shutil
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from hashlib import sha256
from pathlib import Path

from ...state.home import home_folder, home_path

# Increase this after any change to what is stored, or to how text is split into passages or terms.
FORMAT_VERSION = 3
EMBEDDINGS = "vectors-*.sqlite"
_PATHS = "paths.json"  # Each opening writes this file, so its time is that of the last use.
_OUTDATED_KEPT_SECONDS = 30 * 24 * 3600


def index_folder(paths: Iterable[Path]) -> Path:
    names = sorted({os.fsencode(os.path.abspath(path)) for path in paths})
    digest = sha256(b"\0".join(names)).hexdigest()[:24]
    return home_folder() / "indexes" / f"v{FORMAT_VERSION}" / digest


def index_folders() -> list[Path]:
    """List the indexes of every version, and nothing else that a user may have put there."""
    return sorted(
        folder
        for folder in (home_path() / "indexes").glob("v*/*")
        if re.fullmatch(r"v\d+/[0-9a-f]{24}", f"{folder.parent.name}/{folder.name}")
        and folder.is_dir()
        and not folder.is_symlink()
    )


def is_outdated(folder: Path) -> bool:
    return int(folder.parent.name[1:]) < FORMAT_VERSION


def recorded_paths(folder: Path) -> list[str]:
    try:
        return [os.fspath(path) for path in json.loads((folder / _PATHS).read_bytes())]
    except (OSError, TypeError, ValueError):
        return []


def last_use(folder: Path) -> float:
    """The first format kept no record of use, so there the time of the last change stands in."""
    for file in (folder / _PATHS, folder / "manifest.json", folder):
        with suppress(OSError):
            return file.stat().st_mtime
    return 0


@contextmanager
def locked(lock_file: Path) -> Iterator[None]:
    """Wait for a lock in an index's folder, which is made again if it is removed meanwhile."""
    from filelock import FileLock

    folder = lock_file.parent
    with ExitStack() as held:
        while True:
            try:
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                with suppress(FileNotFoundError):
                    held.enter_context(FileLock(lock_file))
                    lock_file.stat()
                    with suppress(PermissionError):
                        folder.chmod(0o700)  # filelock makes a missing folder open to everyone.
                    break
            except OSError as error:
                raise OSError(
                    f"The index cannot be kept in {folder} ({error.strerror}): "
                    "set ROLEGRAPH_HOME to a folder that you can write to."
                ) from error
            held.close()
        yield


@contextmanager
def opened_folder(paths: Iterable[Path]) -> Iterator[Path]:
    """Lock the folder for these paths' index, record its use, and clear away older formats."""
    names = sorted({os.path.abspath(path) for path in paths})
    folder = index_folder(map(Path, names))
    with locked(folder / "lock"):
        (folder / "paths.new").write_text(json.dumps(names))
        (folder / "paths.new").replace(folder / _PATHS)
        if any(other != folder.parent for other in folder.parent.parent.iterdir()):
            _retire_outdated_indexes(folder)
        yield folder


def _retire_outdated_indexes(successor: Path) -> None:
    for old in filter(is_outdated, index_folders()):
        with suppress(OSError):  # An old index that cannot be removed does no harm.
            if old.name == successor.name:
                remove_index(old, embeddings_to=successor)
            elif time.time() - last_use(old) > _OUTDATED_KEPT_SECONDS:
                remove_index(old)


@contextmanager
def if_free(lock_files: Iterable[Path]) -> Iterator[bool]:
    """Hold all of the locks and yield `True`, or yield `False` at once if any is taken."""
    from filelock import FileLock, Timeout

    with ExitStack() as held:
        try:
            for file in lock_files:
                held.enter_context(FileLock(file, timeout=0))
        except Timeout:
            is_free = False
        else:
            is_free = True
        yield is_free


def locks_of(folder: Path) -> set[Path]:
    embedding = (file.with_suffix(".lock") for file in folder.glob("vectors-*"))
    return {folder / "lock", *embedding}


def remove_index(folder: Path, *, embeddings_to: Path | None = None) -> bool:
    """Remove an index unless it is being written. A library that has it open is not affected."""
    locks = locks_of(folder)
    with if_free(locks) as is_free:
        if not is_free:
            return False
        # Without a manifest, whatever an interruption leaves behind is never taken for an index.
        (folder / "manifest.json").unlink(missing_ok=True)
        for file in sorted(set(folder.iterdir()) - locks):
            if file.name.startswith("vectors-") and file.with_suffix(".lock") not in locks:
                continue  # Another process has just begun to embed.
            heir = embeddings_to and file.name.startswith("vectors-") and embeddings_to / file.name
            if heir and not heir.exists():
                file.replace(heir)
            elif file.is_dir():
                shutil.rmtree(file)
            else:
                file.unlink()
        for file in locks:
            with suppress(OSError):
                file.unlink()
    with suppress(OSError):  # Another process may have begun a new index here.
        folder.rmdir()
        if is_outdated(folder):
            folder.parent.rmdir()
    return True
