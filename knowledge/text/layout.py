"""Split Markdown or plain text into blocks and sentences, keeping their offsets."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from .citations import CITATION, CITATION_RUN, restore_citations
from .sentence_breaks import find_sentence_ends
from .terms import CJK, reading_length

Kind = Literal["heading", "paragraph", "item", "table header", "row", "code"]

_NUMBERING = (
    r"\d{1,3}[.)](?![!-~])|\d{1,3}[、）]|\d{1,3}．(?!\d)|[(（][\d一二三四五六七八九十]{1,3}[)）]"
    r"|[一二三四五六七八九十]{1,3}、|[①-⑳]"
)
_QUOTE_MARKS = re.compile(r"[\s>]*")
_LIST_MARKERS = re.compile(rf"(?:(?:[-*+](?=\s)|[•·●▪]|{_NUMBERING})\s*)+")
_HEADING_MARKER = re.compile(rf"(#{{1,6}})(?:\s+|(?=[{CJK}]))(?:(?:{_NUMBERING})\s*)?")
_BOLD_LINE = re.compile(rf"\*\*(?:(?:{_NUMBERING})\s*)?[^*.。!！]{{1,80}}\*\*")
_RULE = re.compile(r"(?![| ]*$)[-=*_|: ]{3,}")
_FENCE = re.compile(rf"(?:```|~~~)[`~]* ?(?:{CITATION_RUN.pattern}|[\w+#-]*)")
_FINISHED = re.compile(r"[.!?。！？؟۔।:：]\W{0,3}$")
_UNFINISHED = re.compile(r"(?:[,，、]|\b(?:a|an|the|of|in|on|to|by|for|and|or|not|is|are))$")
_ENDS_IN_CITATION = re.compile(rf"{CITATION.pattern}[.。۔।]?$")
_STOP_THEN_CITATION = re.compile(rf"[.!?。！？؟۔।][\"'”’)*_]{{0,3}} ?{CITATION_RUN.pattern}")
# Code comes first, so that tildes in it are left alone.
_CODE_OR_STRUCK = re.compile(
    r"^ *(```|~~~).*?(?:^ *\1|\Z)|`[^`\n]+`"
    r"|(?P<struck>(?<!~)~~(?![\s~])(?:[^~\n]|\n(?!\n)){1,2000}(?<!\s)~~(?!~)"
    r"|<(?P<tag>del|s|strike)>[^<]{1,2000}</(?P=tag)>)",
    re.DOTALL | re.MULTILINE,
)
_INDEX = re.compile(r"(?<=[\w\])])\[(\d+(?:[,-] ?\d+)*)\]", re.ASCII)
_CLOSING_EMPHASIS = re.compile(r"(?<=[.!?])\*{1,3}(?=\s)")
_WRAPPED_LINE = 64
_LOWEST_HEADING = 7


@dataclass
class Block:
    """A heading, paragraph, list item, table row or line of code."""

    kind: Kind
    line_start: int
    start: int  # The text starts here, after any bullet or heading marker.
    end: int
    level: int = 0  # Only headings have a level.


@dataclass(frozen=True)
class Sentence:
    """A sentence, joined onto one line, with any citation marks that follow it."""

    text: str
    start: int
    end: int
    kind: Kind

    @property
    def is_entry(self) -> bool:
        """Return whether the sentence is part of a list, a table or a code block."""
        return self.kind in ("item", "row", "code")

    @property
    def introduces(self) -> bool:
        """Return whether the sentence introduces a list or table, as "You need:" does."""
        bare = CITATION.sub("", self.text).rstrip("*_ ")
        return self.kind == "table header" or bare.endswith((":", "："))


def without_struck_text(markdown: str) -> str:
    """Take out what is struck through, as in `~~30~~ 14 days`, and keep every line in place."""

    def shown(found: re.Match[str]) -> str:
        return " " + "\n" * found[0].count("\n") if found["struck"] else found[0]

    return _CODE_OR_STRUCK.sub(shown, markdown)


def find_blocks(text: str) -> list[Block]:
    blocks: list[Block] = []
    in_code = False
    above = ""  # This is the previous line, if that line belongs to the last block.
    next_line = 0
    for raw in text.split("\n"):
        line_start, next_line = next_line, next_line + len(raw) + 1
        indent = quoted.end() if (quoted := _QUOTE_MARKS.match(raw)) else 0
        line = raw[indent:].rstrip()
        start, end = line_start + indent, line_start + indent + len(line)
        if _FENCE.fullmatch(line):
            in_code, line = not in_code, ""
        elif not line:
            pass
        elif in_code:
            blocks.append(Block("code", line_start, start, end))
        elif _RULE.fullmatch(line) and not (above and _is_empty_row(blocks, line)):
            if above:
                _apply_underline(blocks[-1], line)
            line = ""
        else:
            block = _classify(line, line_start, start)
            if block.kind == "paragraph" and above and _is_wrapped_line(blocks[-1], above, line):
                blocks[-1].end = end
            else:
                blocks.append(block)
        above = line
    return blocks


def find_sentences(text: str) -> list[Sentence]:
    return [sentence for block in find_blocks(text) for sentence in sentences_of(text, block)]


def sentences_of(text: str, block: Block) -> Iterator[Sentence]:
    body = text[block.start : block.end]
    if block.kind == "code":
        body = _INDEX.sub(r"⟦\1⟧", body)  # In code, `rows[1]` cites nothing.
    is_prose = block.kind in ("paragraph", "item")
    start = 0
    # A defused footnote, like a citation, belongs to the sentence before it.
    for end in _sentence_ends(restore_citations(body)) if is_prose else [len(body)]:
        piece = body[start:end]
        if any(map(str.isalnum, CITATION.sub("", restore_citations(piece)))):
            first = block.start + end - len(piece.lstrip())
            last = block.start + start + len(piece.rstrip())
            yield Sentence(_unwrap(piece), first, last, block.kind)
        start = end


def _classify(line: str, line_start: int, start: int) -> Block:
    end = start + len(line)
    if marker := _HEADING_MARKER.match(line):
        return Block("heading", line_start, start + marker.end(), end, level=len(marker[1]))
    if _BOLD_LINE.fullmatch(line):
        numbering = _LIST_MARKERS.match(line, 2)
        start += numbering.end() if numbering else 0
        return Block("heading", line_start, start, end, level=_LOWEST_HEADING)
    if marker := _LIST_MARKERS.match(line):
        return Block("item", line_start, start + marker.end(), end)
    return Block("row" if line.startswith("|") else "paragraph", line_start, start, end)


def _is_empty_row(blocks: list[Block], line: str) -> bool:
    """Return whether a line of dashes is a row of empty cells, and not the header's rule."""
    if len(blocks) < 2 or not line.startswith("|") or "---" in line:
        return False
    earlier, last = blocks[-2:]
    follows_row = earlier.kind == "row" and earlier.end + 1 == last.line_start
    return last.kind == "row" and (follows_row or earlier.kind == "table header")


def _apply_underline(block: Block, rule: str) -> None:
    if "|" in rule:
        block.kind = "table header"
    elif block.kind == "paragraph" and set(rule) in ({"="}, {"-"}):
        block.kind, block.level = "heading", 1 if "=" in rule else 2


def _is_wrapped_line(block: Block, above: str, line: str) -> bool:
    """Return whether a line continues the block. In notes, each line often stands alone."""
    if block.kind not in ("paragraph", "item"):
        return False
    if CITATION.match(line):
        return True
    ending = above[-40:]
    if _ENDS_IN_CITATION.search(ending):
        return False
    if "=" in above and "=" in line:  # Each step of a calculation is a block.
        return False
    if line[0].islower() or _UNFINISHED.search(ending):
        return True
    return reading_length(above) >= _WRAPPED_LINE and not _FINISHED.search(ending)


def _sentence_ends(prose: str) -> list[int]:
    # Blanking citations keeps each with its sentence, whichever side of the full stop it is on.
    blanked = CITATION_RUN.sub(lambda run: " " * len(run[0]), prose)
    blanked = re.sub(r"\s", " ", _CLOSING_EMPHASIS.sub(lambda mark: " " * len(mark[0]), blanked))
    ends = find_sentence_ends(blanked)
    # After "U.S." or inside a quotation, only the citation shows that the sentence is over.
    for stop in _STOP_THEN_CITATION.finditer(prose):
        following = prose[stop.end() : stop.end() + 2].lstrip()[:1]
        if following.isalnum() and not following.islower():
            ends.add(stop.end())
    blanks = re.compile(" *")
    return sorted({gap.end() for end in ends if (gap := blanks.match(blanked, end))})


def _unwrap(piece: str) -> str:
    lines = " \0".join(line.lstrip("> \t").strip() for line in piece.strip().split("\n"))
    return " ".join(re.sub(rf"(?<=[{CJK}，、；]) \0(?=[{CJK}])|\0", "", lines).split())
