"""Choose the reader for a file by its suffix, or say why the file cannot be read."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from ...state.fingerprint import fingerprint_of
from .custom import Reader, read_with
from .document import Contents, UnreadableError, describe_error
from .plain_text import read_csv, read_text

MAX_TEXT_MB = 20
MAX_BINARY_MB = 100  # PDF and Office files hold pictures too.
EMPTY = "empty: it holds no text"


@dataclass(frozen=True)
class Format:
    reader: Callable[[Path], Contents]
    max_mb: int = MAX_TEXT_MB
    revision: str = ""  # Change this when `reader` changes, so that indexes read its files again.

    def read(self, path: Path) -> Contents:
        """Raise `UnreadableError` if the file is damaged, and `OSError` if it is out of reach."""
        try:
            return self.reader(path)
        except (UnreadableError, ImportError, MemoryError):
            raise
        except RecursionError:
            raise UnreadableError("broken: it is nested too deeply to read") from None
        except Exception as error:
            # Some parsers report a damaged file as an `OSError`, but without an error number.
            if isinstance(error, OSError) and error.errno:
                raise
            cause = describe_error(error) or type(error).__name__
            raise UnreadableError(f"broken: not a sound {path.suffix} file ({cause})") from error


Formats = Mapping[str, Format]


# These parsers are slow to import, so that waits until a file needs one.
def _read_pdf(path: Path) -> Contents:
    from .pdf import read_pdf

    return read_pdf(path)


def _read_html(path: Path) -> Contents:
    from .html import read_html

    return read_html(path)


def _read_docx(path: Path) -> Contents:
    from .word import read_docx

    return read_docx(path)


def _read_pptx(path: Path) -> Contents:
    from .slides import read_pptx

    return read_pptx(path)


def _read_xlsx(path: Path) -> Contents:
    from .spreadsheets import read_xlsx

    return read_xlsx(path)


_BUILT_IN = {
    **dict.fromkeys((".md", ".markdown", ".txt"), Format(read_text, revision="2")),
    ".pdf": Format(_read_pdf, MAX_BINARY_MB, revision="2"),
    ".docx": Format(_read_docx, MAX_BINARY_MB, revision="2"),
    ".pptx": Format(_read_pptx, MAX_BINARY_MB, revision="2"),
    ".xlsx": Format(_read_xlsx, MAX_BINARY_MB, revision="2"),
    **dict.fromkeys((".html", ".htm"), Format(_read_html, revision="2")),
    **dict.fromkeys((".csv", ".tsv"), Format(read_csv, revision="2")),
}


def formats_with(readers: Mapping[str, Reader]) -> Formats:
    """Return the built-in formats and the user's own, by lower-case suffix."""
    if not isinstance(readers, Mapping) or not all(map(callable, readers.values())):
        raise TypeError('readers must map suffixes to functions, as {".log": read_log} does.')
    formats = dict(_BUILT_IN)
    for name, reader in readers.items():
        if not isinstance(name, str) or not re.fullmatch(r"\.?[^.*/\\\s]+", name):
            raise ValueError(f'{name!r} is not a suffix: give the last one alone, such as ".log".')
        suffix = f".{name.removeprefix('.').lower()}"
        max_mb = formats[suffix].max_mb if suffix in formats else MAX_TEXT_MB
        formats[suffix] = Format(partial(read_with, reader), max_mb, fingerprint_of(reader))
    return formats
