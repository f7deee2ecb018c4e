"""What Office files, OpenDocument files and EPUB books share: a zip package of XML."""

from io import BytesIO
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from lxml import etree  # pyright: ignore[reportAttributeAccessIssue]

from .document import UnreadableError
from .real_formats import COMPOUND_FILE

MAX_UNPACKED_MB = 100
COMPATIBILITY = "{http://schemas.openxmlformats.org/markup-compatibility/2006}"


def open_package(path: Path) -> BytesIO:
    data = path.read_bytes()
    if data.startswith(COMPOUND_FILE):
        raise UnreadableError(
            f"locked: it needs a password or is in an old format, so save a plain {path.suffix}"
        )
    with ZipFile(BytesIO(data)) as package:
        unpacked = sum(item.file_size for item in package.infolist())
    if unpacked > MAX_UNPACKED_MB * 1_000_000:
        raise UnreadableError(f"too large: it unpacks to over {MAX_UNPACKED_MB} MB, so split it")
    return BytesIO(data)


def parse_xml(package: ZipFile, name: str) -> Any:
    """Parse one part of a package. A part that is missing is an empty element."""
    xml = package.read(name) if name in package.namelist() else b"<missing/>"
    return etree.fromstring(xml, etree.XMLParser(resolve_entities=False))


def prefer_modern_markup(root: Any) -> None:
    """Where Office stores an object twice, for new and for old programs, keep the new form."""
    for both in [*root.iter(f"{COMPATIBILITY}AlternateContent")]:
        if (parent := both.getparent()) is not None:
            at = parent.index(both)
            parent[at : at + 1] = list(both[0]) if len(both) else []
