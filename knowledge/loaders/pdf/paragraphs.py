"""Join the rows that are not in a table into paragraphs, list items and code."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise

from ...text.terms import reading_length
from .cells import BULLETS, UNFINISHED, is_list_item, join_lines
from .spans import Row

_BULLET = re.compile(rf"[{BULLETS}](?!\d)\s*|[o\-–—]\s+")
_STARTS_ITEM = re.compile(r"[•●▪■◦☐☑☒]|[-–] [A-Z]|第[一二三四五六七八九十百\d]+[条章节]\s")
_ENDS_SENTENCE = re.compile(r"[.!?:。！？：]\W{0,2}$")
_SHORTEST_FULL_LINE = 30


@dataclass
class Paragraph:
    rows: list[Row]
    is_code: bool = False
    follows_closely: bool = False  # It is the next line of an address, a form or a list.
    level: int = 0  # A heading has a level.

    @property
    def text(self) -> str:
        if self.is_code:
            return _code_text(self.rows)
        text = join_lines([_in_writing_order(row) for row in self.rows])
        is_bulleted = (found := _BULLET.match(text)) and (text[0] in "•●▪■◦" or text[1:2] == " ")
        return f"- {text[found.end() :]}" if found and is_bulleted else text

    @property
    def size(self) -> float:
        return self.rows[0].size

    @property
    def is_bold(self) -> bool:
        return all(row.is_bold for row in self.rows)


def into_paragraphs(rows: list[Row], region: list[Row], has_code: bool) -> Iterator[Paragraph]:
    """Group `rows`, which are a part of `region`. With `has_code`, monospaced rows are code."""
    right = max(row.right for row in region)
    spacing = _line_spacing(region, right)
    for is_code, group in groupby(rows, lambda row: has_code and row.is_monospaced):
        run = list(group)
        if is_code:
            yield Paragraph(run, is_code=True)
            continue
        paragraph = Paragraph(run[:1])
        for above, row in pairwise(run):
            is_close = 0 < row.baseline - above.baseline <= spacing * max(row.size, above.size)
            if is_close and _wraps(above, row, right):
                paragraph.rows.append(row)
                continue
            yield paragraph
            ends_paragraph = len(paragraph.rows) > 1 and _ENDS_SENTENCE.search(above.text)
            paragraph = Paragraph([row], follows_closely=is_close and not ends_paragraph)
        yield paragraph


def _line_spacing(rows: list[Row], right: float) -> float:
    """Return the widest spacing within a paragraph, as a multiple of the type's size."""
    full = (pair for pair in pairwise(rows) if pair[0].right > right - 6 * pair[0].size)
    seen = Counter(
        round((row.baseline - above.baseline) / row.size, 1)
        for above, row in full
        if not _ENDS_SENTENCE.search(above.text[-4:])
    )
    usual = max(seen, key=seen.__getitem__, default=1.7)
    return min(max(usual, 1.2), 2.6) * 1.15


def _wraps(above: Row, row: Row, right: float) -> bool:
    """Check whether the line above ended only because this row's first word did not fit."""
    text = row.text
    if (
        abs(above.size - row.size) > 0.12 * row.size
        or is_list_item(row)
        or _STARTS_ITEM.match(text)
    ):
        return False
    first_word = min(len(text.partition(" ")[0]), 20 if text.isascii() else 2) + 2
    room = (right - above.right) / ((row.right - row.left) / len(text))
    is_mid_phrase = text[0].islower() or bool(UNFINISHED.search(above.text[-8:]))
    if above.is_bold != row.is_bold and not is_mid_phrase and room >= first_word:
        return False
    if reading_length(above.text) < _SHORTEST_FULL_LINE:
        return above.text.endswith("\xad") or (room < first_word and text[0].islower())
    if _ENDS_SENTENCE.search(above.text[-4:]):
        return room < first_word and row.left < above.spans[-1].left + row.size
    # An indented block ends its lines before the rest of the page does.
    is_block = len(above.text) > 2 * _SHORTEST_FULL_LINE and above.is_bold == row.is_bold
    return room < first_word + 4 or is_mid_phrase or (is_block and room < first_word + 15)


def _in_writing_order(row: Row) -> str:
    if len(row.spans) == 1 or row.text.isascii():
        return row.text
    leftwards = sum(unicodedata.bidirectional(character) in ("R", "AL") for character in row.text)
    is_right_to_left = leftwards > len(row.text) / 2
    return " ".join(span.text for span in reversed(row.spans)) if is_right_to_left else row.text


def _code_text(rows: list[Row]) -> str:
    """Keep the indentation and the blank lines."""
    left = min(row.left for row in rows)
    lines: list[str] = []
    for above, row in zip([rows[0], *rows], rows, strict=False):
        if row.baseline - above.baseline > 1.9 * row.size:
            lines.append("")
        line = ""
        for span in row.spans:
            column = round((span.left - left) / (span.size * 0.6))
            line = line.ljust(max(column, len(line) + bool(line))) + span.text
        lines.append(line.replace("\xad", "-"))
    return "\n".join(lines)
