"""Find a table's columns from where its cells stand, and put each cell in one."""

from itertools import pairwise

from ..cells import has_figures, is_figure
from ..spans import Row, Span
from .table import Column


def find_columns(body: list[Row], head: list[Row]) -> list[Column]:
    """The fullest rows set the columns, and the other rows widen them or add to them."""
    columns: list[Column] = []
    for at in sorted(
        range(len(body)), key=lambda n: (not has_figures(body[n]), -len(body[n].spans))
    ):
        for span in body[at].spans:
            touched = [column for column in columns if column.overlap(span) > 0]
            if not touched:
                columns.append(column := Column(span.left, span.right))
            elif len(touched) == 1 and at not in touched[0].rows:
                column = touched[0]
                column.left, column.right = (
                    min(column.left, span.left),
                    max(column.right, span.right),
                )
            else:
                continue
            column.rows.add(at)
            column.figures += is_figure(span)
    columns.sort(key=lambda column: column.left)
    names = max(reversed(head), key=lambda row: len(row.spans)).spans if head else []
    return _with_empty_columns(_without_splits(columns, names), names)


def nearest(span: Span, columns: list[Column]) -> int:
    return max(range(len(columns)), key=lambda at: columns[at].overlap(span))


def place(row: Row, columns: list[Column]) -> dict[int, list[Span]]:
    cells: dict[int, list[Span]] = {}
    for span in row.spans:
        touched = (at for at, column in enumerate(columns) if column.overlap(span) > 0)
        # Words that run across several columns belong to the one where they start.
        at = nearest(span, columns) if is_figure(span) else next(touched, nearest(span, columns))
        cells.setdefault(at, []).append(span)
    return cells


def _without_splits(columns: list[Column], names: list[Span]) -> list[Column]:
    """Join columns that are one in truth, as when dashes are centred and figures are not."""
    for before, after in pairwise(columns):
        named = {nearest(name, columns) for name in names}
        are_both_named = {columns.index(before), columns.index(after)} <= named
        is_label_and_figure = before is columns[0] and after.figures and not before.figures
        if not (before.rows & after.rows or are_both_named or is_label_and_figure):
            rows, figures = before.rows | after.rows, before.figures + after.figures
            joined = Column(before.left, after.right, rows, figures)
            rest = [joined if one is before else one for one in columns if one is not after]
            return _without_splits(rest, names)
    return columns


def _with_empty_columns(columns: list[Column], names: list[Span]) -> list[Column]:
    """A name with no cells under it is a column too, or its neighbours' names would shift."""
    if len(names) <= len(columns):
        return columns
    apart = [name for name in names if all(column.overlap(name) <= 0 for column in columns)]
    apart.sort(key=lambda name: columns[nearest(name, columns)].overlap(name))
    added = [Column(name.left, name.right) for name in apart[: len(names) - len(columns)]]
    return sorted(columns + added, key=lambda column: column.left)
