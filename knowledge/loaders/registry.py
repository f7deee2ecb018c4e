"""Turn a file into text with the reader for its format, or say why that cannot be done."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from .document import Contents, UnreadableError
from .office import read_docx, read_pptx, read_xlsx
from .plain_text import read_csv, read_text

MAX_TEXT_MB = 20
# These hold pictures too.
MAX_BINARY_MB = 100


def _read_pdf(path: Path) -> Contents:
    from .pdf import read_pdf

    return read_pdf(path)


def _read_html(path: Path) -> Contents:
    from .html import read_html

    return read_html(path)


@dataclass(frozen=True)
class _Format:
    read: Callable[[Path], Contents]
    most_mb: int
    revision: str = ""
    """Changed with the reader, so that an index reads these files again and keeps the rest."""


_FORMATS = {
    **dict.fromkeys((".md", ".markdown", ".txt"), _Format(read_text, MAX_TEXT_MB)),
    ".pdf": _Format(_read_pdf, MAX_BINARY_MB, revision="2"),
    ".docx": _Format(read_docx, MAX_BINARY_MB),
    ".pptx": _Format(read_pptx, MAX_BINARY_MB),
    ".xlsx": _Format(read_xlsx, MAX_BINARY_MB),
    **dict.fromkeys((".html", ".htm"), _Format(_read_html, MAX_TEXT_MB)),
    **dict.fromkeys((".csv", ".tsv"), _Format(read_csv, MAX_TEXT_MB)),
}
FORMATS = ", ".join(_FORMATS)
EMPTY = "empty: it holds no text"


def refusal(suffix: str, size: int) -> str:
    """Why a file is not worth opening, or nothing if it is."""
    known = _FORMATS.get(suffix.lower())
    if known is None:
        return f"unsupported format: only {FORMATS} files are read"
    if size > known.most_mb * 1_000_000:
        return f"too large: the limit is {known.most_mb} MB, so split it"
    return "" if size else EMPTY


def reader_revision(suffix: str) -> str:
    known = _FORMATS.get(suffix.lower())
    return known.revision if known else ""


def read_file(path: Path) -> Contents:
    """Raises `UnreadableError` for a fault in the file, and `OSError` for one in reaching it."""
    try:
        return _FORMATS[path.suffix.lower()].read(path)
    except (UnreadableError, ImportError, MemoryError):
        raise
    except RecursionError:
        raise UnreadableError("broken: it is nested too deeply to read") from None
    except Exception as error:
        # Each library has errors of its own for a damaged file, some of them `OSError`s.
        if isinstance(error, OSError) and error.errno:
            raise
        cause = " ".join(str(error).split())[:200] or type(error).__name__
        raise UnreadableError(f"broken: not a sound {path.suffix} file ({cause})") from error
