"""Arrange the rows of a table into columns, and join the lines of cells that wrap."""

import re
from itertools import pairwise
from math import inf

from ....text.scales import parse_scale
from ....text.terms import reading_length
from ..cells import HAS_YEAR, UNFINISHED, cell_text, has_figures, is_figure, is_year
from ..spans import Page, Row, Span
from .columns import find_columns, place
from .headers import name_columns
from .table import Column, Table

_NEXT_LINE = 1.5
_MID_PHRASE = re.compile(r"[a-zà-ÿа-я]|\((?![ivx]+\))[a-z]{3}")
_NOTE_MARK = re.compile(r"\(\d\)")
_DEEPEST_HEADER, _LONGEST_NAME = 13, 90


_Cells = dict[int, list[Span]]


def read_table(rows: list[Row], page: Page) -> Table:
    depth = _header_depth(rows, page)
    notes = [row for row in rows[: depth + 1] if _is_unit_line(row)]
    head = [row for row in rows[:depth] if row not in notes]
    body = [row for row in rows[depth:] if row not in notes]
    columns = find_columns(body, head)
    header = name_columns(head, body[0], columns, page)
    records = _join_wrapped(body, [place(row, columns) for row in body], columns, page)
    texts = [[cell_text(cells.get(at, [])) for at in range(len(columns))] for cells in records]
    is_guessed = not any(row.is_bold for row in head) and not any(map(has_figures, body))
    return Table(header, texts, columns, [row.text for row in notes], is_guessed)


def _is_unit_line(row: Row) -> bool:
    text = row.text
    is_whole = text.count("(") == text.count(")") and not has_figures(row)
    is_unit = text.startswith("单位") or (text[0] in "(（" and bool(parse_scale(text)))
    return len(row.spans) == 1 and is_whole and is_unit


def _header_depth(rows: list[Row], page: Page) -> int:
    """Count the rows of the header: those above the figures, unless type or rules end it sooner."""
    with_figures = (at for at, row in enumerate(rows) if has_figures(row))
    first_figures = next((at for at in with_figures if not _ends_names(rows, at)), None)
    left = min(row.left for row in rows)
    labels_end = min(row.spans[0].right for row in rows if row.left < left + 1)
    above = rows[
        : min(first_figures if first_figures is not None else len(rows) - 1, _DEEPEST_HEADER)
    ]
    figures = [] if first_figures is None else rows[first_figures].spans[1:]
    figures_start = next((span.left - 3 * span.size for span in figures if is_figure(span)), 0)
    depth = 0
    for at, row in enumerate(above):
        is_written_later = figures and row.spans[0].order > rows[len(above)].spans[0].order
        if depth and (is_written_later and at == len(above) - 1 and len(row.spans) == 1):
            return depth
        if depth and _is_first_record(row, rows[depth - 1], labels_end, page):
            return depth
        is_over_values = len(row.spans) > 1 or row.left > labels_end + 2 * row.size
        if is_over_values and (row.right > figures_start or row.is_bold or parse_scale(row.text)):
            depth = at + 1
    has_prose = any(len(span.text) > _LONGEST_NAME for row in rows[:depth] for span in row.spans)
    if first_figures is not None and first_figures <= _DEEPEST_HEADER / (1 + has_prose):
        return depth
    if rows[0].is_bold:
        return min(next((at for at, row in enumerate(rows) if not row.is_bold), 1), len(rows) - 1)
    return int(len(rows[0].spans) > 2)


def _ends_names(rows: list[Row], at: int) -> bool:
    """The last line of a name that wraps can look like a figure, as the "2" of "Level 2" does."""
    figures = [span for span in rows[at].spans[1:] if is_figure(span)]
    if not 0 < at < len(rows) - 1:
        return False
    if rows[at - 1].is_bold and all(s.is_bold and _NOTE_MARK.fullmatch(s.text) for s in figures):
        return 2 * len(figures) <= len(rows[at].spans)
    return 2 * len(figures) < len(rows[at].spans) and all(
        any(
            0 < span.order - name.last_order <= 4 and name.left < span.centre < name.right
            for name in rows[at - 1].spans
        )
        for span in figures
    )


def _is_first_record(row: Row, above: Row, labels_end: float, page: Page) -> bool:
    """`above` is the last row that is known to belong to the header."""
    is_labelled = len(row.spans) > 1 and row.left < labels_end
    if not is_labelled or parse_scale(row.text) or HAS_YEAR.search(row.spans[-1].text):
        return False
    if is_year(above.spans[-1]) and all(span.text[0].isdigit() for span in row.spans[1:]):
        return True  # These are amounts with words, such as "5 years".
    if above.spans[-1].is_bold and not row.spans[-1].is_bold:
        return True
    is_under_names = len(above.spans) >= len(row.spans) and above.left < labels_end
    return is_under_names and not row.is_bold and _is_ruled_off(above, row, page)


def _is_ruled_off(above: Row, row: Row, page: Page) -> bool:
    """Check for a rule under the whole of a row. One under some words only is an underline."""
    rules = page.rules_between(above.baseline, row.baseline - row.size / 2)
    start, end = min(above.left, row.left), max(above.right, row.right)
    return any(rule.start < start - 0.5 and rule.end > end + 0.5 for rule in rules)


def _join_wrapped(
    rows: list[Row], placed: list[_Cells], columns: list[Column], page: Page
) -> list[_Cells]:
    is_ruled = [_is_ruled_off(above, row, page) for above, row in pairwise(rows)]
    # If a program wrote the table column by column, its order says nothing about the rows.
    by_rows = any(
        max(span.order for span in above.spans) < min(span.order for span in row.spans)
        for above, row in pairwise(rows)
    )
    steps = [
        row.baseline - above.baseline
        for above, row in pairwise(rows)
        if has_figures(above) and has_figures(row)
    ]
    # Lines that are closer than any two rows, or that have neighbours centred beside them, are one.
    tight = max(min(steps, default=0) * 0.9, rows[0].size * 0.95)
    records = [placed[0]]
    for at, cells in enumerate(placed[1:], 1):
        record, gap = records[-1], (rows[at].baseline - rows[at - 1].baseline) / rows[at].size
        following = placed[at + 1] if at + 1 < len(placed) else {}
        is_apart = is_ruled[at - 1] or _clash(record, cells) or gap > 2 * _NEXT_LINE
        is_within = by_rows and _is_written_within(record, cells)
        is_within = is_within and (len(cells) == 1 or _has_wrapped_cell(record, cells, columns))
        opens_next = by_rows and 0 not in cells and _is_written_within(cells, following)
        below = rows[at + 1].baseline - rows[at].baseline if following else inf
        # After a finished row, a line that is nearer to the next one starts that one's label.
        opens_next |= has_figures(rows[at - 1]) and below < 0.85 * gap * rows[at].size
        is_close = gap <= _NEXT_LINE and not opens_next
        is_tight = is_close and gap * rows[at].size < tight and not _opens_section(record)
        if not is_apart and (
            is_within or is_tight or (is_close and _continues(record, cells, following, columns))
        ):
            for column, spans in cells.items():
                record.setdefault(column, []).extend(spans)
        else:
            records.append(cells)
        if len(records) > 1 and _is_centred_between(*records[-2:]):
            rest = records.pop()
            records[-1] = rest | {0: records[-1][0] + rest[0]}
    return records


def _is_centred_between(above: _Cells, record: _Cells) -> bool:
    """Check for figures that stand halfway between the two lines of their label."""
    if list(above) != [0] or 0 not in record or len(record) < 2 or _opens_section(above):
        return False
    first, second, figure = above[0][-1], record[0][0], record[max(record)][0]
    halves = figure.baseline - first.baseline, second.baseline - figure.baseline
    return (
        min(halves) > 0 and abs(halves[0] - halves[1]) < 1 and sum(halves) < first.size * _NEXT_LINE
    )


def _opens_section(record: _Cells) -> bool:
    return list(record) == [0] and record[0][-1].text.endswith((":", "："))


def _clash(record: _Cells, cells: _Cells) -> bool:
    """Two figures in one column are two rows."""
    both = [(record[at][-1], spans[0]) for at, spans in cells.items() if at and at in record]
    return any(all(is_figure(span) or is_year(span) for span in pair) for pair in both)


def _is_written_within(record: _Cells, cells: _Cells) -> bool:
    last = max(span.order for spans in record.values() for span in spans)
    return any(spans[0].order < last for spans in cells.values())


def _has_wrapped_cell(record: _Cells, cells: _Cells, columns: list[Column]) -> bool:
    """Check that two lines of several cells each are not simply two rows."""
    shared = [(record[at][-1], cells[at][0], columns[at]) for at in cells if at in record]
    return len(shared) < 2 or any(
        (span.text[0].islower() and not above.text[0].islower())
        or UNFINISHED.search(above.text)
        or (reading_length(above.text) > 10 and _is_full(above, span, column.right))
        for above, span, column in shared
    )


def _is_full(above: Span, span: Span, right: float) -> bool:
    """Check that the first word of a line would not have fitted on the line above."""
    first_word = (span.right - span.left) * len(span.text.split()[0]) / len(span.text)
    return above.right + first_word > right


def _continues(record: _Cells, cells: _Cells, following: _Cells, columns: list[Column]) -> bool:
    """Judge from the words and their places whether a line belongs to the row above it."""
    if 0 not in cells:
        return not any(is_figure(spans[0]) for spans in cells.values())
    if 0 not in record:
        return False
    above, label = record[0][-1], cells[0][0]
    starts_mid_phrase = _MID_PHRASE.match(label.text) and not above.text[0].islower()
    if starts_mid_phrase and UNFINISHED.search(above.text):
        return True
    if len(record) > 1:
        opens_next = 0 in following and following[0][0].text[0].islower()
        return len(cells) == 1 and bool(starts_mid_phrase) and not opens_next
    if _opens_section(record) or above.is_bold != label.is_bold:
        return False
    is_full = _is_full(above, label, max(columns[0].right, columns[-1].right * 0.4))
    is_open = above.text.count("(") > above.text.count(")") or UNFINISHED.search(above.text)
    return bool(starts_mid_phrase or is_open or (is_full and not above.is_bold))
