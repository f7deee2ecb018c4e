"""Cut a document into passages that can be found, cited and read on their own."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass

from .layout import Block, find_blocks, sentences_of
from .reading import Document
from .terms import reading_length

# Short paragraphs are joined, so that a rule comes with its exceptions. Long ones are cut.
_JOIN_UP_TO = 600
_CUT_AT = 1600
_FRONT_MATTER = re.compile(r"---\n(?:[\w-]+:.*\n(?:[ -] .*\n)*){1,50}---\n")
_PLAIN_TITLE = re.compile(r"[^\d.,:;!?。，：；！？\n]+")
_LONGEST_PLAIN_TITLE = 20


@dataclass(frozen=True)
class Passage:
    """A stretch of one document, exactly as it is written there."""

    source: str
    """The file's path, or the title of a text."""
    location: str
    """Where it is in the document, such as `line 12` or `lines 12-15`."""
    text: str
    headings: tuple[str, ...] = ()
    """The document's title, then the headings that the passage stands under."""
    score: float = 0.0
    """How well it matched. Comparable only within one search."""


def split_document(document: Document) -> Iterator[Passage]:
    text = document.text
    line_breaks = [found.start() for found in re.finditer("\n", text)]
    for headings, blocks in _sections(text):
        for start, end in _spans(text, blocks):
            first, last = (bisect_right(line_breaks, at - 1) + 1 for at in (start, end))
            location = f"line {first}" if first == last else f"lines {first}-{last}"
            yield Passage(document.source, location, text[start:end], (document.title, *headings))


def _sections(text: str) -> Iterator[tuple[list[str], list[Block]]]:
    """The blocks from each heading to the next, with the headings above them."""
    body_start = front.end() if (front := _FRONT_MATTER.match(text)) else 0
    blocks = [block for block in find_blocks(text) if block.start >= body_start]
    if len(blocks) > 1 and _is_plain_title(text, blocks[0]):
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


def _spans(text: str, blocks: list[Block]) -> Iterator[tuple[int, int]]:
    start = end = blocks[0].line_start
    needs_more = True
    for block in blocks:
        # A list or table stays whole, and with its lead-in, for as long as it can.
        is_attached = block.kind in ("item", "row", "code") or "\n\n" not in text[end : block.start]
        limit = _CUT_AT if is_attached else _JOIN_UP_TO
        for piece_start, piece_end in _pieces(text, block):
            if not needs_more and reading_length(text[start:piece_end]) > limit:
                yield start, end
                start = piece_start
            end, limit = piece_end, _CUT_AT
            needs_more = block.kind in ("heading", "table header")
    yield start, end


def _pieces(text: str, block: Block) -> list[tuple[int, int]]:
    """The block whole, or sentence by sentence if it is too long for one passage."""
    if reading_length(text[block.start : block.end]) <= _CUT_AT:
        return [(block.line_start, block.end)]
    return [(sentence.start, sentence.end) for sentence in sentences_of(text, block)]
