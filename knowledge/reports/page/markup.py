"""Write Markdown as HTML, by the blocks and the offsets that the checks saw.

A Markdown library gives no offsets, and would make links and pictures of a document's text. Here
everything stays text, apart from headings, lists, tables, code and emphasis.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from html import escape
from itertools import groupby

from ...text.layout import Block, find_blocks
from ...text.tables import CELL, Extent

# A single star counts only at the edge of a word, since "2*3*4" is a product.
_STYLES = {
    "strong": re.compile(r"(?<![\\\d])(\*\*)(?=\S)(.{1,2000}?)(?<=\S)\1", re.DOTALL),
    "em": re.compile(r"(?<![\w*\\)])([*_])(?=[^\s*_\d(])([^*_]{1,500}?)(?<=\S)\1(?![\w*])"),
    "del": re.compile(r"(~~)(?=\S)(.{1,2000}?)(?<=\S)\1", re.DOTALL),
}
_CODE = re.compile(r"`([^`\n]{1,500})`")
_UNSHOWN = re.compile(r"\\(?=[|*_$#<>`~\n])|(?<=\n)[ >]*>")
_NUMBER = re.compile(r"[\s*$€£¥(\-−–—]{0,9}(?:\d[\d,.]*[\s*)%％]*)?")
_DEEPEST_INDENT = 4
_GROUPS = {"table header": "table", "row": "table", "item": "list", "code": "code"}


class Markup:
    """Subclasses decorate what is inside the blocks."""

    def __init__(self, text: str, top_heading: int) -> None:
        self.text, self.blocks = text, find_blocks(text)
        self._top_heading = top_heading
        levels = sorted({block.level for block in self.blocks if block.kind == "heading"})
        self._ranks = {level: rank for rank, level in enumerate(levels)}
        self._styles = cache(self._styles_in)

    def html(self) -> str:
        return "".join(self.group_html(group) for group in self.groups())

    def content(self, block: Block, start: int, end: int) -> str:
        return self.styled(block, start, end)

    def cell_classes(self, table: Sequence[Block], row: Block, column: int) -> list[str]:
        return []

    def after_label(self, row: Block) -> str:
        """Return what follows the text of a row's first cell, which never scrolls out of view."""
        return ""

    def is_shown(self, block: Block) -> bool:
        return True

    def styled(self, block: Block, start: int, end: int) -> str:
        if block.kind == "code":
            return escape(self.text[start:end])
        styles = self._styles(block.line_start, block.end)
        shown = (at for at in range(start, end) if styles.get(at) != ("",))
        return "".join(
            "".join(f"<{tag}>" for tag in tags)
            + escape("".join(self.text[at] for at in run))
            + "".join(f"</{tag}>" for tag in reversed(tags))
            for tags, run in groupby(shown, lambda at: styles.get(at, ()))
        )

    def groups(self) -> Iterator[list[Block]]:
        """Yield each table, list or listing, and each other block on its own."""
        group: list[Block] = []
        for block in self.blocks:
            if group and not self._goes_on(group[-1], block):
                yield group
                group = []
            group.append(block)
        yield from filter(None, [group])

    def group_html(self, group: list[Block]) -> str:
        first = group[0]
        match self._group_of(first):
            case "table":
                return self._table(group)
            case "list":
                return self._list(group)
            case "code":
                return self._listing(group)
        inside = self.content(first, first.start, first.end)
        if first.kind == "heading":
            level = min(self._top_heading + self._ranks[first.level], 6)
            return f'<h{level} dir="auto">{inside}</h{level}>'
        tag = "blockquote" if ">" in self.text[first.line_start : first.start] else "p"
        return f'<{tag} dir="auto">{inside}</{tag}>' if inside.strip() else ""

    def cells(self, row: Block) -> list[Extent]:
        found = [cell.span() for cell in CELL.finditer(self.text, row.start, row.end)]
        rest = found[-1][1] + 1 if found else row.start + 1
        # Markdown lets a row leave out its last bar.
        return found + [(rest, row.end)] * bool(self.words_in(rest, row.end))

    def words_in(self, start: int, end: int) -> str:
        return self.text[start:end].strip()

    def _group_of(self, block: Block) -> str | None:
        group = _GROUPS.get(block.kind)
        return None if group == "table" and self.text[block.start] != "|" else group

    def _goes_on(self, before: Block, block: Block) -> bool:
        group, between = self._group_of(block), self.text[before.end : block.line_start]
        if not group or group != self._group_of(before) or block.kind == "table header":
            return False
        return not re.search({"table": r"\n\s*\n", "code": "```|~~~"}.get(group, r"\S"), between)

    def _list(self, items: list[Block]) -> str:
        leads = [self.text[item.line_start : item.start] for item in items]
        indents = [len(lead) - len(lead.lstrip()) for lead in leads]
        depths = {indent: depth for depth, indent in enumerate(sorted(set(indents)))}
        lines = []
        for item, lead, indent in zip(items, leads, indents, strict=True):
            marker = re.sub(r"^[-*+]$", "•", lead.strip("> \t"))
            inside = self.content(item, item.start, item.end)
            lines += [
                f'<li class="depth-{min(depths[indent], _DEEPEST_INDENT)}" dir="auto">'
                f"<span>{escape(marker)}</span><div>{inside}</div></li>"
            ] * self.is_shown(item)
        return f'<ul class="items">{"".join(lines)}</ul>'

    def _listing(self, lines: list[Block]) -> str:
        shown = []
        for before, line in zip([None, *lines], lines, strict=False):
            breaks = self.text.count("\n", before.end, line.start) if before else 0
            indent = escape(self.text[line.line_start : line.start])
            inside = self.content(line, line.start, line.end)
            shown += ["\n" * breaks + indent + inside] * self.is_shown(line)
        return f"<pre><code>{''.join(shown)}</code></pre>"

    def _table(self, table: list[Block]) -> str:
        cells = [self.cells(row) for row in table]
        width = max(map(len, cells))
        body = [row for row, block in zip(cells, table, strict=True) if block.kind == "row"]
        numeric = [self._is_numeric(body, column) for column in range(width)]
        lines: list[str] = []
        gap = f'<tr class="gap"><td>⋯</td>{"<td></td>" * (width - 1)}</tr>'
        for row, extents in zip(table, cells, strict=True):
            if not self.is_shown(row):
                lines += [gap] * (lines[-1:] != [gap])
                continue
            if not any(self.words_in(*extent) for extent in extents):
                continue
            tag, line = "td" if row.kind == "row" else "th", []
            for column, extent in enumerate(extents + [(0, 0)] * (width - len(extents))):
                classes = self.cell_classes(table, row, column) + ["number"] * numeric[column]
                named = f' class="{" ".join(classes)}"' if classes else ""
                inside = self.content(row, *extent).strip()
                inside += "" if column else self.after_label(row)
                line.append(f"<{tag}{named}>{inside}</{tag}>")
            lines.append(f"<tr>{''.join(line)}</tr>")
        return f'<div class="table"><table dir="auto">{"".join(lines)}</table></div>'

    def _is_numeric(self, body: list[list[Extent]], column: int) -> bool:
        filled = [*filter(None, (self.words_in(*row[column]) for row in body if column < len(row)))]
        numbers = sum(_NUMBER.fullmatch(words) is not None for words in filled)
        return column > 0 and 2 * numbers > len(filled)

    def _styles_in(self, start: int, end: int) -> dict[int, tuple[str, ...]]:
        """Map offsets to their tags. A character of the markup itself has one empty tag."""
        code = [*_CODE.finditer(self.text, start, end)]
        text = _CODE.sub(lambda found: "x" * len(found[0]), self.text[start:end])
        styles: dict[int, tuple[str, ...]] = {}
        unshown = [at + start for found in _UNSHOWN.finditer(text) for at in range(*found.span())]
        spans = [("code", found.span(), found.span(1)) for found in code]
        for tag, pattern in _STYLES.items():
            for found in pattern.finditer(text):
                whole, inside = ((a + start, b + start) for a, b in (found.span(), found.span(2)))
                spans.append((tag, whole, inside))
        for tag, whole, inside in spans:
            styles |= {at: (*styles.get(at, ()), tag) for at in range(*inside)}
            unshown += [*range(whole[0], inside[0]), *range(inside[1], whole[1])]
        return styles | dict.fromkeys(unshown, ("",))
