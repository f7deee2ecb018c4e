"""Write and find tables in Markdown, which is the one form in which all readers give them."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from .layout import Block, find_blocks, sentences_of
from .scales import parse_scale
from .terms import reading_length

Extent = tuple[int, int]
"""The start and the end of a piece of text."""

CELL = re.compile(r"(?<=\|)(?:\\\||[^|])*(?=\|)")
_NUMBERED_CAPTION = re.compile(r"(?:Table|表) ?[\d.\-]+[.:：]\s")
_MOST_CAPTION_LINES, _LONGEST_TITLE, _LONGEST_LEAD_IN = 5, 160, 400
_LONGEST_HEADER = 4000


@dataclass(frozen=True)
class Table:
    caption: list[Extent]  # These are the title, the lead-in and the unit line.
    header: Extent | None  # This includes the rule under the header.
    rows: list[Block]
    sections: list[str]  # Each row has the line of its section here.

    def context(self, text: str, start: int, end: int) -> str:
        """Return what the passage from `start` to `end` lacks to read this table's rows."""
        lacking = [extent for extent in self.caption if not start <= extent[0] < end]
        lines = [f"{text[first:last]}\n\n" for first, last in lacking]
        if self.header and self.header[0] < start:
            lines.append(f"{text[slice(*self.header)]}\n")
        if section := self.sections[bisect_left(self.rows, start, key=lambda row: row.end)]:
            lines.append(f"{section}\n")
        return "".join(lines)


def cells_of(line: str) -> list[str]:
    return [cell.strip() for cell in CELL.findall(line)]


def as_cell(text: str) -> str:
    return " ".join(text.split()).replace("|", "\\|")


def table_line(cells: Iterable[str]) -> str:
    return f"| {' | '.join(map(as_cell, cells))} |"


def table_lines(header: Sequence[str], rows: Iterable[Iterable[str]]) -> list[str]:
    return [table_line(header), "|" + " --- |" * len(header), *map(table_line, rows)]


def find_tables(text: str, blocks: Sequence[Block]) -> Iterator[Table]:
    at = last_width = 0
    last_caption: list[Extent] = []
    while at < len(blocks):
        first, block = at, blocks[at]
        at += 1
        if block.kind != "table header":
            continue
        while at < len(blocks) and blocks[at].kind == "row":
            if "\n\n" in text[blocks[at - 1].end : blocks[at].start]:
                break
            at += 1
        rule_end = text.find("\n", text.find("\n", block.end) + 1)
        is_usable = 0 < rule_end - block.start <= _LONGEST_HEADER
        header = (block.line_start, rule_end) if is_usable else None
        above = blocks[max(first - _MOST_CAPTION_LINES, 0) : first]
        caption = _caption(text, above)
        width = len(cells_of(text[block.start : block.end]))
        if above and above[-1].kind == "row" and width == last_width:
            # The same columns for another year or group are under the same caption's unit.
            caption = [extent for extent in last_caption if parse_scale(text[slice(*extent)])]
        last_width, last_caption = width, caption
        caption = caption + _caption_below(text, blocks[at : at + 3])
        rows = [*blocks[first + 1 : at]]
        sections = sections_above(text[row.line_start : row.end] for row in rows)
        yield Table(caption, header, rows, [*sections])


def closing_caption(text: str) -> list[str]:
    """Return the caption of the table that a text ends in, or that would come straight after it.

    Its lines have no heading marks, so that they can be written again where the table goes on.
    """
    blocks = find_blocks(text)
    tables = [*find_tables(text, blocks)] if blocks and blocks[-1].kind == "row" else []
    caption = tables[-1].caption if tables else _caption(text, blocks[-_MOST_CAPTION_LINES:])
    return [text[start:end].lstrip("# ") for start, end in caption]


def _caption(text: str, above: Sequence[Block]) -> list[Extent]:
    extents: list[Extent] = []
    is_under_heading = False
    for block in reversed(above):
        line = text[block.start : block.end]
        if block.kind not in ("heading", "paragraph", "item"):
            break
        if is_under_heading and block.kind != "heading":
            break
        is_under_heading = block.kind == "heading"
        is_title = reading_length(line) <= _LONGEST_TITLE and not line.endswith((".", "。"))
        if is_under_heading or is_title:
            extents.append((block.line_start, block.end))
            continue
        # Of a paragraph, only the last sentence leads in, though an earlier one may give the unit.
        sentences = list(sentences_of(text, block))
        told = [s for s in sentences if s is sentences[-1] or parse_scale(s.text)][-2:]
        extents += [(s.start, s.end) for s in reversed(told) if len(s.text) <= _LONGEST_LEAD_IN]
        break
    return extents[::-1]


def _caption_below(text: str, below: Sequence[Block]) -> list[Extent]:
    """Books print "Table 3" under the table. Reports print it over the next one."""
    if not below or any(block.kind == "table header" for block in below):
        return []
    line = text[below[0].start : below[0].end]
    is_caption = _NUMBERED_CAPTION.match(line) and len(line) <= _LONGEST_LEAD_IN
    return [(below[0].start, below[0].end)] if is_caption else []


def sections_above(rows: Iterable[str]) -> Iterator[str]:
    """Yield for each row the row that it comes under, such as "Current assets:", or else ""."""
    section = ""
    for line in rows:
        label, *values = cells_of(line) or [""]
        opens = bool(label and values and not any(values))
        yield "" if opens else section
        if opens or label.lower().startswith(("total", "合计", "小计")):
            section = line if opens else ""
