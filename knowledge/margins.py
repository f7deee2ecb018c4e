"""What a printed document repeats in its margins, which would otherwise be quoted as its text."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

Pages = Mapping[int, list[str]]
"""The lines of each page that has any, by its number in the file."""

_FEWEST_PAGES = 3
_MARGIN_LINES = 2
_LONGEST_HEADER = 120
_PAGE_NUMBER = re.compile(
    r"[-–— ]*(?:page |第 ?)?(\d{1,4})(?: ?页|(?: of | ?/ ?)\d{1,4})?[-–— ]*", re.IGNORECASE
)
# Past this, numbers that count up page by page are more likely years or tickets.
_MOST_OFFSET = 30


def without_margins(pages: Pages) -> Pages:
    """Page numbers are dropped, and a running header becomes the heading of its page."""
    numbers = {page: dict(_page_numbers(page, lines)) for page, lines in pages.items()}
    offsets = Counter(offset for found in numbers.values() for offset in found)
    offset = _on_most_pages(offsets, pages)
    pages = {
        page: [line for at, line in enumerate(lines) if at != numbers[page].get(offset)]
        for page, lines in pages.items()
    }
    header = _on_most_pages(Counter(lines[0] for lines in pages.values() if lines), pages)
    if header is None or len(header) > _LONGEST_HEADER:
        return pages
    return {
        page: [f"# {header}", *lines[1:]] if lines[:1] == [header] else lines
        for page, lines in pages.items()
    }


def _page_numbers(page: int, lines: list[str]) -> Iterator[tuple[int, int]]:
    """For each line that could be one: how far it is from the page's place, and where it stands."""
    places = range(len(lines))
    for at in (*places[:_MARGIN_LINES], *places[-_MARGIN_LINES:]):
        if (found := _PAGE_NUMBER.fullmatch(lines[at])) and abs(
            int(found[1]) - page
        ) <= _MOST_OFFSET:
            yield int(found[1]) - page, at


def _on_most_pages(counts: Counter[Any], pages: Pages) -> Any:
    needed = max(_FEWEST_PAGES, len(pages) // 2 + 1)
    return next((value for value, count in counts.most_common(1) if count >= needed), None)
