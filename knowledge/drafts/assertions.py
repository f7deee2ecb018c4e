"""Find a draft's claims, and give each the context in which a reader would take it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from ..text.citations import CITATION, defuse_citations
from ..text.layout import Sentence, find_sentences
from ..text.scales import parse_scale
from ..text.tables import cells_of
from ..text.terms import reading_length
from ..text.wording import Wording
from ..verify.remarks import without_remarks
from .figure_reading import find_figures
from .figures import MOST_FIGURES, SHARE, Figure
from .opinions import INSTRUCTS, is_writers_own, needs_no_evidence
from .periods import Period
from .vocabulary import MEASURES, Terms, terms_of

_SOURCE = r"(?:evidence|documents?|filings?|report|10-[kq]|text|data|information|statements?)"
_ATTRIBUTION = re.compile(
    rf"\b(?:based on|according to) (?:\S+ ){{0,5}}{_SOURCE}\b(?: provided)?"
    rf"|\b(?:the {_SOURCE}|it is) (?:also )?(?:state|say|show|note|mention|indicate|warn)\w* that",
    re.IGNORECASE,
)
_REFERS_BACK = re.compile(
    r"^\W*(?:it|its|they|their|he|his|she|her|th(?:at|is|ese|ose)"
    r"|the (?:segment|unit|division|deal))\b"
    r"|\b(?:there|them|that \w+'s)\b|^[他她它其该这]",
    re.IGNORECASE,
)
# A raised number is a power after a 10, after metres, and on a line with an equation.
_FOOTNOTE_MARK = re.compile(
    r"(?<=\S)(?<!\b10)(?<!\bm)(?<![ck]m)(?:\^\d{1,2}\b|[⁰¹²³⁴-⁹]+)(?![^\n=]{0,80}=)"
)
_SOURCES = r"(?:sources?|references?|bibliography|footnotes|(?:资料)?来源|参考资料|参考文献)"
_LIST_OF_SOURCES = re.compile(rf"\W*{_SOURCES}\W*", re.IGNORECASE)
_NOTE = re.compile(r"[-* ]*(?:⟦[^⟧]*⟧|\^\d+ |[¹²³⁴-⁹])")
_APPARATUS = re.compile(
    rf"\W*(?:{_SOURCES}\W*[:：]"
    r"|(?:from|to|cc|date|subject|re|author|title|作者|日期)\W{0,2}[:：]"
    r"|(?:prepared|written) by\b|(?:this|the following) (?:note|memo|summary|brief\w*|table)\b)",
    re.IGNORECASE,
)
_CHANGE = re.compile(r"change|growth|yoy|y/y|\bvs\b|同比|增[长速减]|变[动化]", re.IGNORECASE)
_RUN_IN_HEADING = re.compile(r"\*\*[^\s\d*]+(?: [^\s\d*]+){0,4}\*\*")
_LONGEST_HEADING = 80
_OPENING_SENTENCES, _SENTENCES_REMEMBERED = 3, 4


@dataclass(frozen=True)
class Assertion:
    sentence: Sentence
    wording: Wording
    figures: list[Figure]
    terms: Terms
    context: Terms  # These are from its headings, its lead-in and what "it" may refer to.
    period: Period  # This holds for a figure that names none.
    title: str
    setting: str  # This says whose documents to read, and of which year.
    is_opinion: bool  # It needs no evidence, though a figure or a name in it can be wrong.


def without_own_marks(draft: str) -> str:
    """Make the draft's footnote marks harmless, and keep every character at its offset."""
    text = CITATION.sub(lambda mark: defuse_citations(mark[0]).ljust(len(mark[0])), draft)
    return _FOOTNOTE_MARK.sub(lambda mark: " " * len(mark[0]), text)


def find_assertions(draft: str) -> Iterator[Assertion]:
    sentences = find_sentences(draft)
    headings: list[tuple[int, str]] = []
    opening = " ".join(sentence.text for sentence in sentences[:_OPENING_SENTENCES])
    lead_in = header = ""
    topic: Terms = frozenset()
    before: list[Sentence] = []  # These are the earlier sentences of its paragraph.
    for at, sentence in enumerate(sentences):
        text = sentence.text.replace("**", "")
        if before and "\n\n" in draft[before[-1].end : sentence.start]:
            before = []
        if level := _heading_level(draft, sentence, is_first=not at):
            headings = [*(one for one in headings if one[0] < level), (level, text)]
            lead_in, before = "", []
            continue
        if sentence.kind == "table header":
            header = text
            continue
        above = [title for _, title in headings]
        line = draft[draft.rfind("\n", 0, sentence.start) + 1 : sentence.end]
        is_note = _NOTE.match(line) or _APPARATUS.match(text)
        if is_note or (above and _LIST_OF_SOURCES.fullmatch(above[-1])):
            continue
        lead_in = lead_in if sentence.is_entry or before else ""
        near = [*above[1:], lead_in, *([header] if sentence.kind == "row" else [])]
        period = _period([*reversed(near), *above[:1], opening])
        # After a sentence on the half year, the next may be on that or on the title's quarter.
        if any(Period.of(s.text).months not in (0, period.months) for s in before):
            period = Period(period.years)
        wording = Wording.of(without_remarks(text))
        if len(wording.amounts) > MOST_FIGURES:
            figures = []
        elif sentence.kind == "row":
            figures = [*_row_figures(text, header, lead_in)]
        else:
            figures = [] if sentence.kind == "code" else find_figures(wording)
            _scale(figures, lead_in)
        if INSTRUCTS.search(text):
            figures = [figure for figure in figures if figure.measures or figure.token.scale]
        context = terms_of(" ".join([*near, *(s.text for s in before[-_SENTENCES_REMEMBERED:])]))
        # A pronoun stands for what the sentence before was about, and that for its own forerunner.
        topic = topic if before and _REFERS_BACK.search(text) else frozenset()
        _resolve(figures, lead_in, before, context, topic | terms_of(" ".join(above[1:][-1:])))
        topic |= figures[0].subject - MEASURES if figures else terms_of(text)
        is_dated = bool(wording.years - period.years)
        is_opinion = needs_no_evidence(sentence, figures, "".join(above[-1:]), is_dated)
        is_empty = not wording.tokens or (sentence.introduces and not figures)
        if not is_empty and not is_writers_own(text, figures):
            setting = _setting(above, opening, period)
            terms = terms_of(_ATTRIBUTION.sub(" ", wording.plain))
            yield Assertion(
                sentence,
                wording,
                figures,
                terms,
                context,
                period,
                "".join(above[:1]),
                setting,
                is_opinion,
            )
        lead_in = text if sentence.introduces else lead_in
        before.append(sentence)


def _heading_level(draft: str, sentence: Sentence, *, is_first: bool) -> int:
    """Return 0 for other text. In plain text, a heading is a short line with no full stop."""
    line_start = draft.rfind("\n", 0, sentence.start) + 1
    marks = draft[line_start : sentence.start]
    if sentence.kind == "heading":
        return marks.count("#") or (1 if is_first else 7)
    if not marks.strip("-* ") and _RUN_IN_HEADING.fullmatch(sentence.text):
        return 8
    is_line = not marks.strip() and draft[sentence.end : sentence.end + 1] in ("", "\n")
    is_short = reading_length(sentence.text) <= _LONGEST_HEADING
    is_open = re.search(r"[\w)）]$", sentence.text) is not None
    if sentence.kind != "paragraph" or not (is_line and is_short and is_open):
        return 0
    is_alone = is_first and not draft[sentence.end :].strip()
    return 0 if is_alone or find_figures(Wording.of(sentence.text)) else 1 if is_first else 7


def _period(texts: list[str]) -> Period:
    """Take the period from the nearest of the texts above a sentence that names one."""
    period = Period()
    *titles, opening = texts
    for text in titles:
        years = Wording.of(text).years
        period = period.within(Period.of(Wording.of(text).plain, frozenset(sorted(years)[-1:])))
    figures = (f for s in find_sentences(opening) for f in find_figures(Wording.of(s.text)))
    first = next((f.period for f in figures if f.period.years and not f.is_base), Period())
    return period if period.years else period.within(first)


def _setting(headings: list[str], opening: str, period: Period) -> str:
    years = re.compile(r"(?i)(?:fy ?'?\d\d|19\d\d|20\d\d)\d{0,2}")
    when = f"{f'Q{period.quarter} ' * bool(period.quarter)}{period.year or ''}"
    return "\n".join([*(years.sub(" ", text) for text in (*reversed(headings), opening)), when])


def _row_figures(row: str, header: str, lead_in: str) -> Iterator[Figure]:
    cells, columns = cells_of(row), cells_of(header) or [""]
    named = next((at for at, cell in enumerate(cells) if re.match(r"\W*[^\W\d]{2}", cell)), 0)
    label, first = "".join(cells[named : named + 1]), None
    for at, cell in (pair for pair in enumerate(cells) if pair[0] != named):
        column = "".join(columns[at : at + 1])
        is_bracketed = re.fullmatch(r"\([\d.,]+%?\)", cell) is not None
        for figure in find_figures(Wording.of(cell.strip("()") if is_bracketed else cell)):
            heads = Wording.of(f"{column} | {label}")
            figure.subject |= terms_of(heads.plain)
            figure.period = figure.period.within(Period.of(heads.plain, heads.years))
            figure.is_negative |= is_bracketed
            if not figure.measures and "%" in heads.plain:
                figure.measures = SHARE
            if _CHANGE.search(column) or (figure.is_share and _CHANGE.search(label)):
                figure.is_change = True
                figure.direction = figure.direction or (-1 if figure.is_negative else 1)
                figure.period = replace(figure.period, years=frozenset(sorted(heads.years)[-1:]))
                if _CHANGE.search(column):
                    # It is the change in the row's latest figure, whatever year its header names.
                    figure.period = replace(figure.period, years=frozenset())
                    figure.leader = first
                    figure.subject |= first.subject if first else frozenset()
            elif not figure.subject & MEASURES:
                figure.subject |= terms_of(f"{columns[0]} {lead_in}") & MEASURES
            _scale([figure], column, label, columns[0], lead_in)
            first = first or figure
            yield figure


def _scale(figures: list[Figure], *above: str) -> None:
    """Apply a scale such as "($ millions)" from the nearest text above that has one."""
    powers = next((scale.powers for text in above if (scale := parse_scale(text))), ())
    for figure in figures:
        has_scale = figure.token.scale and "e+" not in figure.written.lower()
        if powers and not (has_scale or figure.is_share):
            is_per_share = len(figure.token.digits.partition(".")[2]) == 2 or not figure.measures
            figure.amounts = (figure.amount * 10 ** powers[0], *figure.amounts * is_per_share)


def _resolve(
    figures: list[Figure], lead_in: str, before: list[Sentence], context: Terms, topic: Terms
) -> None:
    """Complete each figure's subject from the lead-in, or else from the sentence before."""
    for figure in figures:
        figure.context, figure.part = figure.context | context | topic, topic
        if not figure.subject & MEASURES:
            figure.subject |= terms_of(lead_in) & MEASURES
        if not figure.subject and before:
            earlier = find_figures(Wording.of(before[-1].text))
            figure.subject = earlier[0].subject if earlier else terms_of(before[-1].text)
