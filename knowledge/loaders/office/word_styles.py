"""Work out from a Word file's styles which text it shows, and the numbers of its paragraphs."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from lxml import etree  # pyright: ignore[reportAttributeAccessIssue]

from ..list_numbers import format_list_number
from ..runs import LEAST_RISE

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_OFF = ("0", "false", "off")


def _value(element: Any, *path: str) -> str | None:
    """Return the setting at `path`. A switch that is there with no value is on."""
    found = None if element is None else element.find("/".join(W + name for name in path))
    return None if found is None else found.get(f"{W}val", "1")


class Look(NamedTuple):
    is_hidden: bool
    is_struck: bool
    is_raised: bool
    font: str | None


class Styles:
    def __init__(self, root: Any) -> None:
        self._by_id = {style.get(f"{W}styleId"): style for style in root.iter(f"{W}style")}

    def lineage(self, id: str | None) -> Iterator[Any]:
        """Yield a style, and then each style that it is based on."""
        seen = set()
        while id in self._by_id and id not in seen:
            seen.add(id)
            yield self._by_id[id]
            id = _value(self._by_id[id], "basedOn")

    def look(self, run: Any) -> Look:
        paragraph = next(run.iterancestors(f"{W}p"), None)
        ids = (_value(run, "rPr", "rStyle"), _value(paragraph, "pPr", "pStyle"))
        sources = [run, *(style for id in ids for style in self.lineage(id))]

        def is_on(name: str) -> bool:
            return _first(sources, "rPr", name) not in (None, *_OFF)

        rise = _first(sources, "rPr", "position") or ""
        fonts = (one.find(f"{W}rPr/{W}rFonts[@{W}ascii]") for one in sources)
        return Look(
            is_hidden=is_on("vanish"),
            is_struck=is_on("strike") or is_on("dstrike"),
            is_raised=_first(sources, "rPr", "vertAlign") == "superscript"
            or (rise.isdecimal() and int(rise) >= LEAST_RISE),
            font=next((one.get(f"{W}ascii") for one in fonts if one is not None), None),
        )

    def heading_level(self, paragraph: Any) -> int | None:
        """A heading's style can have any name, if it has a level in the outline."""
        styles = [*self.lineage(_value(paragraph, "pPr", "pStyle"))]
        level = _first([paragraph, *styles], "pPr", "outlineLvl") or ""
        return min(int(level), 5) + 1 if level in [*"012345678"] else None


def _first(sources: list[Any], *path: str) -> str | None:
    return next((found for one in sources if (found := _value(one, *path)) is not None), None)


class Numbering:
    """Counts a document's automatic numbers, such as 4.2, (a) and 第三条, in reading order."""

    def __init__(self, root: Any, styles: Styles) -> None:
        self._styles = styles
        self._lists = {one.get(f"{W}numId"): one for one in root.findall(f"{W}num")}
        self._schemes = {a.get(f"{W}abstractNumId"): a for a in root.findall(f"{W}abstractNum")}
        # Lists that share a scheme share its counters, until one of them restarts.
        self._counters: dict[Any, dict[int, int]] = {}
        self._started: set[tuple[str, int]] = set()

    def take_label(self, paragraph: Any) -> str:
        """Return the paragraph's number, and turn its automatic numbering off. Bullets stay."""
        styles = [*self._styles.lineage(_value(paragraph, "pPr", "pStyle"))]
        id, depth = (_first([paragraph, *styles], "pPr", "numPr", n) for n in ("numId", "ilvl"))
        is_deleted = paragraph.find(f"{W}pPr/{W}rPr/{W}del") is not None
        if id is None or id not in self._lists or is_deleted:
            return ""
        scheme, depth = self._scheme(self._lists[id]), int(depth or 0)
        levels = {int(level.get(f"{W}ilvl", 0)): level for level in scheme.findall(f"{W}lvl")}
        overrides = {int(o.get(f"{W}ilvl", 0)): o for o in self._lists[id].iter(f"{W}lvlOverride")}
        levels |= {at: level for at, o in overrides.items() for level in o.findall(f"{W}lvl")}
        starts = {at: int(_value(level, "start") or 0) for at, level in levels.items()}
        if depth not in levels or _value(levels[depth], "numFmt") == "bullet":
            return ""

        counters = self._counters.setdefault(scheme, {})
        restart = (id, depth) not in self._started and _value(overrides.get(depth), "startOverride")
        self._started.add((id, depth))
        counters[depth] = int(restart) if restart else counters.get(depth, starts[depth] - 1) + 1
        for at, level in levels.items():
            if at < depth:
                counters.setdefault(at, starts[at])
            elif at > depth and _value(level, "lvlRestart") != "0":
                counters.pop(at, None)
        is_legal = _value(levels[depth], "isLgl") not in (None, *_OFF)

        def number(placeholder: re.Match[str]) -> str:
            at = int(placeholder[1]) - 1
            style = "decimal" if is_legal else _value(levels.get(at), "numFmt") or "decimal"
            return format_list_number(counters.get(at, 1), style)

        _turn_numbering_off(paragraph)
        return re.sub(r"%(\d)", number, _value(levels[depth], "lvlText") or "")

    def _scheme(self, numbered_list: Any) -> Any:
        scheme = self._schemes.get(_value(numbered_list, "abstractNumId"), numbered_list)
        # A scheme can stand for a list style, whose levels another scheme defines.
        link = _value(scheme, "numStyleLink")
        linked = (
            one for one in self._schemes.values() if link and _value(one, "styleLink") == link
        )
        return next(linked, scheme)


def _turn_numbering_off(paragraph: Any) -> None:
    properties = paragraph.find(f"{W}pPr")
    etree.strip_elements(properties, f"{W}numPr")
    off = etree.SubElement(properties, f"{W}numPr")
    for name in ("ilvl", "numId"):
        etree.SubElement(off, W + name).set(f"{W}val", "0")
