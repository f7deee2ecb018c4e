"""Draw a passage with its highlights, whole or with only the parts around them."""

from collections.abc import Sequence
from itertools import groupby

from ...text.layout import Block, sentences_of
from ...text.tables import Extent
from ...text.terms import reading_length
from ...verify.support.highlights import Highlight
from .markup import Markup

_SHORT, _FEW_BLOCKS = 1200, 10
_LONGEST_PARAGRAPH = 2000
_LONGEST_NEIGHBOUR = 300
_CAPTION_LINES = 3
_GAP = '<p class="gap">⋯</p>'


class PassageMarkup(Markup):
    def __init__(self, text: str, highlights: Sequence[Highlight], *, abridge: bool) -> None:
        super().__init__(text, top_heading=4)
        self._marked = {at for h in highlights if not h.is_context for at in range(*h.extent)}
        self._context = {at for h in highlights if h.is_context for at in range(*h.extent)}
        self._left_out: set[int] = set()
        if abridge and (reading_length(text) > _SHORT or len(self.blocks) > _FEW_BLOCKS):
            self.blocks = [piece for block in self.blocks for piece in self._pieces(block)]
            self._left_out = {block.start for block in self.blocks} - self._worth_showing()

    @property
    def is_abridged(self) -> bool:
        return bool(self._left_out)

    def html(self) -> str:
        runs = groupby(self.groups(), lambda group: any(map(self.is_shown, group)))
        pieces: list[str] = []
        ends_in_gap = False
        for is_shown, run in runs:
            groups = [*run]
            if is_shown:
                pieces += map(self.group_html, groups)
                ends_in_gap = groups[-1][-1].kind == "row" and not self.is_shown(groups[-1][-1])
            elif not ends_in_gap:
                pieces.append(_GAP)
        return "".join(pieces)

    def is_shown(self, block: Block) -> bool:
        return block.start not in self._left_out

    def content(self, block: Block, start: int, end: int) -> str:
        is_cell = block.kind in ("row", "table header")
        pieces = []
        for in_context, run in groupby(range(start, end), self._context.__contains__):
            inside = ""
            for is_marked, offsets in groupby(run, self._marked.__contains__):
                first, *rest = offsets
                words = self.styled(block, first, first + len(rest) + 1)
                inside += f"<mark>{words}</mark>" if is_marked and words.strip() else words
            is_washed = in_context and not is_cell
            pieces.append(f'<span class="context">{inside}</span>' if is_washed else inside)
        return "".join(pieces)

    def cell_classes(self, table: Sequence[Block], row: Block, column: int) -> list[str]:
        """A marked figure's row and the head of its column are tinted, to lead the eye to it."""
        if row.kind == "table header":
            is_over_a_mark = any(self._is_picked(other, column) for other in table[1:])
            return ["context"] * is_over_a_mark
        return ["context"] * (row.start in self._context) + ["picked"] * self._is_picked(
            row, column
        )

    def _is_picked(self, row: Block, column: int) -> bool:
        """Check whether a cell is marked on its own, and not as part of a quoted row."""
        if not column or row.start not in self._context:
            return False
        return any(map(self._is_marked, self.cells(row)[column : column + 1]))

    def _is_marked(self, extent: Extent) -> bool:
        return not self._marked.isdisjoint(range(*extent))

    def _pieces(self, block: Block) -> list[Block]:
        if block.kind != "paragraph" or block.end - block.start <= _LONGEST_PARAGRAPH:
            return [block]
        return [Block("paragraph", s.start, s.start, s.end) for s in sentences_of(self.text, block)]

    def _worth_showing(self) -> set[int]:
        """Keep what is highlighted, its neighbours, and what is needed to read a table's row."""
        blocks, lit = self.blocks, self._marked | self._context
        hits = [at for at, b in enumerate(blocks) if not lit.isdisjoint(range(b.start, b.end))]
        if not hits:
            return {b.start for b in blocks[:_FEW_BLOCKS] if b.start <= _SHORT}
        short = {at for at, b in enumerate(blocks) if b.end - b.start <= _LONGEST_NEIGHBOUR}
        kept = set(hits)
        for hit in hits:
            kept |= short & {hit - 1, hit + 1}
            top = hit
            while top and blocks[top].kind == "row":
                top -= 1
            if blocks[top].kind == "table header":
                above = short & {*range(top - _CAPTION_LINES, top)}
                kept |= {top} | {at for at in above if blocks[at].kind != "row"}
                sections = (at for at in range(hit, top, -1) if self._opens_section(blocks[at]))
                kept.add(next(sections, top))
        # A gap of one short line would take as much room as the line.
        kept |= {at for at in short if {at - 1, at + 1} <= kept | {-1, len(blocks)}}
        return {blocks[at].start for at in kept}

    def _opens_section(self, row: Block) -> bool:
        return not any(self.words_in(*cell) for cell in self.cells(row)[1:])
