"""Parse a source's tables, to give each figure its row, column and scale.

A table may be Markdown, or text from a PDF with one row or one cell on each line.
"""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from ...text.layout import find_blocks
from ...text.scales import Scale, parse_scale
from ...text.tables import CELL
from ...text.wording import Token, Wording

_BETWEEN_CELLS = re.compile(r"(?:[\s$€£¥()%*\-–—−]|n/?[am]\b)*", re.IGNORECASE)
_EMPTY_CELL = re.compile(r"(?<!\S)(?:[-–—−]{1,2}|n/?[am])(?=%?(?:\s|$))", re.IGNORECASE)
# Some PDFs give a whole table as one line. A row ends where a capital follows two figures.
_RUN_ON = re.compile(r"([\d)%] [$ ]*\(?\d[\d,.]*(?<![.,])[)%]*) (?=[A-Z][a-z])")
_RULE = re.compile(r"[-|: ]*---[-|: ]*")
_PER_UNIT = re.compile(r"\bper\b|\beps\b|\bpar value|\bprice\b|每|单价", re.IGNORECASE)
_CHANGE = re.compile(r"change|increase|decrease|增减|变动|同比", re.IGNORECASE)
_COLUMN_HEAD = re.compile(r"(?:[A-Z]\w+ \d\d?, ?)?(?:19|20)\d\d|\W*[Cc]hange")
_EARLY_YEAR_END = re.compile(r"\b(?:jan(?:uary)?|feb(?:ruary)?)\b", re.IGNORECASE)
_LONGEST_HEADER = 14  # A line with more words than this and no cells is prose.
_MOST_LINES_WITHOUT_CELLS = 4


@dataclass(eq=False)
class Cell:
    token: Token
    row: "Row"
    position: int
    is_negative: bool
    column: str = ""
    years: frozenset[int] = frozenset()  # A year that ends in January counts under two names.
    scale: Scale = field(default_factory=Scale)

    @property
    def column_mates(self) -> list["Cell"]:
        own = self.row
        rows = (row for row in own.table if row is not own and row.width == own.width)
        return [other for row in rows for other in row.cells if other.position == self.position]

    @property
    def words(self) -> frozenset[str]:
        return self.row.words | _words_of(self.row.section) | _words_of(self.column)


@dataclass(eq=False)
class Row:
    label: str
    table: list["Row"]
    section: str = ""  # This is the last line above without figures, such as "Earnings per share:".
    cells: list[Cell] = field(default_factory=list)
    width: int = 0  # The width counts empty cells too.

    @property
    def words(self) -> frozenset[str]:
        return _words_of(self.label)

    @property
    def has_siblings(self) -> bool:
        """A row without siblings may be only a sentence that ends in a number."""
        return len(self.table) > 1


@dataclass(frozen=True)
class _Line:
    text: str
    start: int
    numbers: list[Token]

    def around(self, token: Token) -> tuple[str, str]:
        return self.text[: max(token.start - self.start, 0)], self.text[token.end - self.start :]


@lru_cache(maxsize=4096)
def _words_of(label: str) -> frozenset[str]:
    return Wording.of(label).content


def without_list_numbers(text: str) -> str:
    characters = list(text)
    for block in find_blocks(text):
        if block.kind == "item" and any(map(str.isalpha, text[block.start : block.end])):
            characters[block.line_start : block.start] = " " * (block.start - block.line_start)
    return "".join(characters)


def parse_cells(wording: Wording, scale: Scale) -> dict[Token, Cell]:
    """Find the numbers that are table cells. `scale` applies until the text gives another."""
    parser = _TableParser(wording, scale)
    for line in _lines(wording):
        parser.read(line)
    parser.end_table()
    return {cell.token: cell for row in parser.rows for cell in row.cells}


def _lines(wording: Wording) -> Iterator[_Line]:
    ends = [token.end - 1 for token in wording.numbers]
    for found in re.finditer(r"[^\n]*\S[^\n]*", _RUN_ON.sub(r"\1\n", wording.plain)):
        first, last = (bisect_left(ends, at) for at in found.span())
        yield _Line(found[0], found.start(), wording.numbers[first:last])


class _TableParser:
    """Reads text line by line, and keeps track of the table that it is in."""

    def __init__(self, wording: Wording, scale: Scale) -> None:
        self.wording = wording
        self.scale = scale
        self.rows: list[Row] = []
        self.table: list[Row] = []
        self.header: list[_Line] = []
        self.labels: list[str] = []  # These are the lines of text since the last cell.
        self.section = ""
        self.columns: list[str] = []

    def read(self, line: _Line) -> None:
        if line.text.lstrip().startswith("|"):
            return self._read_markdown(line)
        if self.columns:
            self.end_table()
        figures = self._figures_at_end(line)
        label = line.around(figures[0])[0] if figures else line.text
        if not any(map(str.isalnum, label)):
            return self._continue_row(line, figures)
        if not figures:
            return self._read_text(line)
        self._start_row(label)
        return self._add_cells(line, figures)

    def end_table(self) -> None:
        if not self.columns:
            self._label_columns()
        self.table, self.header, self.labels, self.columns, self.section = [], [], [], [], ""

    def _figures_at_end(self, line: _Line) -> list[Token]:
        figures: list[Token] = []
        end = len(line.text)
        for token in reversed(line.numbers):
            is_set_apart = _BETWEEN_CELLS.fullmatch(line.text, token.end - line.start, end)
            if not is_set_apart or not token.digits or token.is_in_name or token.value is None:
                break
            figures.insert(0, token)
            end = max(token.start - line.start, 0)
        while figures and (figures[0].year or self._is_day(line, figures[0])):
            figures.pop(0)
        return figures

    def _is_day(self, line: _Line, token: Token) -> bool:
        is_after_word = line.around(token)[0].rstrip()[-1:].isalpha()
        return is_after_word and not token.is_year and self.wording.is_date(token)

    def _read_text(self, line: _Line) -> None:
        scale = parse_scale(line.text)
        is_prose = len(re.findall(r"[^\W\d]+", line.text)) > _LONGEST_HEADER
        has_years = any(token.year for token in line.numbers)
        names_columns = has_years and all(self.wording.is_date(token) for token in line.numbers)
        is_far = len(self.labels) >= _MOST_LINES_WITHOUT_CELLS
        if is_prose or (self.table and (names_columns or is_far)):
            self.end_table()
        self.scale = scale or self.scale
        if not is_prose:
            self.labels.append(line.text.strip())
            if not self.table:
                self.header.append(line)

    def _start_row(self, label: str) -> None:
        label = label.strip(" $€£¥(-−")
        if label[:1].islower() and self.labels:  # The label began on the line above.
            label = f"{self.labels.pop()} {label}"
        # One year above a row is its section, and several are the heads of columns.
        heads = [text for text in self.labels if _COLUMN_HEAD.fullmatch(text)]
        sections = [text for text in self.labels[-2:] if text not in heads or len(heads) == 1]
        self.section = " ".join(sections) or self.section
        self.labels = []
        self._add_row(label)

    def _add_row(self, label: str) -> None:
        row = Row(" ".join(label.split()), self.table, self.section)
        self.table.append(row)
        self.rows.append(row)

    def _continue_row(self, line: _Line, figures: list[Token]) -> None:
        if self.labels and (figures or _EMPTY_CELL.search(line.text)):
            self._start_row(self.labels.pop())
        if self.table and not self.labels:
            self._add_cells(line, figures, has_label=False)

    def _add_cells(self, line: _Line, figures: list[Token], has_label: bool = True) -> None:
        row = self.table[-1]
        done = len(line.around(figures[0])[0].rstrip(" $€£¥(-–—−")) if has_label else 0
        for token in figures:
            row.width += len(_EMPTY_CELL.findall(line.around(token)[0][done:] + "0"))
            self._add_cell(line, token, row.width, self.scale)
            row.width += 1
            done = token.end - line.start
        row.width += len(_EMPTY_CELL.findall(line.text[done:]))

    def _add_cell(self, line: _Line, token: Token, position: int, scale: Scale) -> Cell:
        row = self.table[-1]
        before, after = line.around(token)
        is_bracketed = before.rstrip().endswith("(") and after.lstrip().startswith(")")
        is_negative = is_bracketed or before.endswith(("-", "−"))
        is_per_unit = _PER_UNIT.search(row.label) or (
            _PER_UNIT.search(row.section) and not parse_scale(row.section) and "." in token.digits
        )
        has_own_unit = token.scale or (token.unit and not token.is_money)
        scale = parse_scale(row.label) or (Scale() if is_per_unit else scale)
        cell = Cell(token, row, position, is_negative, scale=Scale() if has_own_unit else scale)
        row.cells.append(cell)
        return cell

    def _label_columns(self) -> None:
        """Label the columns of full rows with years, if the header has one year for each."""
        if not self.table:
            return
        width = Counter(row.width for row in self.table).most_common(1)[0][0]
        years = self._header_years(width)
        ends_early = any(_EARLY_YEAR_END.search(line.text) for line in self.header)
        for row in self.table:
            if row.width == width and not re.search(r"\b(?:19|20)\d\d\b", row.label):
                for cell in row.cells:
                    if cell.position < len(years):
                        year = years[cell.position]
                        cell.column, cell.years = str(year), frozenset([year, year - ends_early])

    def _header_years(self, width: int) -> list[int]:
        dated = [line for line in self.header if any(token.year for token in line.numbers)]
        # A title may give the years too, so the last line alone is tried as well as all of them.
        for lines in (dated, dated[-1:]):
            tokens = [token for line in lines for token in line.numbers if token.year]
            if len(tokens) < 2:
                continue
            header_end = self.header[-1].start + len(self.header[-1].text)
            between = self.wording.plain[tokens[0].end : tokens[-1].start]
            after = self.wording.plain[tokens[-1].end : header_end]
            has_change_last = _CHANGE.search(after) and not _CHANGE.search(between)
            if len(tokens) == width or (has_change_last and len(tokens) == width - 1):
                return [int(token.key) for token in tokens]
        return []

    def _read_markdown(self, line: _Line) -> None:
        if _RULE.fullmatch(line.text):
            return
        pieces = list(CELL.finditer(line.text))
        texts = [piece[0].strip(" *") for piece in pieces]
        if not self.columns:
            self.end_table()
            self.columns = texts or [""]
            self.scale = parse_scale(self.columns[0]) or self.scale
            return
        if texts and not any(texts[1:]):
            self.section = texts[0]
            self.scale = parse_scale(self.section) or self.scale
        self._add_row(texts[0] if texts else "")
        for position, (piece, column) in enumerate(zip(pieces, self.columns, strict=False)):
            start, end = (line.start + at for at in piece.span())
            tokens = [t for t in line.numbers if start < t.end <= end and t.value is not None]
            if position and len(tokens) == 1 and not tokens[0].year:
                cell = self._add_cell(line, tokens[0], position, parse_scale(column) or self.scale)
                cell.column = column
                cell.years = _years_in(column) or _years_in(texts[0])


def _years_in(label: str) -> frozenset[int]:
    years = Wording.of(label).years
    return years | {year - 1 for year in years if _EARLY_YEAR_END.search(label)}
