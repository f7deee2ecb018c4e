"""Mark the paragraphs that are headings, from the PDF's outline or else from their type."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from ...text.scales import parse_scale
from ...text.terms import fold, reading_length
from .paragraphs import Paragraph
from .spans import Row

Outline = Mapping[int, Sequence[tuple[str, int]]]
"""Each page's bookmarks, as their titles and their depths from 0."""

_LOWEST_LEVEL = 6
_LONGEST_HEADING, _MOST_ROWS, _MOST_WORDS_WITH_A_STOP = 160, 3, 9
_LARGER = 1.14
_FULL_PAGE = 600
_SECTION_NUMBER = re.compile(r"[A-Z\d]{1,3}((?:\.\d{1,3})+)\.?\s")
_NOTICE = re.compile(r"(?:note|tip|warning|caution|important|注意|提示|警告|小心)[:：]?", re.I)
_LABEL = re.compile(r"\w+ [\dIVX]+[A-Z]?\.")

_Style = tuple[float, int, bool]  # Of two styles, the one that sorts first is the higher heading.


def mark_headings(pages: Mapping[int, Sequence[Paragraph]], outline: Outline) -> None:
    body_size = _usual_size(row for page in pages.values() for p in page for row in p.rows)[0]
    styled: dict[_Style, list[tuple[int, Paragraph]]] = defaultdict(list)
    for number, paragraphs in pages.items():
        # An appendix may be set in larger type throughout.
        size, letters = _usual_size(row for paragraph in paragraphs for row in paragraph.rows)
        usual = max(size, body_size) if letters > _FULL_PAGE else body_size
        bookmarks = {_bare(title): depth for title, depth in outline.get(number, ())}
        for paragraph in paragraphs:
            if paragraph.is_code or len(paragraph.rows) > _MOST_ROWS:
                continue
            if bookmarks and (depth := bookmarks.pop(_bare(paragraph.text), None)) is not None:
                paragraph.level = min(depth + 1, _LOWEST_LEVEL)
            if paragraph.level or _looks_like_heading(paragraph, usual):
                styled[_style_of(paragraph)].append((number, paragraph))
    _assign_levels(styled, len(pages))


def _assign_levels(styled: Mapping[_Style, list[tuple[int, Paragraph]]], pages: int) -> None:
    """Rank the styles. One that is rare takes the level of the next that is in regular use."""
    level = 1
    for style in sorted(styled):
        found = styled[style]
        bookmarked = Counter(paragraph.level for _, paragraph in found if paragraph.level)
        if bookmarked.total() > len(found) / 2:
            level = bookmarked.most_common(1)[0][0]
        for _, paragraph in found:
            paragraph.level = paragraph.level or level
        if len({number for number, _ in found}) > pages // 25 or bookmarked:
            level = min(level + 1, _LOWEST_LEVEL)


def _usual_size(rows: Iterable[Row]) -> tuple[float, int]:
    letters: Counter[float] = Counter()
    for row in rows:
        letters[round(row.size, 1)] += len(row.text)
    return letters.most_common(1)[0] if letters else (0.0, 0)


def _bare(title: str) -> str:
    """A bookmark often lacks the number that its heading has."""
    return re.sub(r"^[\d.\s]+|\W", "", fold(title))


def _looks_like_heading(paragraph: Paragraph, usual_size: float) -> bool:
    is_larger = paragraph.size > usual_size * _LARGER
    if not (is_larger or (paragraph.is_bold and paragraph.size > usual_size * 0.8)):
        return False
    text = paragraph.text
    if reading_length(text) > _LONGEST_HEADING or sum(map(str.isalpha, text)) < 2:
        return False
    if _NOTICE.fullmatch(text):  # It heads only its own box, and not what follows that.
        return False
    if text[0] in "(（-" or text.endswith((",", ";", "，", "。")) or parse_scale(text):
        return False
    # A warning in bold is a sentence, and has to stay where it can be quoted.
    is_numbered = _LABEL.match(text) and len(text.split()) <= 2 * _MOST_WORDS_WITH_A_STOP
    is_title = text.isupper() or text.istitle()
    is_short_title = is_title and len(text.split()) <= _MOST_WORDS_WITH_A_STOP
    return not text.endswith((".", "!")) or bool(is_numbered or is_short_title)


def _style_of(paragraph: Paragraph) -> _Style:
    number = _SECTION_NUMBER.match(paragraph.text)
    depth = number[1].count(".") if number else 0
    is_major = paragraph.text.isupper() or bool(_LABEL.match(paragraph.text))
    return -round(paragraph.size), depth, not is_major
