"""Find the runs of rows that are tables, from how their spans line up. Rules are not needed."""

from collections.abc import Iterator
from itertools import combinations

from ....text.scales import parse_scale
from ..cells import HAS_YEAR, has_figures, is_figure, is_list_item, is_year
from ..spans import Page, Row, Span

# These distances are multiples of the type's size.
_WIDEST_GAP, _WIDEST_HEADER_GAP, _NEXT_LINE = 5.0, 2.6, 1.5
_WIDEST_TEXT_GAP = 3.4
_MOST_LONE_LINES = 12
_ALIGNED = 2.5


def find_tables(rows: list[Row], page: Page, has_code: bool) -> Iterator[tuple[int, int]]:
    """Yield the index of each table's first row, and of the row after its last."""
    at = floor = 0
    while at < len(rows):
        end = _end_of_table(rows, at) if _has_cells(rows[at]) and not _is_title(rows, at) else at
        start = _start_of_header(rows, at, end, floor, page) if end > at else at
        is_code = has_code and all(row.is_monospaced for row in rows[at:end])
        if not is_code and _is_table(rows[start:end]):
            yield start, end
            at = floor = end
        else:
            at += 1


def overlap(one: Span, other: Span) -> float:
    return min(one.right, other.right) - max(one.left, other.left)


def _has_cells(row: Row) -> bool:
    return len(row.spans) > 1 + is_list_item(row)


def _is_title(rows: list[Row], at: int) -> bool:
    """A title may have a date or a unit beside it, but is larger than the table under it."""
    return at + 1 < len(rows) and rows[at].spans[0].size > 1.4 * rows[at + 1].size


def _end_of_table(rows: list[Row], start: int) -> int:
    widest, left, end = rows[start], rows[start].left, start + 1
    figures = [span for span in widest.spans[1:] if is_figure(span)]
    for at in range(start + 1, len(rows)):
        row, above = rows[at], rows[at - 1]
        gap = (row.baseline - above.baseline) / row.size
        if gap > _WIDEST_GAP or (figures and _starts_header(rows, at, figures, left)):
            break
        if not figures and _follows_records(rows[start:at], row):
            break
        if _has_cells(row) or _is_lone_figure(row, widest):
            if not has_figures(row) and _is_prose(row, widest):
                break
            if has_figures(row) and not figures:
                widest = row  # A header's cells may span columns, but figures do not.
            widest = max(widest, row, key=lambda one: (has_figures(one), len(one.spans)))
            figures = [span for span in widest.spans[1:] if is_figure(span)]
            left, end = min(left, row.left), at + 1
        elif _is_prose(row, widest) and not _is_long_label(rows, at):
            break
        elif at == end and gap <= _NEXT_LINE and _finishes_cell(row, above, widest):
            end = at + 1
        elif at - end >= _MOST_LONE_LINES / (1 if figures else 2) or (
            not figures and gap > _WIDEST_TEXT_GAP
        ):
            break
    return end


def _follows_records(above: list[Row], row: Row) -> bool:
    """Check for bold type again, after a bold header and the plain rows of words under it."""
    if not (row.is_bold and above[0].is_bold) or (
        not _has_cells(row) and row.size <= above[-1].size
    ):
        return False
    return sum(_has_cells(one) and not any(s.is_bold for s in one.spans) for one in above) > 1


def _is_lone_figure(row: Row, widest: Row) -> bool:
    """Check for a total that has no label."""
    span = row.spans[0]
    return is_figure(span) and any(overlap(span, cell) > 0 for cell in widest.spans[1:])


def _is_prose(row: Row, widest: Row) -> bool:
    """Check for words that start at the left of the table and run on through its columns."""
    first, second = widest.spans[:2]
    span = row.spans[is_list_item(row)]
    starts_left = span.left < first.right and span.right > second.left + row.size / 2
    crossed = sum(overlap(span, cell) > 0 for cell in widest.spans)
    is_under_header = not has_figures(widest) and span.left > first.left - 4 * row.size
    is_header = is_under_header and (len(row.spans) > 1 or parse_scale(span.text))
    return starts_left and crossed > 1 and not (is_header and len(span.text) < 60)


def _is_long_label(rows: list[Row], at: int) -> bool:
    """A label that is written across the table is one line, with figures straight after it."""
    following = rows[at + 1 : at + 2]
    is_sentence = rows[at].text.endswith((".", "。"))
    is_close = following and following[0].baseline - rows[at].baseline < 2 * rows[at].size
    return bool(is_close) and has_figures(following[0]) and not is_sentence


def _finishes_cell(row: Row, above: Row, widest: Row) -> bool:
    span = row.spans[0]
    is_in_later_column = span.left > widest.spans[0].right
    is_written_within = any(span.order < other.order for other in above.spans)
    return is_in_later_column or is_written_within or span.text[0].islower()


def _starts_header(rows: list[Row], at: int, figures: list[Span], left: float) -> bool:
    """Check for words above the columns of figures, which name them anew."""
    row, above = rows[at], rows[at - 1]
    zone = figures[0].left - 2 * row.size, figures[-1].right + row.size
    names = [span for span in row.spans if zone[0] < span.centre < zone[1]]
    if not names or has_figures(row) or is_figure(names[0]) or names[0].left < left + row.size:
        return False
    has_label = row.left < left + 6 * row.size and not parse_scale(row.spans[0].text)
    years = [int(span.text[:4]) for span in names if is_year(span)]
    if len(years) > 1 and (abs(years[0] - years[1]) == 1 or row.is_bold or not has_label):
        return True
    is_apart = row.baseline - above.baseline > 1.75 * row.size
    if not any(overlap(span, figure) > 0 for span in names for figure in figures):
        return is_apart and row.is_bold
    is_written_within = any(names[0].order < span.order for span in above.spans)
    if has_label:
        is_dated = sum(bool(HAS_YEAR.search(span.text)) for span in names) > 1
        is_marked = is_dated or all(span.is_bold for span in names)
        return is_marked and (is_apart or not has_figures(above))
    return not is_written_within and (is_apart or row.is_bold or not names[0].text[0].islower())


def _start_of_header(rows: list[Row], start: int, end: int, floor: int, page: Page) -> int:
    """Take in the lines above the table that stand over its columns, but not its title."""
    widest = max(rows[start:end], key=lambda row: (has_figures(row), len(row.spans)))
    left, right = min(row.left for row in rows[start:end]), widest.right
    labels = [row.spans[0] for row in rows[start:end] if row.left < widest.spans[1].left]
    values_start = min(max(span.right for span in labels), widest.spans[1].left - 4 * widest.size)
    for at in range(start - 1, max(floor, start - 10) - 1, -1):
        row = rows[at]
        if rows[at + 1].baseline - row.baseline > _WIDEST_HEADER_GAP * row.size or start - at > 3:
            break
        is_centred = abs((row.left + row.right) - (left + right)) < 3 * row.size
        under = page.rules_between(row.baseline - 1, rows[at + 1].baseline - row.size / 2)
        is_ruled = any(left + 4 * row.size < rule.start < row.left + 1 for rule in under)
        if (row.left > values_start - row.size and (is_ruled or not is_centred)) or (
            is_ruled and row.left > left + 4 * row.size
        ):
            start = at
        elif row.right > widest.spans[1].left:
            break
    return start


def _is_table(rows: list[Row]) -> bool:
    """Justified prose can have wide gaps too, but they do not line up from row to row."""
    with_cells = [row for row in rows if _has_cells(row)]
    if any(sum(map(is_figure, row.spans[1:])) > 1 for row in with_cells):
        return True
    if any(map(has_figures, with_cells)) and len(rows) > 1:
        return True
    if all(row.spans[0].text.endswith((":", "：")) for row in with_cells):
        return False  # These are the fields of a form, which have no header.
    lined_up = sum(
        all(any(_are_aligned(span, other) for other in wider.spans) for span in narrower.spans)
        for pair in combinations(with_cells[:6], 2)
        for narrower, wider in [sorted(pair, key=lambda row: len(row.spans))]
    )
    return lined_up >= max(1, len(with_cells[:6]) - 2)


def _are_aligned(one: Span, other: Span) -> bool:
    edges = (one.left - other.left, one.right - other.right, one.centre - other.centre)
    return min(map(abs, edges)) <= max(_ALIGNED, one.size / 2)
