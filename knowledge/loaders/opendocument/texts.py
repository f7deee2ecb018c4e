"""Read `.odt` documents."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..blocks import Block, part_of, table_blocks
from ..document import EMBEDDED_OBJECTS, Contents
from .grid import GridReader
from .numbering import Counter
from .package import DRAW, OFFICE, STYLE, TABLE, TEXT, XML_ID, Package
from .paragraphs import PARAGRAPHS, Paragraphs

_NOT_SHOWN = (f"{TEXT}tracked-changes", f"{OFFICE}forms", f"{OFFICE}annotation", f"{DRAW}object")


def read_odt(path: Path) -> Contents:
    package = Package(path)
    has_objects = package.body.find(f".//{DRAW}object-ole") is not None
    return Contents([part_of(_Reader(package).document())], EMBEDDED_OBJECTS if has_objects else "")


@dataclass(frozen=True)
class _List:
    counter: Counter
    style: str | None
    depth: int


class _Reader:
    def __init__(self, package: Package) -> None:
        self._package = package
        self._paragraphs = Paragraphs(package)
        self._grids = GridReader()
        self._headings = Counter()
        self._counters_by_id: dict[str | None, Counter] = {}
        self._counters_by_style: dict[str | None, Counter] = {}

    def document(self) -> Iterator[Block]:
        yield from self._blocks(self._package.body)
        for number, note in enumerate(self._paragraphs.notes, 1):
            yield Block(f"{number}. {' '.join(block.text for block in self._blocks(note))}")

    def _blocks(self, element: Any) -> Iterator[Block]:
        self._paragraphs.track_deletions(element)
        if element.tag in _NOT_SHOWN or _is_hidden(element):
            return
        if element.tag in PARAGRAPHS:
            yield from self._paragraph(element, self._heading_label(element))
        elif element.tag == f"{TEXT}list":
            yield from self._list(element, None)
        elif element.tag == f"{TEXT}numbered-paragraph":
            for paragraph in element.iterchildren(*PARAGRAPHS):
                yield from self._paragraph(paragraph, element.findtext(f"{TEXT}number", ""))
        elif element.tag == f"{TABLE}table":
            yield from self._table(element)
        elif element.tag == f"{DRAW}control":
            yield Block(self._paragraphs.control_text(element))
        else:
            for child in element.iterchildren("*"):
                yield from self._blocks(child)

    def _paragraph(self, element: Any, label: str | None, depth: int = 1) -> Iterator[Block]:
        """A label of None stands for a bullet."""
        text, drawings = self._paragraphs.text(element, {})
        if text.strip():
            text = f"{label} {text}" if label else text
            names = [style.get(f"{STYLE}name") for style in self._styles(element)]
            if element.tag == f"{TEXT}h" or "Title" in names:
                yield Block(text, "heading", _outline_level(element))
            else:
                yield Block(text, "bullet", depth) if label is None else Block(text)
        for drawing in drawings:
            yield from self._blocks(drawing)

    def _heading_label(self, element: Any) -> str:
        # A style turns a heading's number off by naming no list style.
        if (
            element.tag != f"{TEXT}h"
            or element.get(f"{TEXT}is-list-header") == "true"
            or self._list_style(element) == ""
        ):
            return ""
        outline, restart = self._package.outline, element.get(f"{TEXT}start-value")
        return self._headings.next_label(outline, _outline_level(element), restart) or ""

    def _list(self, element: Any, outer: _List | None) -> Iterator[Block]:
        style = element.get(f"{TEXT}style-name")
        if outer:
            this = replace(outer, style=style or outer.style, depth=outer.depth + 1)
        else:
            this = _List(self._counter(element, style), style, 1)
        for item in element.iterchildren(f"{TEXT}list-item", f"{TEXT}list-header"):
            needs_label = item.tag == f"{TEXT}list-item"
            for child in item.iterchildren("*"):
                if child.tag == f"{TEXT}list":
                    yield from self._list(child, this)
                elif child.tag in PARAGRAPHS:
                    label = self._item_label(item, child, this) if needs_label else ""
                    yield from self._paragraph(child, label, this.depth)
                else:
                    self._paragraphs.track_deletions(child)
                    continue
                needs_label = False

    def _item_label(self, item: Any, paragraph: Any, this: _List) -> str | None:
        name = item.get(f"{TEXT}style-override") or this.style or self._list_style(paragraph)
        style = self._package.list_styles.get(name)
        is_outline = style is not None and style is self._package.outline
        counter = self._headings if is_outline else this.counter
        return counter.next_label(style, this.depth, item.get(f"{TEXT}start-value"))

    def _counter(self, element: Any, style: str | None) -> Counter:
        earlier = None
        if continued := element.get(f"{TEXT}continue-list"):
            earlier = self._counters_by_id.get(continued)
        elif element.get(f"{TEXT}continue-numbering") == "true":
            earlier = self._counters_by_style.get(style)
        counter = earlier or Counter()
        self._counters_by_id[element.get(XML_ID)] = self._counters_by_style[style] = counter
        return counter

    def _table(self, table: Any) -> list[Block]:
        grid = self._grids.read(table, lambda cell, *_: [*self._blocks(cell)], [])
        header_rows = len(table.findall(f"{TABLE}table-header-rows/{TABLE}table-row"))
        return table_blocks(grid.rows, grid.spans, header_rows)

    def _styles(self, paragraph: Any) -> Iterator[Any]:
        return self._package.lineage("paragraph", paragraph.get(f"{TEXT}style-name"))

    def _list_style(self, paragraph: Any) -> str | None:
        names = (style.get(f"{STYLE}list-style-name") for style in self._styles(paragraph))
        return next((name for name in names if name is not None), None)


def _outline_level(heading: Any) -> int:
    return min(max(int(heading.get(f"{TEXT}outline-level", 1)), 1), 10)


def _is_hidden(element: Any) -> bool:
    return element.get(f"{TEXT}display") == "none" or element.get(f"{TEXT}is-hidden") == "true"
