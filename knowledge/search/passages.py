"""Cut a document into passages that can be found, cited and read on their own."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass

from ..loaders.document import Document, Part
from ..text.layout import Block, find_blocks, sentences_of
from ..text.terms import reading_length

# Short paragraphs are joined, so that a rule comes with its exceptions. Long ones are cut.
_JOIN_UP_TO = 600
_CUT_AT = 1600
_LONGEST_HEADER = 4000
_FRONT_MATTER = re.compile(r"---\n(?:[\w-]+:.*\n(?:[ -] .*\n)*){1,50}---\n")
_PLAIN_TITLE = re.compile(r"[^\d.,:;!?。，：；！？\n]+")
_LONGEST_PLAIN_TITLE = 20


@dataclass(frozen=True)
class Passage:
    """A stretch of one document, as it is written there. Rows come with their table's header."""

    source: str
    """The file's path, or the title of a text."""
    location: str
    """Where it is in the document, such as `page 3`, `slide 2` or `lines 12-15`."""
    text: str
    headings: tuple[str, ...] = ()
    """The document's title, then the headings that the passage stands under."""
    score: float = 0.0
    """How well it matched. Comparable only within one search."""


def split_document(document: Document) -> Iterator[Passage]:
    for part in document.parts:
        text = part.text
        separator = "\n\n" if part.unit == "heading" else "\n"
        breaks = [found.start() for found in re.finditer(separator, text)]
        titles = (document.title, part.heading) if part.heading else (document.title,)
        for headings, blocks in _sections(text, is_typed=part.unit == "line" and not part.numbers):
            for header, start, end in _spans(text, blocks):
                first, last = (bisect_right(breaks, at - 1) for at in (start, end))
                location = _location(part, headings, first, last)
                body = header + text[start:end]
                yield Passage(document.source, location, body, (*titles, *headings))


def _location(part: Part, headings: list[str], first: int, last: int) -> str:
    """`first` and `last` count from 0: the paragraphs of a part with headings, else lines."""
    if part.unit is None:
        return part.name
    if part.unit == "heading" and headings:
        return f'heading "{headings[-1]}"'
    unit = "paragraph" if part.unit == "heading" else part.unit
    first, last = (part.numbers[at] if part.numbers else at + 1 for at in (first, last))
    span = f"{unit} {first}" if first == last else f"{unit}s {first}-{last}"
    return f"{part.name}, {span}" if part.name else span


def _sections(text: str, is_typed: bool) -> Iterator[tuple[list[str], list[Block]]]:
    """The blocks from each heading to the next, with the headings above them.

    Only text that a person typed can have front matter, or a title with no markup.
    """
    body_start = front.end() if is_typed and (front := _FRONT_MATTER.match(text)) else 0
    blocks = [block for block in find_blocks(text) if block.start >= body_start]
    if is_typed and len(blocks) > 1 and _is_plain_title(text, blocks[0]):
        blocks[0].kind = "heading"
    open_headings: dict[int, str] = {}
    section: list[Block] = []
    for block in blocks:
        if block.kind == "heading":
            if section and (section[-1].kind != "heading" or section[-1].level >= block.level):
                yield list(open_headings.values()), section
                section = []
            open_headings = {n: name for n, name in open_headings.items() if n < block.level}
            open_headings[block.level] = text[block.start : block.end].strip("*# ")[:200]
        section.append(block)
    if section:
        yield list(open_headings.values()), section


def _is_plain_title(text: str, block: Block) -> bool:
    """Whether a first line is a title with no Markdown. A longer one may be a statement."""
    line = text[block.start : block.end]
    is_short = reading_length(line) <= _LONGEST_PLAIN_TITLE
    return block.kind == "paragraph" and is_short and bool(_PLAIN_TITLE.fullmatch(line))


def _spans(text: str, blocks: list[Block]) -> Iterator[tuple[str, int, int]]:
    """Each passage's start and end, after the header that it needs if it opens inside a table."""
    header = repeated = ""
    start = end = blocks[0].line_start
    needs_more = True
    for block in blocks:
        if block.kind != "row" or "\n\n" in text[end : block.start]:
            header = ""
        # A list or table stays whole, and with its lead-in, for as long as it can.
        is_attached = block.kind in ("item", "row", "code") or "\n\n" not in text[end : block.start]
        limit = _CUT_AT if is_attached else _JOIN_UP_TO
        for piece_start, piece_end in _pieces(text, block):
            if not needs_more and reading_length(text[start:piece_end]) > limit:
                yield repeated, start, end
                repeated, start = header, piece_start
            end, limit = piece_end, _CUT_AT
            needs_more = block.kind in ("heading", "table header")
        if block.kind == "table header" and block.end - block.start <= _LONGEST_HEADER:
            rule_end = text.find("\n", text.find("\n", block.end) + 1)
            header = text[block.line_start : rule_end + 1]
    yield repeated, start, end


def _pieces(text: str, block: Block) -> list[tuple[int, int]]:
    """The block whole, or sentence by sentence if it is too long for one passage."""
    if reading_length(text[block.start : block.end]) <= _CUT_AT:
        return [(block.line_start, block.end)]
    return [(sentence.start, sentence.end) for sentence in sentences_of(text, block)]
