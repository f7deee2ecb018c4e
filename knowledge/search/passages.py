"""Split a document into passages that can be found, cited and read on their own."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ..loaders.document import Part
from ..text.layout import Block, find_blocks, sentences_of
from ..text.tables import find_tables
from ..text.terms import reading_length

# Short paragraphs are joined, so that a rule comes with its exceptions. Long paragraphs are cut.
_JOIN_UP_TO = 600
_CUT_AT = 1600
_FRONT_MATTER = re.compile(r"---\n(?:[\w-]+:.*\n(?:[ -] .*\n)*){1,50}---\n")
_PLAIN_TITLE = re.compile(r"[^\d.,:;!?。，：；！？\n]+")
_LONGEST_PLAIN_TITLE = 20


@dataclass(frozen=True)
class Passage:
    """An excerpt of one document, as `Library.search` returns it."""

    source: str
    """The path of the file, or the title of the text."""
    location: str
    """The place in the document, such as `page 3`, `slide 2` or `lines 12-15`."""
    text: str
    """The excerpt as it is written. Rows of a table come with its caption, unit and header."""
    headings: tuple[str, ...] = ()
    """The document's title, followed by the headings above the passage."""
    score: float = 0.0
    """How well the passage matched. Scores are comparable only within one search."""


def split_document(source: str, title: str, parts: Sequence[Part]) -> Iterator[Passage]:
    open_headings: dict[int, str] = {}
    for part in parts:
        text = part.text
        separator = "\n\n" if part.unit == "heading" else "\n"
        breaks = [found.start() for found in re.finditer(separator, text)]
        titles = (title, part.heading) if part.heading else (title,)
        blocks = _blocks_of(part)
        tables = [table for table in find_tables(text, blocks) if table.rows]
        table_ends = [table.rows[-1].end for table in tables]
        if not part.continues:
            open_headings.clear()
        for headings, section in _sections(text, blocks, open_headings):
            for start, end in _passage_spans(text, section):
                first, last = (bisect_right(breaks, at - 1) for at in (start, end))
                at = bisect_right(table_ends, start)
                has_rows = at < len(tables) and tables[at].rows[0].start < end
                excerpt = (tables[at].context(text, start, end) if has_rows else "") + text[
                    start:end
                ]
                location = _location(part, headings, first, last)
                yield Passage(source, location, excerpt, (*titles, *headings))


def _location(part: Part, headings: list[str], first: int, last: int) -> str:
    """Describe a span of lines, or of paragraphs in a part with headings, counted from 0."""
    if part.unit is None:
        return part.name
    if part.unit == "heading" and headings:
        span = f'heading "{headings[-1]}"'
    else:
        unit = "paragraph" if part.unit == "heading" else part.unit
        first, last = (part.numbers[at] if part.numbers else at + 1 for at in (first, last))
        span = f"{unit} {first}" if first == last else f"{unit}s {first}-{last}"
    return f"{part.name}, {span}" if part.name else span


def _blocks_of(part: Part) -> list[Block]:
    text = part.text
    # Only a text file that a person typed can have front matter, or a title without markup.
    is_typed = part.unit == "line" and not part.numbers
    body_start = front.end() if is_typed and (front := _FRONT_MATTER.match(text)) else 0
    blocks = [block for block in find_blocks(text) if block.start >= body_start]
    if is_typed and len(blocks) > 1 and _is_plain_title(text, blocks[0]):
        blocks[0].kind = "heading"
    return blocks


def _sections(
    text: str, blocks: list[Block], open_headings: dict[int, str]
) -> Iterator[tuple[list[str], list[Block]]]:
    """Yield each section's blocks with the headings above it, which `open_headings` tracks."""
    section: list[Block] = []
    for block in blocks:
        if block.kind == "heading":
            if section and (section[-1].kind != "heading" or section[-1].level >= block.level):
                yield list(open_headings.values()), section
                section = []
            for level in [level for level in open_headings if level >= block.level]:
                del open_headings[level]
            open_headings[block.level] = text[block.start : block.end].strip("*# ")[:200]
        section.append(block)
    if section:
        yield list(open_headings.values()), section


def _is_plain_title(text: str, block: Block) -> bool:
    line = text[block.start : block.end]
    is_short = reading_length(line) <= _LONGEST_PLAIN_TITLE
    return block.kind == "paragraph" and is_short and bool(_PLAIN_TITLE.fullmatch(line))


def _passage_spans(text: str, blocks: list[Block]) -> Iterator[tuple[int, int]]:
    start = end = blocks[0].line_start
    needs_more = True
    for block in blocks:
        # A list or table stays whole and with its lead-in, up to the larger limit.
        is_attached = block.kind != "paragraph" or "\n\n" not in text[end : block.start]
        limit = _CUT_AT if is_attached else _JOIN_UP_TO
        for piece_start, piece_end in _pieces(text, block):
            if not needs_more and reading_length(text[start:piece_end]) > limit:
                yield start, end
                start = piece_start
            end, limit = piece_end, _CUT_AT
            needs_more = block.kind in ("heading", "table header")
    yield start, end


def _pieces(text: str, block: Block) -> list[tuple[int, int]]:
    """Return the span of the block, or of each sentence if the block is too long."""
    if reading_length(text[block.start : block.end]) <= _CUT_AT:
        return [(block.line_start, block.end)]
    return [(sentence.start, sentence.end) for sentence in sentences_of(text, block)]
