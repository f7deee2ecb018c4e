"""Open an OpenDocument file, and look up its styles."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from ..document import LOCKED, UnreadableError
from ..packages import open_package, parse_xml

OFFICE, TEXT, TABLE, STYLE, DRAW, FORM, NUMBER, SVG = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}"
    for name in (
        "office",
        "text",
        "table",
        "style",
        "drawing",
        "form",
        "datastyle",
        "svg-compatible",
    )
)
XML_ID = "{http://www.w3.org/XML/1998/namespace}id"


class Package:
    def __init__(self, path: Path) -> None:
        self._files = ZipFile(open_package(path))
        if self.parse("META-INF/manifest.xml").find(".//{*}encryption-data") is not None:
            raise UnreadableError(LOCKED)
        content = self.parse("content.xml")
        self.body = content.find(f"{OFFICE}body/*")
        if self.body is None:
            raise ValueError("it has no body")
        # The automatic styles in styles.xml are those of page headers, and reuse the body's names.
        styles = [
            *self.parse("styles.xml").iterfind(f"{OFFICE}styles/*"),
            *content.iterfind(f"{OFFICE}automatic-styles/*"),
        ]
        self._styles = {(s.get(f"{STYLE}family"), s.get(f"{STYLE}name")): s for s in styles}
        self.number_styles = {s.get(f"{STYLE}name"): s for s in styles if s.tag.startswith(NUMBER)}
        self.fonts = {
            face.get(f"{STYLE}name"): face.get(f"{SVG}font-family", "").strip("'")
            for face in content.iterfind(f"{OFFICE}font-face-decls/*")
        }
        self.outline = next((s for s in styles if s.tag == f"{TEXT}outline-style"), None)
        self.list_styles = {
            style.get(f"{STYLE}name"): style
            for style in styles
            if style.tag in (f"{TEXT}list-style", f"{TEXT}outline-style")
        }

    def parse(self, name: str) -> Any:
        return parse_xml(self._files, name)

    def lineage(self, family: str, name: str | None) -> Iterator[Any]:
        """Yield a style, and then each style that it is based on."""
        seen = set()
        while (family, name) in self._styles and name not in seen:
            seen.add(name)
            yield self._styles[family, name]
            name = self._styles[family, name].get(f"{STYLE}parent-style-name")
