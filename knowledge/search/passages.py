"""Split a document into passages that can be found, cited and read on their own."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from ..loaders.document import Part
from ..text.layout import Block, find_blocks, sentences_of
from ..text.navigation import entry_key, is_aside_title, is_navigation
from ..text.tables import find_tables
from ..text.terms import reading_length

# Short paragraphs are joined, so that a rule comes with its exceptions. Long paragraphs are cut.
_JOIN_UP_TO = 600
_CUT_AT = 1600
_LONGEST_WHOLE = 6000
_RANGE = re.compile(r"(line|row|paragraph)s? (\d+)(?:-(\d+))?$")
_FRONT_MATTER = re.compile(r"---\n(?:[\w-]+:.*\n(?:[ -] .*\n)*){1,50}---\n")
_PLAIN_TITLE = re.compile(r"[^\d.,:;!?。，：；！？\n]+")
_LONGEST_PLAIN_TITLE = 20
_BELOW_ALL_HEADINGS = 8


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
    metadata: dict[str, Any] = field(default_factory=dict, hash=False)
    """The document's metadata, with the `page` that `location` names, if it names one."""


class Cut(NamedTuple):
    """A passage, with what is needed to join it to its neighbours again."""

    passage: Passage
    repeated: int = 0  # This many characters at its start are a table's caption and header again.
    joint: str | None = None  # If it goes on from the passage before, this text lies between them.
    is_navigation: bool = False
    part: int = 0  # It is from this page, slide or section of the document, counted from 0.


def split_document(source: str, title: str, parts: Sequence[Part]) -> Iterator[Cut]:
    open_headings: dict[int, str] = {}
    blocks_by_part = [_blocks_of(part) for part in parts]
    heading_keys = {
        entry_key(part.text[block.start : block.end])
        for part, blocks in zip(parts, blocks_by_part, strict=True)
        for block in blocks
        if block.kind == "heading"
    } - {""}
    for place, (part, blocks) in enumerate(zip(parts, blocks_by_part, strict=True)):
        text = part.text
        separator = "\n\n" if part.unit == "heading" else "\n"
        breaks = [found.start() for found in re.finditer(separator, text)]
        titles = (title, part.heading) if part.heading else (title,)
        tables = [table for table in find_tables(text, blocks) if table.rows]
        table_ends = [table.rows[-1].end for table in tables]
        if not part.continues:
            open_headings.clear()
        for headings, section in _sections(text, blocks, open_headings):
            whole_start = last_end = section[0].line_start
            for start, end, inside in _passage_spans(text, section):
                first, last = (bisect_right(breaks, at - 1) for at in (start, end))
                at = bisect_right(table_ends, start)
                has_rows = at < len(tables) and tables[at].rows[0].start < end
                context = tables[at].context(text, start, end) if has_rows else ""
                location = _location(part, headings, first, last)
                passage = Passage(source, location, context + text[start:end], (*titles, *headings))
                is_introduced = text[whole_start:last_end].endswith((":", "："))
                goes_on = start > last_end > whole_start and (
                    inside[0].kind != "paragraph" or is_introduced
                )
                if not goes_on or reading_length(text[whole_start:end]) > _LONGEST_WHOLE:
                    goes_on, whole_start = False, start
                lines = [text[b.start : b.end] for b in inside if b.kind not in ("heading", "code")]
                yield Cut(
                    passage,
                    len(context),
                    text[last_end:start] if goes_on else None,
                    is_navigation(lines, headings[-2:], heading_keys),
                    place,
                )
                last_end = end


def joined(cuts: Sequence[Cut]) -> Passage:
    """Put passages that go on from each other together again, as one."""
    first, *rest = cuts
    text = first.passage.text + "".join(f"{c.joint}{c.passage.text[c.repeated :]}" for c in rest)
    location = first.passage.location
    start, end = _RANGE.search(location), _RANGE.search(cuts[-1].passage.location)
    if rest and start and end:
        location = f"{location[: start.start()]}{start[1]}s {start[2]}-{end[3] or end[2]}"
    return replace(first.passage, text=text, location=location)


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
    for block in blocks if part.unit == "heading" else ():
        if block.kind == "heading" and is_aside_title(text[block.start : block.end]):
            block.level = _BELOW_ALL_HEADINGS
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


def _passage_spans(text: str, blocks: list[Block]) -> Iterator[tuple[int, int, list[Block]]]:
    """Yield the start and the end of each passage, and the blocks that it has or has part of."""
    start = end = blocks[0].line_start
    inside: list[Block] = []
    needs_more = True
    for block in blocks:
        # A list or table stays whole and with its lead-in, up to the larger limit.
        is_attached = block.kind != "paragraph" or "\n\n" not in text[end : block.start]
        limit = _CUT_AT if is_attached else _JOIN_UP_TO
        for piece_start, piece_end in _pieces(text, block):
            if not needs_more and reading_length(text[start:piece_end]) > limit:
                yield start, end, inside
                start, inside = piece_start, []
            inside += [] if inside and inside[-1] is block else [block]
            end, limit = piece_end, _CUT_AT
            needs_more = block.kind in ("heading", "table header")
    yield start, end, inside


def _pieces(text: str, block: Block) -> list[tuple[int, int]]:
    """Return the span of the block, or of each sentence if the block is too long."""
    if reading_length(text[block.start : block.end]) <= _CUT_AT:
        return [(block.line_start, block.end)]
    return [(sentence.start, sentence.end) for sentence in sentences_of(text, block)]
