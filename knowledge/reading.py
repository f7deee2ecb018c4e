"""Find the user's files and turn each into text, or into the reason why it was skipped."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

MAX_FILE_MB = 20
# Left to choose among all that it knows, the detector takes short notes for rare code pages.
_ENCODINGS = ["utf_16", "utf_16_le", "utf_16_be", "gb18030", "cp932", "big5", "cp1252"]


@dataclass(frozen=True)
class Document:
    source: str
    title: str
    text: str


@dataclass(frozen=True)
class Skipped:
    source: str
    reason: str


class UnreadableError(Exception):
    """A file gives no text. The message is the reason shown to the user."""


def read_paths(paths: Iterable[Path]) -> Iterator[Document | Skipped]:
    """Each file at or under the paths, once, in a fixed order."""
    seen: set[str] = set()
    for path in paths:
        for found in _walk(path):
            if isinstance(found, Skipped):
                yield found
            elif (real := os.path.realpath(found)) not in seen:
                seen.add(real)
                yield _read_file(found)


def as_document(source: str, title: str, text: str) -> Document | Skipped:
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    if not any(map(str.isalnum, text)):
        return Skipped(source, "empty: it holds no text")
    return Document(source, title, text)


def _walk(path: Path) -> Iterator[Path | Skipped]:
    if not path.exists():
        raise FileNotFoundError(f"{path} does not exist: give the path of a file or a folder.")
    if not path.is_dir():
        yield path
        return
    errors: list[OSError] = []
    for folder, subfolders, names in os.walk(path, onerror=errors.append):
        subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
        yield from (Path(folder, name) for name in sorted(names) if not name.startswith("."))
        for link in filter(Path.is_symlink, (Path(folder, name) for name in subfolders)):
            yield Skipped(str(link), "a link to a folder: give it as a path of its own to read it")
    yield from (Skipped(str(error.filename), f"unreadable: {error.strerror}") for error in errors)


def _read_file(path: Path) -> Document | Skipped:
    # A name that is not valid Unicode could be neither indexed nor printed.
    source = os.fsencode(path).decode(errors="replace")
    try:
        return as_document(source, Path(source).stem, _text_of(path))
    except UnreadableError as error:
        return Skipped(source, str(error))
    except OSError as error:
        return Skipped(source, f"unreadable: {error.strerror}")


def _text_of(path: Path) -> str:
    read = _READERS.get(path.suffix.lower())
    if read is None:
        raise UnreadableError(f"unsupported format: only {FORMATS} files are read")
    if path.stat().st_size > MAX_FILE_MB * 1_000_000:
        raise UnreadableError(f"too large: the limit is {MAX_FILE_MB} MB, so split it")
    if not path.is_file():
        raise UnreadableError("unreadable: it is not a regular file")
    return read(path)


def read_plain_text(path: Path) -> str:
    data = path.read_bytes()
    # The detector can take sound UTF-8 with a few accents for Shift-JIS, so it is asked second.
    if b"\0" not in data:
        with suppress(UnicodeDecodeError):
            return data.decode()
    from charset_normalizer import from_bytes

    match = from_bytes(data, cp_isolation=_ENCODINGS, preemptive_behaviour=False).best()
    if match is None or "\0" in str(match):
        raise UnreadableError("unreadable: not text in a known encoding, so save it as UTF-8")
    return str(match)


_READERS: dict[str, Callable[[Path], str]] = dict.fromkeys(
    (".md", ".markdown", ".txt"), read_plain_text
)
FORMATS = ", ".join(_READERS)
