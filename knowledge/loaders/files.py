"""Find the user's files, and note their state without opening them."""

import os
import stat
import time
from collections.abc import Iterable, Iterator, Set
from dataclasses import dataclass
from pathlib import Path

from .registry import reader_revision, refusal

_HIDDEN = (".", "~$", "__MACOSX")
_FOLDER_SETTINGS = {"thumbs.db", "desktop.ini"}
_SECOND = 1_000_000_000
_FINE_TICK, _COARSE_TICK = _SECOND // 50, 2 * _SECOND


@dataclass(frozen=True)
class File:
    path: str
    """As the user would write it."""
    refusal: str = ""
    """Why it will not be opened."""
    stamp: str = ""
    """Differs once the file has changed."""
    changed_ns: int = 0

    @property
    def source(self) -> str:
        # A name that is not valid Unicode could be neither indexed nor printed.
        return os.fsencode(self.path).decode(errors="replace")

    @property
    def key(self) -> str:
        """The same from any working folder."""
        return os.fsencode(os.path.abspath(self.path)).decode(errors="backslashreplace")

    def wait_until_settled(self) -> None:
        """A second change within one tick of the disk's clock would leave the stamp as it is."""
        tick = _FINE_TICK if self.changed_ns % _SECOND else _COARSE_TICK
        if 0 <= (age := time.time_ns() - self.changed_ns) < tick:
            time.sleep((tick - age) / _SECOND)


def find_files(paths: Iterable[Path], left_out: Set[str]) -> list[File]:
    """Each file at or under the paths, once, in a fixed order. `left_out` holds real paths."""
    found: dict[str, File] = {}
    for path in paths:
        if not path.exists():
            raise FileNotFoundError(f"{path} does not exist: give the path of a file or a folder.")
        for real, file in _walk(str(path), left_out):
            found.setdefault(real, file)
    return list(found.values())


def _walk(path: str, left_out: Set[str]) -> Iterator[tuple[str, File]]:
    """Files with their real paths."""
    if not os.path.isdir(path):
        yield os.path.realpath(path), _look_at(path)
        return
    errors: list[OSError] = []
    for folder, subfolders, names in os.walk(path, onerror=errors.append):
        real_folder = os.path.realpath(folder)
        folder = folder.removeprefix(os.curdir + os.sep) if folder != os.curdir else ""
        subfolders[:] = [
            name for name in _shown(subfolders) if os.path.join(real_folder, name) not in left_out
        ]
        for name in _shown(names):
            file, real = os.path.join(folder, name), os.path.join(real_folder, name)
            yield os.path.realpath(file) if os.path.islink(file) else real, _look_at(file)
        for link in filter(os.path.islink, (os.path.join(folder, name) for name in subfolders)):
            yield link, File(link, "a link to a folder: give it as a path of its own to read it")
    for error in errors:
        yield error.filename, File(error.filename, f"unreadable: {error.strerror}")


def _shown(names: list[str]) -> list[str]:
    return sorted(
        name
        for name in names
        if not name.startswith(_HIDDEN) and name.lower() not in _FOLDER_SETTINGS
    )


def _look_at(path: str) -> File:
    try:
        state = os.stat(path)
    except OSError as error:
        return File(path, f"unreadable: {error.strerror}")
    if not stat.S_ISREG(state.st_mode):
        return File(path, "unreadable: it is not a regular file")
    # Copying tools can put back the time of modification, but not the time of change.
    suffix = os.path.splitext(path)[1]
    stamp = f"{state.st_size} {state.st_mtime_ns} {state.st_ctime_ns} {reader_revision(suffix)}"
    changed = max(state.st_mtime_ns, state.st_ctime_ns)
    return File(path, refusal(suffix, state.st_size), stamp.rstrip(), changed)
