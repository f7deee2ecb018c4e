"""Write a document's headings, paragraphs, list items, code and tables as Markdown."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from .document import Part, as_paragraph
from .tables import Span, merge_cells, table_text

_DEEPEST_HEADING = 6


@dataclass(frozen=True)
class Block:
    text: str
    kind: Literal["paragraph", "heading", "bullet", "code", "table"] = "paragraph"
    level: int = 1  # This is the depth of a heading or a bullet.


Cell = Sequence[Block]


def part_of(blocks: Iterable[Block]) -> Part:
    pieces: list[str] = []
    above = None
    for block in blocks:
        if block.text.strip():
            pieces += ["\n" if above == block.kind == "bullet" else "\n\n", _markdown(block)]
            above = block.kind
    return Part("".join(pieces[1:]), unit="heading")


def table_blocks(
    rows: Mapping[int, Sequence[Cell]], spans: Iterable[Span], header_rows: int = 1
) -> list[Block]:
    """A table that holds other tables only lays out the page, so its cells are read in turn."""
    inside = [block for row in rows.values() for cell in row for block in cell]
    if any(block.kind == "table" for block in inside):
        return inside
    grid = {
        at: [" ".join(block.text for block in cell) for cell in row] for at, row in rows.items()
    }
    merge_cells(grid, spans)
    return [Block(table_text(grid.values(), header_rows), "table")]


def _markdown(block: Block) -> str:
    if block.kind == "table":
        return block.text
    if block.kind == "code":
        # A fence inside the code would end it early.
        return "```\n" + re.sub(r"(?m)^ *(?=```|~~~)", r"\g<0>\\", block.text) + "\n```"
    lines = [" ".join(line.split()) for line in block.text.replace("\xad", "").split("\n")]
    text = "\n".join(filter(None, lines))
    if block.kind == "heading":
        return f"{'#' * min(block.level, _DEEPEST_HEADING)} {' '.join(text.split())}"
    if block.kind == "bullet":
        return f"{'  ' * (block.level - 1)}- {text}"
    return as_paragraph(text)
