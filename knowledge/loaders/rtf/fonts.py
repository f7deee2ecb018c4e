"""Decode RTF's text, whose code page depends on its font."""

from mammoth.docx.dingbats import dingbats

from ..document import UnreadableError
from .syntax import Group, Word

_CODE_PAGES = {0: 1252, 77: 10000, 128: 932, 129: 949, 130: 1361, 134: 936, 136: 950, 161: 1253}
_CODE_PAGES |= {162: 1254, 163: 1258, 177: 1255, 178: 1256, 186: 1257, 204: 1251, 222: 874}
_CODE_PAGES |= {238: 1250, 254: 437, 255: 850}
_CODECS = {936: "gb18030", 54936: "gb18030", 10000: "mac_roman", 65001: "utf-8"}
_PRIVATE_SYMBOLS = range(0xF020, 0xF100)


class Fonts:
    def __init__(self, document: Group) -> None:
        settings = document.settings
        self._default_font = settings.get("deff")
        self._default_page = settings.get("ansicpg") or (10000 if "mac" in settings else 1252)
        self._pages: dict[int | None, int] = {}
        self._names: dict[int | None, str] = {}
        for table in document.find("fonttbl"):
            # Each font may have a group of its own, or they may all follow one another.
            for entries in [table, *table.groups]:
                self._add(entries)

    def _add(self, entries: Group) -> None:
        font = None
        for item in entries:
            if isinstance(item, bytearray):
                self._names.setdefault(font, item.decode("latin-1").strip("; "))
            elif not isinstance(item, Word) or item.number is None:
                continue
            elif item.name == "f":
                font = item.number
            elif item.name == "cpg":
                self._pages[font] = item.number
            elif item.name == "fcharset" and item.number in _CODE_PAGES:
                self._pages[font] = _CODE_PAGES[item.number]

    def decode(self, text: bytearray | str, font: int | None) -> str:
        font = self._default_font if font is None else font
        name = self._names.get(font, "")
        if isinstance(text, str):
            return symbol(name, ord(text) & 0xFF) if ord(text) in _PRIVATE_SYMBOLS else text
        if (name, ord("A")) in dingbats:
            return "".join(symbol(name, code) for code in text)
        page = self._pages.get(font, self._default_page)
        try:
            return text.decode(_CODECS.get(page, f"cp{page}"), errors="replace")
        except LookupError:
            raise UnreadableError(f"unreadable: its code page, {page}, is unknown") from None


def symbol(font: str, code: int) -> str:
    """Return what a font such as Wingdings draws for a code."""
    return chr(dingbats.get((font, code), code if code < 0x100 else 0xFFFD))
