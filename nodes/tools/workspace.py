"""File tools confined to one folder, so that agents pass each other paths and not contents."""

from collections.abc import Callable, Iterator
from functools import wraps
from itertools import islice
from os import PathLike
from pathlib import Path, PureWindowsPath
from typing import Any
from uuid import uuid4

from ...knowledge.loaders.document import UnreadableError
from ...knowledge.loaders.plain_text import read_plain_text
from ..builder import Refusal

LARGEST_FILE = 10_000_000
PAGE = 20_000
MOST_LISTED = 500


class Workspace:
    """Tools that list, read and write the files of one folder. Put it in an agent's `tools`."""

    def __init__(self, folder: str | PathLike[str], *, read_only: bool = False) -> None:
        self.folder = Path(folder).expanduser().resolve()
        self._read_only = read_only
        if not read_only:
            self.folder.mkdir(parents=True, exist_ok=True)
        elif not self.folder.is_dir():
            raise FileNotFoundError(f"There is no folder {folder}.")

    def __iter__(self) -> Iterator[Callable[..., Any]]:
        writing = [] if self._read_only else [self.write_file]
        return map(_refusing, [self.list_files, self.read_file, *writing])

    def list_files(self, folder: str = ".") -> list[str]:
        """List the files in a folder of the shared workspace. Folders end in a slash."""
        names = sorted(self._inside(folder).iterdir())
        listed = (f"{p.relative_to(self.folder).as_posix()}{'/' * p.is_dir()}" for p in names)
        more = [f"… and {len(names) - MOST_LISTED} more"] if len(names) > MOST_LISTED else []
        return [*islice(listed, MOST_LISTED), *more]

    def read_file(self, path: str, offset: int = 0) -> str:
        """Read a text file of the shared workspace, from the character at `offset`."""
        file = self._inside(path)
        if not file.is_file():
            raise ValueError(f"There is no file {path!r}.")
        if file.stat().st_size > LARGEST_FILE:
            raise ValueError(f"{path!r} is over the limit of {LARGEST_FILE:,} bytes.")
        text = read_plain_text(file)
        end = max(offset, 0) + PAGE
        more = f"\n[The file goes on. Read from offset {end}.]" if len(text) > end else ""
        return text[end - PAGE : end] + more

    def write_file(self, path: str, text: str) -> str:
        """Write a text file in the shared workspace. Pass its path on, and not its contents."""
        file, data = self._inside(path), text.encode()
        if len(data) > LARGEST_FILE:
            raise ValueError(f"The text is over the limit of {LARGEST_FILE:,} bytes.")
        if file.is_dir():
            raise ValueError(f"{path!r} is a folder.")
        file.parent.mkdir(parents=True, exist_ok=True)
        # Writing a new file means that no reader sees half of it, and no hard link is followed.
        draft = file.with_name(f".{uuid4().hex}")
        draft.write_bytes(data)
        draft.replace(file)
        return f"Wrote {file.relative_to(self.folder).as_posix()}."

    def _inside(self, path: str) -> Path:
        # Windows' path rules are used everywhere, since they know every separator and kind of root.
        parts = PureWindowsPath(path)
        resolved = (self.folder / path).resolve()
        if parts.anchor or ".." in parts.parts or not resolved.is_relative_to(self.folder):
            raise ValueError(f"{path!r} is outside the workspace. Give a path within it.")
        return resolved


def _refusing(tool: Callable[..., Any]) -> Callable[..., Any]:
    """Turn a tool's errors into refusals, which are not retried and do not reveal the folder."""

    @wraps(tool)
    def refusing(**arguments: Any) -> Any:
        try:
            return tool(**arguments)
        except OSError as error:
            return Refusal("error", error.strerror or type(error).__name__)
        except (UnreadableError, ValueError) as error:
            return Refusal("error", str(error))

    return refusing
