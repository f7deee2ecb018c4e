"""List the user's files, and detect changes to them without opening them."""

import os
import stat
import time
from collections.abc import Iterable, Iterator, Set
from dataclasses import dataclass
from pathlib import Path

from .document import UnreadableError
from .registry import EMPTY, Format, Formats, find_format

_HIDDEN = (".", "~$", "__MACOSX")
_FOLDER_SETTINGS = {"thumbs.db", "desktop.ini"}
_SECOND = 1_000_000_000
_FINE_TICK, _COARSE_TICK = _SECOND // 50, 2 * _SECOND


@dataclass(frozen=True)
class File:
    path: str  # The path is relative if the user's was.
    skip_reason: str = ""  # A file with a reason here is never opened.
    format: Format | None = None
    stamp: str = ""  # The stamp changes whenever the file or its reader does.
    changed_ns: int = 0

    @property
    def source(self) -> str:
        # A name that is not valid Unicode could be neither indexed nor printed.
        return os.fsencode(self.path).decode(errors="replace")

    @property
    def key(self) -> str:
        """The key identifies the file in the index, whatever the working folder is."""
        return os.fsencode(os.path.abspath(self.path)).decode(errors="backslashreplace")

    def wait_until_settled(self) -> None:
        """Wait out the disk clock's tick, within which another edit would keep the same stamp."""
        tick = _FINE_TICK if self.changed_ns % _SECOND else _COARSE_TICK
        if 0 <= (age := time.time_ns() - self.changed_ns) < tick:
            time.sleep((tick - age) / _SECOND)


def find_files(paths: Iterable[Path], excluded: Set[str], formats: Formats) -> list[File]:
    """List each file under the paths once, in a fixed order, skipping the `excluded` folders."""
    found: dict[str, File] = {}
    for path in paths:
        if not path.exists():
            raise FileNotFoundError(f"{path} does not exist: give the path of a file or a folder.")
        for real, file in _walk(str(path), excluded, formats):
            found.setdefault(real, file)
    return list(found.values())


def _walk(path: str, excluded: Set[str], formats: Formats) -> Iterator[tuple[str, File]]:
    """Yield each file with its real path, by which duplicates are recognised."""
    if not os.path.isdir(path):
        yield os.path.realpath(path), _inspect(path, formats)
        return
    errors: list[OSError] = []
    for folder, subfolders, names in os.walk(path, onerror=errors.append):
        real_folder = os.path.realpath(folder)
        folder = folder.removeprefix(os.curdir + os.sep) if folder != os.curdir else ""
        subfolders[:] = [
            name for name in _visible(subfolders) if os.path.join(real_folder, name) not in excluded
        ]
        for name in _visible(names):
            file, real = os.path.join(folder, name), os.path.join(real_folder, name)
            yield os.path.realpath(file) if os.path.islink(file) else real, _inspect(file, formats)
        for link in filter(os.path.islink, (os.path.join(folder, name) for name in subfolders)):
            yield link, File(link, "a link to a folder: give it as a path of its own to read it")
    for error in errors:
        yield error.filename, File(error.filename, f"unreadable: {error.strerror}")


def _visible(names: list[str]) -> list[str]:
    return sorted(
        name
        for name in names
        if not name.startswith(_HIDDEN) and name.lower() not in _FOLDER_SETTINGS
    )


def _inspect(path: str, formats: Formats) -> File:
    try:
        state = os.stat(path)
    except OSError as error:
        return File(path, f"unreadable: {error.strerror}")
    if not stat.S_ISREG(state.st_mode):
        return File(path, "unreadable: it is not a regular file")
    try:
        known = find_format(formats, os.path.splitext(path)[1], state.st_size)
    except UnreadableError as error:
        return File(path, str(error))
    # Copying tools can restore a file's mtime, but not its ctime.
    stamp = f"{state.st_size} {state.st_mtime_ns} {state.st_ctime_ns} {known.revision}".rstrip()
    changed = max(state.st_mtime_ns, state.st_ctime_ns)
    return File(path, "" if state.st_size else EMPTY, known, stamp, changed)
