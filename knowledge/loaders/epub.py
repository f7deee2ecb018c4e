"""Read EPUB books, chapter by chapter."""

import posixpath
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote
from zipfile import ZipFile

from .document import Contents, Part, UnreadableError
from .html import decode_html, html_contents
from .packages import open_package, parse_xml


def read_epub(path: Path) -> Contents:
    with ZipFile(open_package(path)) as book:
        index = parse_xml(book, "META-INF/container.xml").find(".//{*}rootfile").get("full-path")
        package = parse_xml(book, index)
        files = {item.get("id"): item.get("href") for item in package.iter("{*}item")}
        # Fonts are often encrypted in books whose text is not.
        references = parse_xml(book, "META-INF/encryption.xml").iter("{*}CipherReference")
        encrypted = {unquote(reference.get("URI", "")) for reference in references}
        sheets = (book.read(name) for name in book.namelist() if name.endswith(".css"))
        style_sheet = b"".join(sheets).decode(errors="replace")
        parts: list[Part] = []
        for number, chapter in enumerate(package.iter("{*}itemref"), 1):
            link = unquote(files[chapter.get("idref")])
            name = posixpath.normpath(posixpath.join(posixpath.dirname(index), link))
            if name in encrypted:
                raise UnreadableError("locked: the book is protected by DRM")
            [part] = html_contents(decode_html(book.read(name)), style_sheet).parts
            parts.append(replace(part, name=f"section {number}"))
    return Contents(parts)
