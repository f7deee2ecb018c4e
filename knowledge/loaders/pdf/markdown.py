"""Turn the pages of one document into Markdown, with a part for each page."""

import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import groupby

from ...text.scales import parse_scale
from ...text.tables import closing_caption, table_lines
from ..document import Part
from .columns import in_reading_order
from .headings import Outline, mark_headings
from .margins import strip_margins
from .paragraphs import Paragraph, into_paragraphs
from .spans import Page
from .tables.finder import find_tables
from .tables.grids import take_ruled_tables
from .tables.rows import read_table
from .tables.table import Table

_Block = Paragraph | Table
_MARKUP = re.compile(r"#+(?:\s|$)|[|>]|```|~~~")
_BROKEN_WORD = re.compile(r"(\w*)\xad(\w*)")
_MOST_LINES_BEFORE_CONTINUATION = 3


def page_parts(pages: Mapping[int, Page], outline: Outline) -> list[Part]:
    running_headers = strip_margins(pages)
    spans = [span for page in pages.values() for row in page.rows for span in row.spans]
    # A typewritten document is monospaced throughout, and is not code.
    has_code = sum(span.is_monospaced for span in spans) < len(spans) * 0.8
    blocks = {number: list(_blocks(page, has_code)) for number, page in pages.items()}
    prose = {n: [b for b in found if isinstance(b, Paragraph)] for n, found in blocks.items()}
    mark_headings(prose, outline)
    hyphens = _Hyphens(" ".join([span.text for span in spans]))
    parts: list[Part] = []
    for number, page in pages.items():
        _continue_table(blocks.get(number - 1, []), blocks[number])
        text = hyphens.resolved("\n\n".join([_markdown(blocks[number]), *page.asides]).strip())
        name = f"page {number}" + " (OCR)" * page.is_ocr
        parts.append(Part(text, name, heading=running_headers.get(number, ""), continues=True))
    return [part for part in parts if part.text]


def _blocks(page: Page, has_code: bool) -> Iterator[_Block]:
    rows, ruled = take_ruled_tables(page)
    for region in in_reading_order(rows):
        for is_ruled, group in groupby(region, lambda row: row.spans[0] in ruled):
            run, done = list(group), 0
            if is_ruled:
                yield from (table for row in run for table in ruled[row.spans[0]])
                continue
            for start, end in find_tables(run, page, has_code):
                yield from into_paragraphs(run[done:start], region, has_code)
                yield read_table(run[start:end], page)
                done = end
            yield from into_paragraphs(run[done:], region, has_code)


def _continue_table(before: list[_Block], blocks: list[_Block]) -> None:
    """Give the table at the top of a page the caption, unit and header from the page before."""
    at = _first_table(blocks)
    if at is None or not isinstance(table := blocks[at], Table):
        return
    from_end = _first_table(before[::-1])
    last = None if from_end is None else before[-1 - from_end]
    if isinstance(last, Table) and from_end is not None and _have_same_columns(last, table):
        caption = closing_caption(_markdown(before[: len(before) - from_end]))
        if table.is_header_guessed and any(table.header) and table.header != last.header and not at:
            table.header, table.rows = last.header, [table.header, *table.rows]
        elif not any(table.header):
            table.header = last.header
        elif at or from_end:
            return
        elif table.header != last.header:
            caption = [line for line in caption if parse_scale(line)]
    elif not at and before and isinstance(before[-1], Paragraph):
        caption = closing_caption(_markdown(before[-3:]))
        is_lead_in = caption and (caption[-1].endswith((":", "：")) or parse_scale(caption[-1]))
        caption = caption if is_lead_in or before[-1].level else []
    else:
        return
    table.notes = list(dict.fromkeys([*caption, *table.notes]))


def _first_table(blocks: list[_Block]) -> int | None:
    """Find a table that has no more than a few short lines before it."""
    for at, block in enumerate(blocks[: _MOST_LINES_BEFORE_CONTINUATION + 1]):
        if isinstance(block, Table):
            return at
        if len(block.rows) > 1 or block.text.endswith((":", "：")):
            break
    return None


def _have_same_columns(one: Table, other: Table) -> bool:
    pairs = zip(one.columns, other.columns, strict=False)
    return len(one.columns) == len(other.columns) and all(a.overlap(b) > -6 for a, b in pairs)


def _markdown(blocks: list[_Block]) -> str:
    pieces: list[str] = []
    is_after_prose = False
    for block in blocks:
        is_prose = isinstance(block, Paragraph) and not (block.is_code or block.level)
        is_next_line = is_prose and is_after_prose and getattr(block, "follows_closely", False)
        pieces += ["\n" if is_next_line else "\n\n", _block_markdown(block)]
        is_after_prose = is_prose
    return "".join(pieces[1:])


def _block_markdown(block: _Block) -> str:
    if isinstance(block, Table):
        return "\n\n".join([*block.notes, "\n".join(table_lines(block.header, block.rows))])
    text = block.text
    if block.is_code:
        return f"```\n{text}\n```"
    if block.level:
        return f"{'#' * block.level} {text}"
    return f"\\{text}" if _MARKUP.match(text) else text


class _Hyphens:
    """Decides from the rest of the text whether a hyphen that ends a line is the word's own."""

    def __init__(self, text: str) -> None:
        self._text = text

    @cached_property
    def _words(self) -> set[str]:
        return {word.strip(".,;:()“”\"'") for word in set(self._text.lower().split())}

    def resolved(self, text: str) -> str:
        return _BROKEN_WORD.sub(self._mended, text) if "\xad" in text else text

    def _mended(self, found: re.Match[str]) -> str:
        start, end = found[1].lower(), found[2].lower()
        is_compound = f"{start}-{end}" in self._words or (
            {start, end} <= self._words and start + end not in self._words
        )
        is_inside_word = start.isalpha() and end.isalpha() and found[2].islower()
        return f"{found[1]}{'' if is_inside_word and not is_compound else '-'}{found[2]}"
