"""Take running headers, footers and page numbers out of the pages, so that nothing quotes them."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import pairwise
from math import inf
from statistics import median

from ...text.navigation import is_navigation_title
from ...text.scales import parse_scale
from .spans import Page, Row

_FEWEST_PAGES = 3
_MARGIN_SHARE = 0.2
# A row is in a margin if the gap beside it is this many times its size, or the usual gap.
_SIZES, _USUAL_GAPS = 1.3, 2.5
_OUTER_ROWS = 3
_LONGEST_HEADER = 160
# Numbers that are further ahead of the page's position are probably years or ticket numbers.
_MOST_OFFSET = 30
_NUMBER = re.compile(r"(?<![\d.,])\d{1,4}(?![.,]?\d)")
_ROMAN = re.compile(r"^[ivxl]{1,7}\b|\b[ivxl]{1,7}$")
_PAGE_NUMBER = re.compile(r"(?:page |第 ?|[A-Z]-)?\0(?: ?页|(?: of | ?/ ?)\d+)?", re.IGNORECASE)

_Place = tuple[int, Row]


def strip_margins(pages: Mapping[int, Page]) -> dict[int, str]:
    """Remove the rows that recur in the margins, and return each page's running header.

    Recurring words stay where they first appear, since they may be the document's title.
    """
    places: dict[tuple[bool, str, int | None], list[_Place]] = defaultdict(list)
    for number, page in pages.items():
        for is_head, row in _margin_rows(page):
            for text, offset in _patterns(row.text, number):
                places[is_head, text, offset].append((number, row))
    headers: dict[int, str] = {}
    for (is_head, text, offset), found in places.items():
        if not _recurs(found) or (offset is None and text.isdigit()):
            continue
        words = _PAGE_NUMBER.sub("", text).strip(" |-–—·")
        has_words = any(map(str.isalnum, words))
        for number, row in found[has_words:]:
            pages[number].rows = [other for other in pages[number].rows if other is not row]
            if is_head and has_words and not is_navigation_title(words):
                headers[number] = f"{headers.get(number, '')} {words}".strip()
    return headers


def _recurs(places: list[_Place]) -> bool:
    """Left and right pages often have different headers, so every second page is enough."""
    near = sum(0 < after[0] - before[0] <= 2 for before, after in pairwise(places))
    return near >= max(_FEWEST_PAGES - 1, len(places) / 2)


def _patterns(text: str, page_number: int) -> Iterator[tuple[str, int | None]]:
    """Yield the text as it is, and once for each number in it that could be the page's."""
    yield text, None
    for found in _NUMBER.finditer(text):
        if (offset := int(found[0]) - page_number) <= _MOST_OFFSET:
            yield f"{text[: found.start()]}\0{text[found.end() :]}", offset
    if _ROMAN.search(text):  # Front matter is numbered so.
        yield _ROMAN.sub("\0", text), 0


def _margin_rows(page: Page) -> Iterator[tuple[bool, Row]]:
    """Yield the first and last rows that stand apart from the body, and which end they are at."""
    rows = page.rows
    gaps = [below.baseline - below.size - above.baseline for above, below in pairwise(rows)]
    usual = max(median(gaps[1:-1] or [inf]), 1)
    for is_head, outer, beside in ((True, rows, gaps), (False, rows[::-1], gaps[::-1])):
        count = 0
        for at, (row, gap) in enumerate(zip(outer[:_OUTER_ROWS], beside, strict=False)):
            inset = row.baseline if is_head else page.height - row.baseline
            # Web pages that were printed have their footer wherever the text ends.
            is_near_edge = inset <= _MARGIN_SHARE * page.height or not (is_head or at)
            if not is_near_edge or not _could_be_furniture(row):
                break
            if gap >= min(_SIZES * row.size, _USUAL_GAPS * usual):
                count = at + 1
        yield from ((is_head, row) for row in outer[:count])


def _could_be_furniture(row: Row) -> bool:
    """A sentence, a unit or a table's header says something about its own page."""
    is_sentence = row.text.endswith((".", "!", "。", "！")) and row.text.count(" ") != 1
    is_long = len(row.text) > _LONGEST_HEADER or len(row.spans) > 3
    return not (is_sentence or is_long or parse_scale(row.text))
