"""Lay out a table of a Word report."""

import re
from typing import Any

from docx.oxml.ns import qn

from ..text.terms import reading_length
from .word_markup import paragraph, tag
from .word_styles import TEXT_WIDTH

MOST_COLUMNS = 10
_FIGURE = re.compile(r"[^\w]*\d[\d\W]*[a-zA-Z]{0,3}\W*")
_WIDEST_COLUMN, _PADDING = 42, 3


def column_groups(width: int) -> list[list[int]]:
    """A table too wide for the page goes in parts, each of which repeats the first column."""
    starts = range(1, max(width, 2), MOST_COLUMNS - 1)
    return [[0, *range(start, min(start + MOST_COLUMNS - 1, width))] for start in starts]


def table(rows: list[list[list[Any]]], has_header: bool) -> Any:
    """Each cell is a list of runs. Columns of figures are aligned at their ends."""
    cells = [[paragraph("TableText", *runs) for runs in row] for row in rows]
    columns = [[_text_of(cell) for cell in column] for column in zip(*cells, strict=True)]
    needs = [_room_for(column, has_header) for column in columns]
    widths = [TEXT_WIDTH * need // sum(needs) for need in needs]
    of_figures = [at > 0 and _holds_figures(texts[has_header:]) for at, texts in enumerate(columns)]
    about = [tag("tblStyle", val="ReportTable"), tag("tblW", w=5000, type="pct")]
    about.append(tag("tblLook", val="0620" if has_header else "0600", firstRow=int(has_header)))
    element = tag(
        "tbl", tag("tblPr", *about), tag("tblGrid", *(tag("gridCol", w=w) for w in widths))
    )
    for at, row in enumerate(cells):
        is_header = has_header and at == 0
        line = tag("tr", tag("trPr", tag("cantSplit"), tag("tblHeader") if is_header else None))
        for cell, width, is_figure in zip(row, widths, of_figures, strict=True):
            cell.pPr.extend([tag("keepNext")] * is_header + [tag("jc", val="right")] * is_figure)
            line.append(tag("tc", tag("tcPr", tag("tcW", w=width, type="dxa")), cell))
        element.append(line)
    return element


def _text_of(cell: Any) -> str:
    runs = cell.iterchildren(qn("w:r"))
    return "".join(run.text for run in runs if run.style not in ("FootnoteReference", "Reason"))


def _room_for(column: list[str], has_header: bool) -> int:
    """A header may wrap between its words, and so may a long cell."""
    words = [word for text in column for word in text.split()]
    longest = max(map(reading_length, [*words, *column[has_header:]]), default=0)
    return min(longest, _WIDEST_COLUMN) + _PADDING


def _holds_figures(column: list[str]) -> bool:
    filled = [text for text in column if any(map(str.isalnum, text))]
    return sum(bool(_FIGURE.fullmatch(text[:80])) for text in filled) > len(filled) / 2
