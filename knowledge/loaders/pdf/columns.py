"""Put a page in reading order, by dividing it where its text runs in columns."""

from collections import Counter
from itertools import groupby

from ...text.terms import reading_length
from .spans import Row, Span

_SHORTEST_PROSE = 24
_FEWEST_LINES = 4
_MOST_COLUMNS = 5
_OVERHANG = 5  # Quotation marks may hang out into the gutter by this many points.


def in_reading_order(rows: list[Row], depth: int = 1) -> list[list[Row]]:
    """Return the regions of the page, each of which is read from the top down."""
    for gutter in _gutters(rows) if depth < _MOST_COLUMNS else ():
        regions: list[list[Row]] = []
        undivided: list[Row] = []
        for is_clear, group in groupby(rows, lambda row: _is_clear(row, gutter)):  # noqa: B023
            run = list(group)
            sides = _sides(run, gutter) if is_clear else ([], [])
            if _are_columns(*sides):
                for part in (undivided, *sides):
                    regions += in_reading_order(part, depth + 1)
                undivided = []
            else:
                undivided += run
        if regions:
            return regions + in_reading_order(undivided, depth + 1)
    return [rows] if rows else []


def _is_prose(span: Span) -> bool:
    return reading_length(span.text) >= _SHORTEST_PROSE


def _gutters(rows: list[Row]) -> list[float]:
    """List the places, away from the left margin, at which several lines of prose begin."""
    if len(rows) < _FEWEST_LINES:
        return []
    left, right = min(row.left for row in rows), max(row.right for row in rows)
    spans = (span for row in rows for span in row.spans if span.left > left + (right - left) / 5)
    starts = Counter(int(span.left) - _OVERHANG for span in spans if _is_prose(span))
    return sorted(x for x, count in starts.most_common(3) if count >= _FEWEST_LINES - 1)


def _is_clear(row: Row, gutter: float) -> bool:
    return not any(span.left < gutter < span.right for span in row.spans)


def _sides(rows: list[Row], gutter: float) -> tuple[list[Row], list[Row]]:
    left = [[span for span in row.spans if span.left < gutter] for row in rows]
    right = [row.spans[len(spans) :] for row, spans in zip(rows, left, strict=True)]
    return [Row(spans) for spans in left if spans], [Row(spans) for spans in right if spans]


def _are_columns(left: list[Row], right: list[Row]) -> bool:
    """Tell columns of text from the columns of a table, whose rows are read across."""
    prose = [[s for row in side for s in row.spans if _is_prose(s)] for side in (left, right)]
    if min(map(len, prose)) < _FEWEST_LINES - 1:
        return False
    first, second = sorted(prose, key=lambda spans: spans[0].order)
    written_before = sum(span.order < second[0].order for span in first) / len(first)
    shares = [_share_running_on(side) for side in (left, right)]
    if written_before < 0.9:
        return min(len(left), len(right)) >= _FEWEST_LINES and min(shares) >= 0.6
    level = sum(any(abs(row.baseline - other.baseline) < 0.5 for other in left) for row in right)
    return min(shares) >= 0.15 or level < len(right) / 2


def _share_running_on(rows: list[Row]) -> float:
    """Return the share of the lines that fill the column and stop in the middle of a sentence."""
    firsts = [row.spans[0] for row in rows]
    left, right = min(span.left for span in firsts), max(span.right for span in firsts)
    unfinished = sum(
        _is_prose(span)
        and span.right > right - (right - left) / 4
        and not span.text.endswith((".", "。"))
        and not (following.text[0].isupper() and span.text[0].isupper())
        for span, following in zip(firsts, firsts[1:], strict=False)  # noqa: RUF007
    )
    return unfinished / max(len(rows) - 1, 1)
