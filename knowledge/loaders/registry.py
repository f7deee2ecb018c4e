"""Choose the reader for a file by its suffix, or say why the file cannot be read."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from ...state.fingerprint import fingerprint_of
from .custom import Reader, read_with
from .document import Contents, UnreadableError, describe_error
from .plain_text import read_csv, read_text
from .real_formats import real_suffix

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


def find_format(formats: Formats, suffix: str, size: int) -> Format:
    """Raise `UnreadableError` if a file with this suffix and size is not to be opened."""
    known = formats.get(suffix.lower())
    if known is None:
        raise UnreadableError(f"unsupported format: only {', '.join(formats)} files are read")
    if size > known.max_mb * 1_000_000:
        raise UnreadableError(f"too large: the limit is {known.max_mb} MB, so split it")
    return known


def _lazy(module: str, reader: str) -> Callable[..., Contents]:
    """Parsers are slow to import, so that waits until a file needs one."""
    return lambda *args: getattr(import_module(module, __package__), reader)(*args)


def _read_eml(formats: Formats, path: Path) -> Contents:
    # An email that is attached as a plain file could be nested without a limit.
    attachable = {suffix: known for suffix, known in formats.items() if suffix != ".eml"}

    def read_attachment(file: Path) -> Contents:
        return find_format(attachable, file.suffix, file.stat().st_size).read(file)

    return _lazy(".mail", "read_eml")(path, read_attachment)


_READERS = {
    **dict.fromkeys((".md", ".markdown", ".txt"), read_text),
    ".pdf": _lazy(".pdf", "read_pdf"),
    ".docx": _lazy(".office.word", "read_docx"),
    ".doc": _lazy(".office.word_97", "read_doc"),
    ".odt": _lazy(".opendocument.texts", "read_odt"),
    ".rtf": _lazy(".rtf.reader", "read_rtf"),
    ".xlsx": _lazy(".office.excel", "read_xlsx"),
    ".xls": _lazy(".office.excel_97", "read_xls"),
    ".ods": _lazy(".opendocument.workbooks", "read_ods"),
    ".pptx": _lazy(".office.slides", "read_pptx"),
    **dict.fromkeys((".html", ".htm"), _lazy(".html", "read_html")),
    ".mht": _lazy(".html", "read_web_archive"),
    ".rst": _lazy(".rst", "read_rst"),
    ".epub": _lazy(".epub", "read_epub"),
    **dict.fromkeys((".csv", ".tsv"), read_csv),
}


def _read_by_contents(path: Path) -> Contents:
    return _READERS[real_suffix(path)](path)


# Installing OCR makes an index read its scans and pictures again.
_SCAN_REVISION = "3 ocr" if find_spec("rapidocr") else "3"
_TEXT = Format(_read_by_contents, revision="4")
_BINARY = replace(_TEXT, max_mb=MAX_BINARY_MB)
_BUILT_IN = {
    **dict.fromkeys((".md", ".markdown", ".txt", ".rst", ".html", ".htm", ".csv", ".tsv"), _TEXT),
    ".pdf": Format(_READERS[".pdf"], MAX_BINARY_MB, _SCAN_REVISION),
    **dict.fromkeys((".docx", ".doc", ".odt", ".rtf", ".pptx", ".epub"), _BINARY),
    **dict.fromkeys((".xlsx", ".xls", ".ods"), _BINARY),
    **dict.fromkeys(
        (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".webp", ".bmp"),
        Format(_lazy(".pdf", "read_image"), MAX_BINARY_MB, _SCAN_REVISION),
    ),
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
