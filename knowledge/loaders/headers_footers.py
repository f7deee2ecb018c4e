"""Detect running headers and page numbers in a PDF, so that answers do not quote them."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise
from math import inf
from statistics import median
from typing import Any

Band = tuple[float, float]
"""A band is the bottom and top of some text, measured from the foot of the page."""

_FEWEST_PAGES = 3
_MARGIN_SHARE = 0.2
# A line is in the margin if the gap beside it is this many line heights, or this many usual gaps.
_HEIGHTS, _USUAL_GAPS = 2, 3
_OUTER_LINES = 2
_LONGEST_HEADER = 120
_PAGE_NUMBER = re.compile(
    r"[-–— ]*(?:page |第 ?)?(\d{1,4})(?: ?页|(?: of | ?/ ?)\d{1,4})?[-–— ]*", re.IGNORECASE
)
# Numbers that differ from the page's position by more are probably years or ticket numbers.
_MOST_OFFSET = 30


@dataclass(frozen=True)
class Page:
    lines: list[str]
    margins: Mapping[str, str]  # This maps "head" and "foot" to the text in those margins.

    def is_in_margin(self, margin: str, line: str) -> bool:
        in_margin = " ".join(self.margins.get(margin, "").split())
        return f" {' '.join(line.split())} " in f" {in_margin} "


def find_margin_bands(texts: Iterable[Band], page: Band) -> dict[str, Band]:
    """Find the top and bottom lines that lie near the page's edge and apart from the body."""
    rows: list[Band] = []
    for bottom, top in sorted(texts):
        if rows and bottom < rows[-1][1]:
            rows[-1] = (rows[-1][0], max(top, rows[-1][1]))
        else:
            rows.append((bottom, top))
    if len(rows) < 2:
        return {}
    gaps = [above[0] - below[1] for below, above in pairwise(rows)]
    usual = median(gaps[1:-1] or [inf])
    ends = {
        "foot": (rows[0], gaps[0], rows[0][1] - page[0]),
        "head": (rows[-1], gaps[-1], page[1] - rows[-1][0]),
    }
    return {
        margin: row
        for margin, (row, gap, inset) in ends.items()
        if gap >= min(_HEIGHTS * (row[1] - row[0]), _USUAL_GAPS * usual)
        and inset <= _MARGIN_SHARE * (page[1] - page[0])
    }


def strip_headers_footers(pages: Mapping[int, Page]) -> Iterator[tuple[int, list[str]]]:
    """Drop page numbers, and turn a running header into the heading of each page."""
    numbers = {n: dict(_page_number_candidates(n, page)) for n, page in pages.items()}
    numbering = _value_on_most_pages(
        (way for found in numbers.values() for way in found), len(pages)
    )
    kept = {
        n: [line for at, line in enumerate(page.lines) if at != numbers[n].get(numbering)]
        for n, page in pages.items()
    }
    headers = {n: lines[0] for n, lines in kept.items() if lines and _is_header(lines[0], pages[n])}
    running = _value_on_most_pages(headers.values(), len(pages))
    for n, lines in kept.items():
        yield n, [f"# {running}", *lines[1:]] if running and headers.get(n) == running else lines


def _page_number_candidates(number: int, page: Page) -> Iterator[tuple[tuple[str, int], int]]:
    """Yield `((margin, offset), line index)` for each line that could be the page number."""
    places = range(len(page.lines))
    for at in (*places[:_OUTER_LINES], *places[-_OUTER_LINES:]):
        found = _PAGE_NUMBER.fullmatch(page.lines[at])
        if found and abs(offset := int(found[1]) - number) <= _MOST_OFFSET:
            yield from (((m, offset), at) for m in page.margins if page.is_in_margin(m, found[0]))


def _is_header(line: str, page: Page) -> bool:
    """Accept only titles. A sentence in the margin stays in the text, where it can be quoted."""
    is_title = len(line) <= _LONGEST_HEADER and not line.endswith((".", "!", "。", "！"))
    return is_title and page.is_in_margin("head", line)


def _value_on_most_pages(values: Iterable[Any], pages: int) -> Any:
    needed = max(_FEWEST_PAGES, pages // 2 + 1)
    return next((value for value, count in Counter(values).most_common(1) if count >= needed), None)
