"""Split a passage into its sentences and rows, each with the figures that it states."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

from ..search.passages import Passage
from ..text.citations import defuse_citations
from ..text.layout import Sentence, find_sentences
from ..text.scales import parse_scale
from ..text.tables import cells_of
from ..text.wording import Wording
from ..verify.sources.source import Source
from ..verify.sources.tables import Cell, Row
from .figure_reading import find_figures
from .figures import SHARE, Figure, measured
from .periods import Period
from .vocabulary import MEASURES, MOVEMENT, Terms, terms_of

_IN_PER_CENT = re.compile(r"%|percent|growth|margin|\brate\b|\bmix\b|率|占比|比例|同比", re.I)
_CHANGE = re.compile(r"change|increase|decrease|growth|\bvs\b|variance|增[减长]|变动|同比", re.I)
_SEGMENT = re.compile(r"((?:[A-Z][\w.'’&]* ){1,4})(?:[Ss]egment|SEGMENT)\b")
_ENDS_IN_A_FIGURE = re.compile(r" \$\d+,\d{3}$")
_OPENING_BALANCE = re.compile(r"beginning (?:of|balance)|[期年]初", re.IGNORECASE)
_ASIDE = re.compile(r"\([^()]*\)")
_YEAR = re.compile(r"\b(?:19|20)\d\d\b")
# These two save parsing the text that has no figure, which is most of it.
_ROW = re.compile(r"(?m)^\||\d[%)$ ]*$")
_NUMBER = re.compile(
    r"[\d一二两三四五六七八九十百千万亿]|\b(?:two|three|four|five|six|seven|eight|nine|ten|eleven|twelve"
    r"|\w+teen|twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety"
    r"|one (?:\w+ )?(?:hour|day|week|month|year))",
    re.IGNORECASE,
)
_TOP_OF_TABLE = 1500
_LONGEST_LABEL, _LONGEST_CAPTION = 60, 200
_FEWEST_WORDS_OF_PROSE = 4
_ROWS_COMPARED = 200


@dataclass(eq=False)
class Line:
    """A sentence or a table's row."""

    passage: Passage
    text: str
    terms: Terms
    context: Terms  # These are from the headings, the caption and the sentence before.
    is_row: bool = False
    lead_in: str = ""  # An item of a list has this.
    facts: list["Fact"] = field(default_factory=list)

    @cached_property
    def wording(self) -> Wording:
        return Wording.of(self.text)


@dataclass(eq=False)
class Fact:
    """A figure that a document states."""

    figure: Figure
    line: Line
    cell: Cell | None = None
    section: str = ""  # A row is in its section only as far as that has no total.
    series: list["Fact"] = field(default_factory=list)  # These give it for each year.
    column: list["Fact"] = field(default_factory=list)  # These are above and below it.

    @property
    def earlier(self) -> "Fact | None":
        """The same thing a year before."""
        year = self.figure.period.year
        return next((f for f in self.series if year and f.figure.period.year == year - 1), None)


def usual_scale(passages: Iterable[Passage]) -> tuple[int, ...]:
    """Return the power of ten in which most of a document's tables are given, if any is."""
    tops = (p.text[:_TOP_OF_TABLE] for p in passages if _ROW.search(p.text))
    scales = (parse_scale(top) for top in tops)
    counts = Counter(scale.powers[0] for scale in scales if scale)
    return tuple(power for power, _ in counts.most_common(1))


def read_lines(passage: Passage, usual: tuple[int, ...]) -> list[Line]:
    """A table that shows no scale, as on its second page, may have the `usual` one."""
    sentences = find_sentences(defuse_citations(passage.text))
    cells = Source.of(0, passage).cells.values() if _ROW.search(passage.text) else ()
    parsed = [*dict.fromkeys(cell.row for cell in cells)]
    rows = _marked_rows(parsed, sentences)
    # Plain text has no marks to show a row, and may give each cell a line of its own.
    plain = [row for row in parsed if not rows and _is_in_table(row)]
    tabled = {cell.token.digits for row in plain for cell in row.cells}
    headings = terms_of(" ".join(passage.headings[1:][-2:]))
    lines: list[Line] = []
    label = caption = before = header = ""
    segment = _segment(" ".join(passage.headings[-1:]))
    for sentence in sentences:
        text = sentence.text
        if sentence.kind == "table header":
            header, caption = text, before
            segment = _segment(f"{cells_of(text)[:1]}") or _segment(caption) or segment
            continue
        row = rows.pop(sentence, None)
        is_row = row is not None or sentence.kind == "row"
        above = f"{caption[-_LONGEST_CAPTION:]} {header}" if is_row else before
        context = headings | terms_of(label) | terms_of(above)
        lines.append(line := Line(passage, text, terms_of(text), context, is_row))
        line.lead_in = before if sentence.kind == "item" else ""
        line.facts += _cell_facts(row, line, segment, caption, usual) if row else []
        if _NUMBER.search(text):
            facts = _prose_facts(sentence, line, segment, usual)
            line.facts += [fact for fact in facts if fact.figure.token.digits not in tabled]
        if not is_row:
            is_label = len(text) <= _LONGEST_LABEL and text[-1].isalnum()
            label = text if is_label else label
            before = before if sentence.is_entry else text  # Each item goes with the lead-in.
            segment = (_segment(text) if is_label else None) or segment
    for row in plain:
        text = " ".join([row.label, *(cell.token.written for cell in row.cells)])
        lines.append(line := Line(passage, text, terms_of(text), headings, is_row=True))
        line.facts += _cell_facts(row, line, frozenset(), "", usual)
    _link([fact for line in lines for fact in line.facts])
    return lines


def _segment(text: str) -> Terms:
    """Return the part of the business that a heading or a caption is limited to."""
    found = _SEGMENT.findall(text)
    names = terms_of(found[0]) if len(found) == 1 else frozenset[str]()
    return names - terms_of("business reportable operating note")


def _is_in_table(row: Row) -> bool:
    return row.has_siblings and any(len(other.cells) > 1 for other in row.table)


def _marked_rows(rows: list[Row], sentences: list[Sentence]) -> dict[Sentence, Row]:
    """Pair the rows that the table parser finds with their lines of a Markdown table."""
    paired: dict[Sentence, Row] = {}
    remaining = [sentence for sentence in sentences if sentence.kind == "row"]
    for row in rows:
        start = "".join(filter(str.isalnum, row.label))[:4].lower()
        for at, sentence in enumerate(remaining):
            is_named = "".join(filter(str.isalnum, sentence.text[:60])).lower().startswith(start)
            if is_named and _has_in_order(sentence.text.replace(",", ""), row):
                paired[sentence], remaining = row, remaining[at + 1 :]
                break
    return paired


def _has_in_order(text: str, row: Row) -> bool:
    at = 0
    return all((at := text.find(cell.token.digits, at)) >= 0 for cell in row.cells)


def _prose_facts(
    sentence: Sentence, line: Line, segment: Terms, usual: tuple[int, ...]
) -> Iterator[Fact]:
    if sentence.kind == "row":
        label, *cells = cells_of(line.text) or [""]
        texts = [cell for cell in (label, *cells) if len(cell.split()) >= _FEWEST_WORDS_OF_PROSE]
        texts = [*filter(_NUMBER.search, texts)]
        wordings, named = map(Wording.of, texts), terms_of(label)
    else:
        wordings, named = [line.wording], frozenset[str]()
    for figure in (figure for wording in wordings for figure in find_figures(wording)):
        if not (figure.token.scale or any(map(str.isalpha, line.text))):  # It is a stray cell.
            figure.amounts = (*(figure.amount * 10**power for power in usual), figure.amount)
        figure.subject |= named
        figure.context |= line.context | segment
        yield Fact(figure, line)


def _cell_facts(
    row: Row, line: Line, segment: Terms, caption: str, usual: tuple[int, ...]
) -> Iterator[Fact]:
    if _ENDS_IN_A_FIGURE.search(row.label):
        return  # The row's cells have slipped, and are under the wrong headers.
    above = row.table[: row.table.index(row)]
    label = _label(row)
    is_ratio = re.match(r"(?i)(?:as a )?(?:%|percent)", row.label) is not None
    if above and (is_ratio or (not label and _CHANGE.search(row.label))):
        label |= terms_of(above[-1].label)  # "% change" is that of the row above.
    # A section such as "Net sales" says what its rows measure, until their total.
    since = [other for other in above if other.section == row.section and other.cells]
    is_closed = any(other.label.lower().startswith("total") for other in since[-12:])
    section = "" if is_closed else row.section
    # Where a label comes again, as "Sales" does under each region, the section tells rows apart.
    is_repeated = any(
        o.section != row.section and _label(o) == label for o in row.table[:_ROWS_COMPARED]
    )
    part = segment | (terms_of(_ASIDE.sub(" ", section)) if is_repeated else frozenset())
    dated = frozenset(
        map(int, _YEAR.findall(section) or _YEAR.findall(caption[-_LONGEST_CAPTION:]))
    )
    dated = dated if len(dated) == 1 and not _YEAR.search(_columns(row)) else frozenset[int]()
    latest = max((max(cell.years) for cell in row.cells if cell.years), default=0)
    context = line.context - terms_of(_columns(row)) | terms_of(section) | terms_of(row.label)
    # A caption may name every row, and that makes none of them the other.
    others = (_label(other) for other in row.table[:_ROWS_COMPARED] if other.cells)
    context -= frozenset[str]().union(*others) - MEASURES - terms_of(f"{section} {row.label}")
    seen: dict[str, int] = defaultdict(int)
    for cell in row.cells:
        column = terms_of(_ASIDE.sub(" ", cell.column))
        own_part = part if cell.years and label else part | column
        figure = measured(cell.token, "", label | own_part or terms_of(section))
        figure.context, figure.part = context | column, own_part - MEASURES
        figure.period = Period.of(cell.column, cell.years or dated).within(Period.of(section))
        if _OPENING_BALANCE.search(row.label):
            figure.period = replace(
                figure.period, years=frozenset(y - 1 for y in figure.period.years)
            )
        figure.is_negative = cell.is_negative
        if f"| {cell.token.written} | % |" in line.text:  # The sign has a cell of its own.
            figure.measures = SHARE
        else:
            _read_unit(figure, cell, f"{cell.column} {section} {row.label}", usual)
        heads = f"{cell.column} {section} {row.label}" if figure.is_share else cell.column
        if _CHANGE.search(heads):
            is_worded = MOVEMENT.search(row.label) and not re.search(r"(?i)increase|growth", heads)
            figure.is_change = True
            figure.direction = 0 if is_worded or not figure.amount else 1 - 2 * cell.is_negative
            # A table of three years has two columns of changes, the latest first.
            year = max(cell.years, default=latest and latest - seen[cell.column])
            figure.period = replace(figure.period, years=frozenset([year] if year else []))
            seen[cell.column] += 1
        yield Fact(figure, line, cell, section)


def _label(row: Row) -> Terms:
    return terms_of(_ASIDE.sub(" ", row.label)) or terms_of(row.label)


def _columns(row: Row) -> str:
    return " ".join(cell.column for cell in row.cells)


def _read_unit(figure: Figure, cell: Cell, labels: str, usual: tuple[int, ...]) -> None:
    """A table gives its scale once, and a sign such as % often only in its first row."""
    token = cell.token
    if token.scale or (token.unit and not token.is_money):
        return
    if not token.unit and _IN_PER_CENT.search(labels) and figure.amount < 1000:
        above = (o for o in reversed(cell.row.table) if o.section == cell.row.section)
        units = [c.token.unit for o in above for c in o.cells if c.position == cell.position]
        has_sign = any(unit and unit.measures == SHARE for unit in units)
        if has_sign or re.search(r"%|percent", cell.column, re.IGNORECASE):
            figure.measures = SHARE
            return
    units = {other.token.unit.measures for other in cell.row.cells if other.token.unit}
    if units == {SHARE} and figure.amount < 100 and not cell.scale:
        figure.measures = SHARE
        return
    may_be_scaled = len(token.digits) > 2 and token.digits[-3:-2] != "."
    powers = cell.scale.powers or (usual if may_be_scaled else ())
    figure.lacks_scale = not (cell.scale or usual)
    scaled = [figure.amount * 10**power for power in powers]
    # Counts and amounts per share may be exempt from the scale.
    is_exempt = not (token.is_money and cell.scale) or len(token.digits.partition(".")[2]) >= 2
    figure.amounts = tuple(dict.fromkeys([*scaled, *[figure.amount] * (is_exempt or not scaled)]))


def _link(facts: list[Fact]) -> None:
    series: dict[object, list[Fact]] = defaultdict(list)
    columns: dict[object, list[Fact]] = defaultdict(list)
    for fact in facts:
        figure, cell = fact.figure, fact.cell
        kind = (figure.is_share, figure.is_change, figure.period.months, figure.period.quarter)
        if cell is None:
            fact.series = series[fact.line, figure.subject, figure.measures, kind]
        else:
            has_year_rows = _YEAR.search(cell.row.label) and not terms_of(cell.row.label)
            owner = id(cell.row.table) if has_year_rows else fact.line
            fact.series = series[owner, terms_of(cell.column), kind]
            fact.column = columns[id(cell.row.table), cell.position]
            fact.column.append(fact)
        fact.series.append(fact)
    for same in series.values():
        years = [fact.figure.period.year for fact in same]
        if len(set(years)) < len(years):  # Its figures differ in something other than the year.
            same.clear()
