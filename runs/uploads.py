"""Saves a file that a web client sent, and adds it to a library."""

import shutil
import unicodedata
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO

from filelock import FileLock

from ..knowledge import Library
from .store.catalogue import is_one_line

_LONGEST_NAME_BYTES = 255


def add_upload(
    library: Library,
    folder: str | PathLike[str],
    name: str | None,
    file: BinaryIO,
    *,
    max_bytes: int = 50_000_000,
) -> str:
    """Save `file` in `folder` and add it to `library`, in place of any with its name.

    `name` is the client's text, and is returned as it was saved. Raise `ValueError`, and change
    nothing, if it is no plain file name, or if the file is too large or cannot be read.
    """
    name = _plain_name(name or "")
    if len(content := file.read(max_bytes + 1)) > max_bytes:
        raise ValueError(f"{name} is larger than {max_bytes:,} bytes.")
    path = Path(folder, name)
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    # A library ignores hidden files, so it never reads half of one, even after a kill.
    with (
        FileLock(path.with_name(".lock")),
        TemporaryDirectory(prefix=".", dir=path.parent) as hidden,
    ):
        new, old = Path(hidden, "new"), Path(hidden, "old")
        new.write_bytes(content)
        if path.exists():
            shutil.copy2(path, old)
        new.replace(path)
        try:
            library.add_file(path)
        except BaseException:
            if old.exists():
                old.replace(path)
            else:
                path.unlink()
            raise
    return name


def _plain_name(given: str) -> str:
    # macOS sends accents apart from their letters, and the same name must be the same file.
    name = unicodedata.normalize("NFC", given)
    is_plain = is_one_line(name) and name == Path(name).name and not name.startswith(".")
    if not (is_plain and 0 < len(name.encode()) <= _LONGEST_NAME_BYTES):
        raise ValueError(
            f"A file's name is 1 to {_LONGEST_NAME_BYTES} bytes, with no folder, control character "
            "or leading dot."
        )
    return name
