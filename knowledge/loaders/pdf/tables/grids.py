"""Read the tables that are drawn as a grid, whose rules show each cell and each merge exactly."""

from bisect import bisect
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise, takewhile

from ..cells import cell_text, is_figure
from ..spans import Page, Row, Rule, Span
from .table import Column, Table

_NEAR = 3.0  # Rules this close, in points, touch or are one.
_MOST_RULES, _DEEPEST_HEADER = 400, 4


@dataclass(eq=False)
class _Cell:
    spans: list[Span] = field(default_factory=list)

    @property
    def is_figure(self) -> bool:
        return len(self.spans) == 1 and is_figure(self.spans[0])


_Line = list[_Cell]  # A merged cell is the same object in each place that it covers.


def take_ruled_tables(page: Page) -> tuple[list[Row], dict[Span, list[Table]]]:
    """Return the page's rows with a stand-in for each grid, and the tables that each stands for."""
    rows, tables = page.rows, {}
    for uprights in _frames(page):
        top, bottom = min(rule.start for rule in uprights), max(rule.end for rule in uprights)
        left, right = min(rule.at for rule in uprights), max(rule.at for rule in uprights)
        across = page.rules_between(top - _NEAR, bottom + _NEAR)
        across = [rule for rule in across if rule.start < right and rule.end > left]
        ends = (
            [min(rule.start for rule in across), max(rule.end for rule in across)] if across else []
        )
        xs = _distinct([rule.at for rule in uprights] + ends)
        ys = _distinct([top, bottom, *(rule.at for rule in across if not _underlines(rule, xs))])
        lines = _cells(xs, ys, uprights, across) if len(xs) > 2 and len(ys) > 2 else []
        taken = _fill(lines, rows, xs, ys) if lines else set()
        if _is_table(lines):
            stand_in = Span("table", xs[0], xs[-1], top + _NEAR, _NEAR, min(s.order for s in taken))
            tables[stand_in] = [_table(part, xs) for part in _stacked_tables(lines)]
            kept = [[span for span in row.spans if span not in taken] for row in rows]
            rows = [Row(spans) for spans in (*kept, [stand_in]) if spans]
            rows.sort(key=lambda row: row.baseline)
    return rows, tables


def _frames(page: Page) -> list[list[Rule]]:
    """Group the upright rules that horizontal ones connect."""
    if not 0 < len(page.uprights) <= _MOST_RULES or len(page.rules) > _MOST_RULES:
        return []
    frame_of = {upright: [upright] for upright in page.uprights}
    for y, start, end in page.rules:
        touched = [
            upright
            for upright in page.uprights
            if start - _NEAR < upright.at < end + _NEAR
            and upright.start - _NEAR < y < upright.end + _NEAR
        ]
        for upright in touched[1:]:
            if (frame := frame_of[touched[0]]) is not (other := frame_of[upright]):
                frame += other
                frame_of |= dict.fromkeys(other, frame)
    return list({id(frame): frame for frame in frame_of.values()}.values())


def _distinct(places: list[float]) -> list[float]:
    ordered = sorted(places)
    return ordered[:1] + [after for before, after in pairwise(ordered) if after - before > _NEAR]


def _underlines(rule: Rule, xs: list[float]) -> bool:
    return sum(rule.start - _NEAR < x < rule.end + _NEAR for x in xs) < 2


def _cells(
    xs: list[float], ys: list[float], uprights: list[Rule], across: list[Rule]
) -> list[_Line]:
    lines: list[_Line] = []
    for top, bottom in pairwise(ys):
        walls = [rule.at for rule in uprights if rule.start < (top + bottom) / 2 < rule.end]
        ceilings = [rule for rule in across if -_NEAR < rule.at - top <= _NEAR]
        line: _Line = []
        for at, (left, right) in enumerate(pairwise(xs)):
            if lines and not any(rule.start < (left + right) / 2 < rule.end for rule in ceilings):
                line.append(lines[-1][at])
            elif line and not any(-_NEAR < wall - left <= _NEAR for wall in walls):
                line.append(line[-1])
            else:
                line.append(_Cell())
        lines.append(line)
    return lines


def _fill(lines: list[_Line], rows: list[Row], xs: list[float], ys: list[float]) -> set[Span]:
    taken: set[Span] = set()
    for span in (span for row in rows for span in row.spans):
        down, along = bisect(ys, span.baseline - span.size / 3), bisect(xs, span.centre)
        if 0 < down < len(ys) and 0 < along < len(xs):
            lines[down - 1][along - 1].spans.append(span)
            taken.add(span)
    return taken


def _filled(line: _Line) -> list[_Cell]:
    return [cell for cell in dict.fromkeys(line) if cell.spans]


def _is_table(lines: list[_Line]) -> bool:
    """A cell with several figures shows that rows or columns are not all ruled."""
    cells = {cell for line in lines for cell in line}
    crowded = sum(sum(map(is_figure, cell.spans)) > 1 for cell in cells)
    return not crowded and sum(len(_filled(line)) > 1 for line in lines) > 1


def _has_figures(line: _Line) -> bool:
    return any(cell.is_figure for cell in line[1:])


def _is_title(line: _Line) -> bool:
    return line[0] is line[-1]


def _stacked_tables(lines: list[_Line]) -> Iterator[list[_Line]]:
    """Divide a grid wherever words stand in all the columns that have held figures."""
    part: list[_Line] = []
    for line in filter(_filled, lines):
        last = next((one for one in reversed(part) if not _is_title(one)), [])
        under = [cell for cell, above in zip(line, last, strict=False) if above.is_figure]
        is_header = len(_filled(line)) > 1 and under and all(cell.spans for cell in under)
        is_marked = not line[0].spans or _is_title(part[-1] if part else line) or _is_bold(line)
        if is_header and is_marked and _has_figures(last) and not _has_figures(line):
            titles = [*takewhile(_is_title, reversed(part))][::-1]
            yield part[: len(part) - len(titles)]
            part = titles
        part.append(line)
    yield part


def _is_bold(line: _Line) -> bool:
    return all(span.is_bold for cell in line for span in cell.spans)


def _table(lines: list[_Line], xs: list[float]) -> Table:
    titles = [*takewhile(_is_title, lines[:-1])]
    lines = lines[len(titles) :]
    places = [
        at for at in range(len(xs) - 1) if not at or any(n[at] is not n[at - 1] for n in lines)
    ]
    is_marked = _is_bold(lines[0]) and not _is_bold(lines[-1])
    has_header = len(lines) > 1 and len(_filled(lines[0])) > 1 - (not lines[0][0].spans)
    has_header = has_header and not _has_figures(lines[0])
    is_sure = is_marked or any(map(_has_figures, lines[1:]))
    depth = int(has_header and (is_sure or len(places) > 2))
    while 0 < depth < min(_DEEPEST_HEADER, len(lines) - 1) and _divides(
        *lines[depth - 1 : depth + 1]
    ):
        depth += 1
    header = [_name([line[at] for line in lines[:depth]]) for at in places]
    rows = [
        # A cell that is merged down is repeated in each row. One merged across is written once.
        ["" if at and line[at] is line[at - 1] else cell_text(line[at].spans) for at in places]
        for line in lines[depth:]
    ]
    columns = [Column(xs[at], xs[at + 1]) for at in places]
    notes = [cell_text(line[0].spans) for line in titles]
    return Table(header, rows, columns, notes, is_header_guessed=not is_sure)


def _divides(above: _Line, line: _Line) -> bool:
    """Check whether a row names the columns under a merged cell of the header."""
    pairs = zip(pairwise(above), pairwise(line), strict=True)
    splits = any(a is b and a.spans and c is not d for (a, b), (c, d) in pairs)
    return splits and not _has_figures(line)


def _name(cells: _Line) -> str:
    return " ".join(cell_text(cell.spans) for cell in _filled(cells))
