"""Tell what a file really is, since its suffix often lies."""

import re
from pathlib import Path
from zipfile import ZipFile

from .document import LOCKED, UnreadableError

# Encrypted Office files, like those from before 2007, start with this signature.
COMPOUND_FILE = bytes.fromhex("d0cf11e0")
_HEAD_BYTES = 4096
_BY_STREAM = {"worddocument": ".doc", "workbook": ".xls", "book": ".xls"}
_BY_FOLDER = {"word": ".docx", "xl": ".xlsx", "ppt": ".pptx"}
_BY_MEDIA_TYPE = {b"opendocument.text": ".odt", b"opendocument.spreadsheet": ".ods"}
_OFFICE = (".doc", ".docx", ".odt", ".rtf", ".xls", ".xlsx", ".ods")
_BY_START = {
    r"(?s)<.*schemas-microsoft-com:office:spreadsheet.*<(\w+:)?(Styles|Worksheet)\b": "XML",
    r"(?s)<\?xml.*<(w:wordDocument|pkg:package|office:document)\b": "XML",
    r"<[!?a-zA-Z]": ".html",
    r"(?im)(?:[\w-]+:.*\n(?:[ \t].*\n)*)*MIME-Version:": ".mht",
}
# Before 2007, programs were free to save anything under these suffixes, and Office opened it.
_AS_PLAIN_TEXT = {".doc": ".txt", ".rtf": ".txt", ".xls": ".csv"}


def real_suffix(path: Path) -> str:
    """Return the suffix that the file's contents call for, or its own if they are damaged."""
    suffix = path.suffix.lower()
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    if head.startswith(COMPOUND_FILE):
        return _compound_suffix(path) or suffix
    if head.startswith(b"PK\3\4"):
        return _package_suffix(path) or suffix
    if signed := re.match(rb"(?:\xef\xbb\xbf)?\s*(?:\{\\(rtf)|%(PDF)-\d)", head):
        return f".{(signed[1] or signed[2]).decode().lower()}"
    if suffix not in _OFFICE:
        return suffix
    if re.match(rb"\x09[\0\2\4\x08][\4-\x10]\0", head):  # This is a workbook with no container.
        return ".xls"
    # Without its zero bytes and its byte order mark, markup in UTF-16 looks as it does in UTF-8.
    start = head.replace(b"\0", b"").decode("ascii", errors="ignore").lstrip()
    found = next((real for sign, real in _BY_START.items() if re.match(sign, start)), None)
    if found == "XML":
        raise UnreadableError("unsupported format: it is plain XML, so save it as .docx or .xlsx")
    return found or _AS_PLAIN_TEXT.get(suffix, suffix)


def _compound_suffix(path: Path) -> str | None:
    from olefile import OleFileIO

    try:
        with OleFileIO(str(path)) as container:
            streams = {names[0].lower() for names in container.listdir()}
    except (OSError, ValueError):
        return None
    if "encryptedpackage" in streams:
        raise UnreadableError(LOCKED)
    return next((real for name, real in _BY_STREAM.items() if name in streams), None)


def _package_suffix(path: Path) -> str | None:
    with ZipFile(path) as package:
        folders = {name.partition("/")[0] for name in package.namelist()}
        if "mimetype" not in folders:
            return next((real for name, real in _BY_FOLDER.items() if name in folders), None)
        with package.open("mimetype") as file:
            media_type = file.read(_HEAD_BYTES)
    return next((real for name, real in _BY_MEDIA_TYPE.items() if name in media_type), None)
