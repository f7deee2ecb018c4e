"""What Office files and EPUB books share: a zip package of XML, and Office's equations."""

from io import BytesIO
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from lxml import etree  # pyright: ignore[reportAttributeAccessIssue]

from .document import UnreadableError

MAX_UNPACKED_MB = 100
MATH = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
COMPATIBILITY = "{http://schemas.openxmlformats.org/markup-compatibility/2006}"
# Encrypted Office files, like those from before 2007, start with this signature.
_OLD_CONTAINER = bytes.fromhex("d0cf11e0")
# Each part of an equation, with what is written before it.
_MATH_PREFIXES = {"den": "/", "sup": "^", "sub": "_", "lim": "_"}


def open_package(path: Path) -> BytesIO:
    data = path.read_bytes()
    if data.startswith(_OLD_CONTAINER):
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


def equation_text(element: Any) -> str:
    """Write an Office equation on one line, such as `(a+b)/2`."""
    name = str(element.tag).removeprefix(MATH)
    if name == "t":
        return element.text or ""
    if name.endswith("Pr"):
        return ""
    parts = [equation_text(child) for child in element]
    text, settings = "".join(parts), element.find(f"{MATH}{name}Pr")

    def setting(key: str, default: str) -> str:
        found = None if settings is None else settings.find(f"{MATH}{key}")
        return default if found is None else found.get(f"{MATH}val", default)

    if name == "d":
        inside = setting("sepChr", "|").join(filter(None, parts))
        return f"{setting('begChr', '(')}{inside}{setting('endChr', ')')}"
    if name in ("nary", "rad", "func"):
        *before, argument = parts
        sign = {"nary": setting("chr", "∫"), "rad": "√", "func": ""}[name]
        return f"{sign}{''.join(before)}({argument})"
    if name in ("mr", "m", "eqArr"):
        return (", " if name == "mr" else "; ").join(filter(None, parts))
    if text and name in ("num", "deg", *_MATH_PREFIXES):
        return _MATH_PREFIXES.get(name, "") + (text if text.isalnum() else f"({text})")
    # Without the space, two and a half would read as 21/2.
    return f" {text} " if name == "f" else text
