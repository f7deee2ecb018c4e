"""Choose the reader for a file by its suffix, or say why the file cannot be read."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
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


def _read_epub(path: Path) -> Contents:
    from .epub import read_epub

    return read_epub(path)


def _read_eml(formats: Formats, path: Path) -> Contents:
    from .mail import read_eml

    def read_attachment(file: Path) -> Contents:
        # An email that is attached as a plain file could be nested without a limit.
        known = None if file.suffix.lower() == ".eml" else formats.get(file.suffix.lower())
        if known is None:
            raise UnreadableError("unsupported format")
        if file.stat().st_size > known.max_mb * 1_000_000:
            raise UnreadableError("too large")
        return known.read(file)

    return read_eml(path, read_attachment)


_BUILT_IN = {
    **dict.fromkeys((".md", ".markdown", ".txt"), Format(read_text, revision="2")),
    ".pdf": Format(_read_pdf, MAX_BINARY_MB, revision="2"),
    ".docx": Format(_read_docx, MAX_BINARY_MB, revision="2"),
    ".pptx": Format(_read_pptx, MAX_BINARY_MB, revision="2"),
    ".xlsx": Format(_read_xlsx, MAX_BINARY_MB, revision="2"),
    **dict.fromkeys((".html", ".htm"), Format(_read_html, revision="2")),
    ".epub": Format(_read_epub, MAX_BINARY_MB),
    **dict.fromkeys((".csv", ".tsv"), Format(read_csv, revision="2")),
}


def formats_with(readers: Mapping[str, Reader]) -> Formats:
    """Return the built-in formats and the user's own, by lower-case suffix."""
    if not isinstance(readers, Mapping) or not all(map(callable, readers.values())):
        raise TypeError('readers must map suffixes to functions, as {".log": read_log} does.')
    formats = dict(_BUILT_IN)
    formats[".eml"] = mail = Format(partial(_read_eml, formats), MAX_BINARY_MB)
    for name, reader in readers.items():
        if not isinstance(name, str) or not re.fullmatch(r"\.?[^.*/\\\s]+", name):
            raise ValueError(f'{name!r} is not a suffix: give the last one alone, such as ".log".')
        suffix = f".{name.removeprefix('.').lower()}"
        max_mb = formats[suffix].max_mb if suffix in formats else MAX_TEXT_MB
        formats[suffix] = Format(partial(read_with, reader), max_mb, fingerprint_of(reader))
    if formats[".eml"] is mail:
        # Attachments are read by the other readers, so a change to any of them counts here too.
        revisions = sorted((suffix, known.revision) for suffix, known in formats.items())
        formats[".eml"] = replace(mail, revision=fingerprint_of(revisions))
    return formats
