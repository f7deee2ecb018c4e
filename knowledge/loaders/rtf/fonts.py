"""Decode RTF's text, whose code page depends on its font."""

from ..document import UnreadableError
from ..symbols import SYMBOL_FONTS, as_drawn
from .syntax import Group, Word

_CODE_PAGES = {0: 1252, 77: 10000, 128: 932, 129: 949, 130: 1361, 134: 936, 136: 950, 161: 1253}
_CODE_PAGES |= {162: 1254, 163: 1258, 177: 1255, 178: 1256, 186: 1257, 204: 1251, 222: 874}
_CODE_PAGES |= {238: 1250, 254: 437, 255: 850}
_CODECS = {936: "gb18030", 54936: "gb18030", 10000: "mac_roman", 65001: "utf-8"}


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
            return as_drawn(text, name)
        if name in SYMBOL_FONTS:
            return as_drawn(text.decode("latin-1"), name)
        page = self._pages.get(font, self._default_page)
        try:
            return text.decode(_CODECS.get(page, f"cp{page}"), errors="replace")
        except LookupError:
            raise UnreadableError(f"unreadable: its code page, {page}, is unknown") from None
