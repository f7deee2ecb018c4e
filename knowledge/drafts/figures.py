"""Read each figure of a sentence with what it measures, for when, and which way it moved.

A draft and its documents are read alike, so that their figures can be compared.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from ..text.units import CURRENCIES
from ..text.wording import Token, Wording
from .periods import SPAN, Period
from .vocabulary import BURDENS, MEASURES, MOVEMENT, REVENUE, Terms, terms_of

SHARE = "share"
_HEDGE = (
    r"(?:(?:about|around|approximately|roughly|nearly|almost|some|over|under|just|only|an?"
    r"|more than|less than|a record|约|近|超过) ?|[~≈-] ?)*"
)
_FIGURE_NEXT = rf" ?{_HEDGE}(?:US)?[$€£¥]?\d"
_COMPARES = (
    r"\b(?:compare[ds](?: with| to)?|versus|vs|against|than in|relative to)\b"
    r"|相比|较|(?<![同环占])比(?![例重率])"
)
_BREAK = re.compile(
    rf"[;:()—–、]|,(?!\d{{3}})(?! ?(?:19|20)\d\d\b)| - |{_COMPARES}"
    r"|\b(?:and|but|or|while|whereas|because|which|whom|including|with|despite|driven|due|reflecting"
    r"|primarily|mainly|offset|as well as|after|although|(?:even )?though|once|when"
    r"|as(?= (?:the|its|their|it|they) )|on(?= [a-z]+ of \W?\d)"
    rf")\b|(?:\b(?:from|to)|[从由至到])(?={_FIGURE_NEXT})",
    re.IGNORECASE,
)
_IS_BASE = re.compile(rf"^(?:{_COMPARES}|from\b|[从由])", re.IGNORECASE)
_YEAR_BEFORE = re.compile(
    r"\b(?:year (?:earlier|ago|before)|(?:prior|previous|last|preceding|earlier)[ -](?:fiscal )?year"
    r"|year-ago|previously(?! (?!expected)\w+ed\b)|formerly(?! of))|[上去前]一?年",
    re.IGNORECASE,
)
_AFTER_COMPARISON = re.compile(rf"(?:{_COMPARES}|\b(?:from|than|over|on|since)\b)\D*$", re.I)
_YEAR = r"(?:19|20)\d\d"
_LISTED_YEAR = rf"(?:[Ff]iscal (?:year )?|FY |[A-Z][a-z]+ \d\d?, )?{_YEAR}年?"
_YEAR_LIST = re.compile(
    rf"{_YEAR}年?(?:(?:, |、){_LISTED_YEAR})*(?:,? and (?:in )?|[和及、]){_LISTED_YEAR}"
)
_NAME = r"[A-Z][\w.&'-]+(?: [A-Z][\w.&'-]+){0,3}"
_NAME_LIST = re.compile(rf"\b{_NAME}(?:, {_NAME}){{0,9}},? and {_NAME}")
_IS_LEVEL = re.compile(rf"(?:\b(?:to|from|at|reach(?:ing)?)|[至到从由]) ?{_HEDGE}$", re.IGNORECASE)
_IS_AMOUNT_MOVED = re.compile(rf"(?: by| of| was| were|了|约)? ?{_HEDGE}", re.IGNORECASE)
_MOVED_AFTER = re.compile(
    r" ?(?:(?:year-over-year|comparable|organic|sales|revenue|net) ){0,2}(?:(?P<rise>increase|rise"
    r"|growth|jump|higher|more|above)|decrease|decline|drop|fall|reduction|lower|less|below)\b",
    re.IGNORECASE,
)
_STATEMENT_END = re.compile(r";|(?: [^ ,;:]+){4}(?::|, (?:and|but|while)\b)")
_IS_RANGE = re.compile(r" ?(?:to|and|[-–至到~]) ?(?:US)?")
_HAS_NO_VERB = re.compile(r",? and (?:(?!(?:of|at|to|is|was|were|for|a|an) )[\w-]+ ){1,4}")
_RESTATES = re.compile(rf"(?:,? ?(?:or|and)|[(,]|即)? ?{_HEDGE}", re.IGNORECASE)
_OF_SAME_OWNER = re.compile(r",? ?(?:and|with) (?:an?|its) ")
_OF_REVENUE = re.compile(
    r" of (?:(?:its|our|the|all|total|net|group|consolidated) )*(?:sales|revenue)"
)
_IS_PORTION = re.compile(r" of (?!growth)", re.IGNORECASE)
_LOOSE_UNIT = re.compile(
    r"[ -]?(?:(?P<cents>cents?\b|¢)|(?:percentage )?(?:points?|pts?|pp)\b|(bps?\b))"
)
_IS_REFERENCE = re.compile(
    r"\b(?:pages?|pp?\.|notes?|items?|forms?|sections?|exhibits?|tables?|figures?|parts?|no\.|rule"
    r"|phase|tier|level) ?$|[#第]$|\d:$",
    re.IGNORECASE,
)
_BEFORE_TIME_FRAME = re.compile(r"\b(?:(?:over|across|for) the|past|last|previous) $|过去$|近$")
_AFTER_TIME_FRAME = re.compile(r" (?:average|cagr|compound|trend|over year)|平均|复合", re.I)
_EXCLUSION = re.compile(r"\((?:excluding|less|after|before|net of) [^()\d]*\)", re.IGNORECASE)
_AFTER_NAME = re.compile(r"\w,? (?:[A-Z][\w&]+ )+$")
_IS_NEGATIVE = re.compile(r"(?<![\w%)])[-−]$|\b(?:negative|minus) $")
MOST_FIGURES = 60


@dataclass(eq=False)
class Figure:
    token: Token
    written: str
    amounts: tuple[float, ...]  # It has several if its table's scale may or may not apply.
    measures: str  # This is what its unit measures, or "" for a bare number.
    subject: Terms  # These are the words of its clause, or its row and column.
    context: Terms = frozenset()  # These stand further off.
    period: Period = field(default_factory=Period)
    is_change: bool = False
    is_base: bool = False  # It is what another figure is compared with: "up from 200".
    direction: int = 0  # This is 1 if it rose and -1 if it fell.
    is_negative: bool = False
    lacks_scale: bool = False  # Its table's scale is given nowhere, as in an excerpt.
    part: Terms = frozenset()  # A table's figure may be for only this part of the business.
    leader: "Figure | None" = None  # It takes its subject from this one: "rose 5% to 210".

    @property
    def amount(self) -> float:
        return self.amounts[0]

    @property
    def is_share(self) -> bool:
        return self.measures == SHARE

    @property
    def is_money(self) -> bool:
        return self.measures in CURRENCIES


class _Clause(NamedTuple):
    start: int  # The clauses without a figure before it count as part of it.
    own_start: int
    end: int


def find_figures(wording: Wording) -> list[Figure]:
    text = wording.plain
    tokens = [token for token in wording.amounts[:MOST_FIGURES] if _is_figure(wording, token)]
    words = _EXCLUSION.sub(lambda aside: " " * len(aside[0]), _blanked(text, tokens))
    figures: list[Figure] = []
    carried: Terms = frozenset()
    for token, clause in _in_clauses(text, tokens):
        subject = terms_of(words[_statement_start(words, clause) : clause.end])
        # In "a gain of 5 was offset by 3 of impairments", the second figure names its own subject.
        is_second = bool(figures) and figures[-1].token.start >= clause.own_start
        if is_second and _IS_PORTION.match(text, token.end) and token.is_money:
            subject = terms_of(words[token.end : clause.end]) or subject
        figure = measured(token, text[token.end :], subject)
        if figure.is_share and _OF_REVENUE.match(text, token.end):
            subject = figure.subject = subject - REVENUE  # The revenue is only its yardstick.
        figure.is_base = _IS_BASE.match(text[clause.own_start :]) is not None
        figure.is_negative = _IS_NEGATIVE.search(wording.before(token, 10)) is not None
        last = figures[-1] if figures else None
        # In "cash of 5, against debt of 9", two things are compared, and not two years.
        is_from = text.startswith(("from", "从", "由"), clause.own_start)
        if last and figure.is_base and not is_from and (subject & MEASURES) - last.subject:
            figure.is_base = False
        between = text[last.token.end : token.start] if last else ""
        if (
            last
            and figure.is_base
            and subject & MEASURES <= last.subject | _compared_with(figure, figures).subject
        ):
            last = _compared_with(figure, figures)
            figure.subject, figure.leader = subject | last.subject, last.leader or last
        elif last and last.is_change and _IS_LEVEL.fullmatch(between.lstrip(", ")):
            figure.subject, figure.leader = last.subject, last.leader or last
        elif last and subject <= last.subject and not _narrows(subject, last):
            figure.subject, figure.leader = last.subject, last.leader or last
        elif subject <= MEASURES and _OF_SAME_OWNER.match(text, clause.start):
            figure.subject |= carried
        last = figures[-1] if figures else None
        start = last.token.end if last else 0
        start = start if figure.leader else max(start, _statement_start(words, clause))
        _read_movement(figure, text[start : token.start], text[token.end : clause.end], last)
        figure.period = _period(wording, token, clause, figure)
        if last and _is_range(text, last, figure):
            last.subject = figure.subject = last.subject | figure.subject
            last.period = figure.period = last.period.within(figure.period)
            figure.is_change, figure.direction = last.is_change, last.direction
        elif figure.is_share and _HAS_NO_VERB.fullmatch(between) and figures[0].is_change:
            # In "It lifted sales 5% and profit 9%", the verb is that of both.
            figure.subject |= carried
            figure.is_change, figure.direction = True, figure.direction or figures[0].direction
        carried = carried if figures else frozenset(subject - MEASURES)
        figures.append(figure)
    _spread_periods(wording, figures)
    # What the first figure is said of holds for the rest, but a later one's subject is its own.
    others = frozenset[str]().union(*(figure.subject for figure in figures[1:]))
    shared = terms_of(words) - others | (figures[0].subject if figures else others)
    for figure in figures:
        figure.context = shared - figure.subject
    _spread_names(text, figures)
    return figures


def measured(token: Token, following: str, subject: Terms) -> Figure:
    """Make a figure of a number, whose amount is in the smallest unit of its kind."""
    unit, amount, written = token.unit, float(token.key), token.written
    measures = unit.measures if unit else ""
    amount *= float(unit.size) if unit else 1
    if not unit and (loose := _LOOSE_UNIT.match(following)):
        measures, written = "dollars" if loose["cents"] else SHARE, written + loose[0]
        amount /= 100 if loose.lastindex else 1
    return Figure(token, written, (amount,), measures, subject)


def direction_of(text: str, subject: Terms) -> int:
    """Return which way the last word of movement in a text goes, or 0 if that is not clear."""
    *_, last = None, *MOVEMENT.finditer(text)
    if last is None or re.search(r"(?:\bnot|\bnever|[未不没]有?) ?$", text[: last.start()]):
        return 0
    if last.lastgroup in ("better", "worse") and (subject & BURDENS or "loss" in text):
        return 0
    return 1 if last.lastgroup in ("rise", "better") else -1


def _statement_start(words: str, clause: _Clause) -> int:
    """Leave out an earlier statement in the sentence, but not a label such as "Europe:"."""
    ends = _STATEMENT_END.finditer(words, clause.start, clause.own_start + len(", while"))
    start = max((found.end() for found in ends), default=clause.start)
    return start if terms_of(words[start : clause.end]) & MEASURES else clause.start


def _compared_with(base: Figure, earlier: Sequence[Figure]) -> Figure:
    """In "$9 million, or $2 a share, against $8 million", the last goes with the first."""
    alike = [f for f in earlier if (f.measures, f.token.scale) == (base.measures, base.token.scale)]
    last = earlier[-1]
    is_unlike = last.measures == base.measures and bool(last.token.scale) != bool(base.token.scale)
    return alike[-1] if alike and is_unlike else last


def _is_range(text: str, low: Figure, high: Figure) -> bool:
    link = _IS_RANGE.fullmatch(text, low.token.end, high.token.start)
    opens = re.search(r"(between|from|从|由)? ?(?:US)?$", text[: low.token.start])
    if not (link and opens) or low.measures != high.measures or low.amount >= high.amount:
        return False
    is_moved = low.is_change and not low.is_share  # "It rose $2 to $12."
    return opens[1] == "between" or not (opens[1] or "and" in link[0] or is_moved or low.direction)


def _narrows(subject: Terms, last: Figure) -> bool:
    """After "gross profit margin of 40%", "gross profit of 8" is another thing."""
    return bool(subject & MEASURES) and subject != last.subject


def _is_figure(wording: Wording, token: Token) -> bool:
    """Tell a quantity from "page 4", "Office 365", "the fourth" and "three months ended"."""
    before = wording.before(token, 30)
    around = SPAN.finditer(wording.plain, max(token.start - 10, 0), token.end + 10)
    if any(span.start() <= token.start < span.end() for span in around):
        return False
    if re.match(r"(?i)first|second |third", token.written):
        return False
    if token.is_duration and _is_time_frame(wording, token):
        return False
    if token.unit or token.scale:
        return True
    if _IS_REFERENCE.search(before) or re.search(r"(?:th|st|nd|rd)$", token.written):
        return False
    if re.match(r"[ -](?:quarters|thirds|fifths)\b|:\d", wording.plain[token.end :]):
        return False
    return not (token.written.isdigit() and _AFTER_NAME.search(before) and before[-2] != ",")


def _is_time_frame(wording: Wording, token: Token) -> bool:
    """The years of "a 3-year average" say which figures are meant, and are not one of them."""
    is_framed = _BEFORE_TIME_FRAME.search(wording.before(token, 30))
    return bool(is_framed or _AFTER_TIME_FRAME.match(wording.plain, token.end))


def _blanked(text: str, tokens: Sequence[Token]) -> str:
    characters = list(text)
    for token in tokens:
        characters[token.start : token.end] = " " * (token.end - token.start)
    return re.sub(
        r"(?<=  )(?:cents?|bps?|pp)\b", lambda unit: " " * len(unit[0]), "".join(characters)
    )


def _in_clauses(text: str, tokens: Sequence[Token]) -> Iterator[tuple[Token, _Clause]]:
    breaks = [
        found.start()
        for found in _BREAK.finditer(text)
        if not any(token.start < found.start() < token.end for token in tokens)
    ]
    clause = _Clause(0, 0, 0)
    for token in tokens:
        if token.start >= clause.end:
            own_start = max((at for at in breaks if at <= token.start), default=0)
            end = min((at for at in breaks if at >= token.end), default=len(text))
            # In "$5 million of cash and securities.", the last words are the figure's too.
            if token is tokens[-1] and re.match(r"and [\w -]{1,30}\W*$", text[end:]):
                end = len(text)
            clause = _Clause(clause.end, own_start, end)
        yield token, clause


def _read_movement(figure: Figure, before: str, after: str, last: Figure | None) -> None:
    """Set whether the figure is itself a change, and which way its subject moved."""
    *_, moved = None, *MOVEMENT.finditer(before)
    is_level = _IS_LEVEL.search(before) is not None
    if (noun := _MOVED_AFTER.match(after)) and not is_level:
        figure.is_change, figure.direction = True, 1 if noun["rise"] else -1
    elif moved:
        between = before[moved.end() :]
        is_beside = _IS_AMOUNT_MOVED.fullmatch(between) is not None
        is_rate = figure.is_share and not (_BREAK.search(between) or _IS_PORTION.match(after))
        # "Raised $5 billion of debt" is no change, and "higher prices took $5 million" no rise.
        is_object = not figure.is_share and _IS_PORTION.match(after)
        figure.is_change = not (is_level or is_object) and (is_beside or is_rate)
        if (
            figure.is_share
            and re.search(r"\bgrowth\b|增[速幅]", before, re.IGNORECASE)
            and is_level
        ):
            figure.is_change, figure.direction = True, 1  # "Growth fell to 5%" is still growth.
        elif figure.is_change or is_level:
            figure.direction = direction_of(before, figure.subject)
    elif last and figure.leader:
        is_again = _RESTATES.fullmatch(before) and not _IS_PORTION.match(after)
        is_earlier_rate = figure.is_base and figure.is_share and last.is_share and not is_level
        figure.is_change = last.is_change and bool(is_again or is_earlier_rate)
        figure.direction = last.direction if figure.is_change or is_level else 0
    if figure.is_change and figure.is_negative:
        figure.direction = -1


def _period(wording: Wording, token: Token, clause: _Clause, figure: Figure) -> Period:
    text = wording.plain
    years = [year for year in wording.numbers if year.year and year.start < clause.end]
    own = [year for year in years if year.start >= clause.own_start]
    if not figure.is_base:
        earlier = [year for year in years if year.start >= clause.start]
        own = own or [year for year in earlier if not _dates_an_aside(text, year)]
        # In "7% higher than in 2022", the year is not the figure's.
        own = [
            year
            for year in own
            if not _AFTER_COMPARISON.search(text[max(clause.start, year.start - 24) : year.start])
            or (year.start < token.start and not figure.leader and not figure.is_change)
            or (year.start > token.start and " on " in text[token.end : year.start])
        ]
    if not figure.is_change and (said := _YEAR_BEFORE.search(text, clause.start, clause.end)):
        since = token.end if said.start() > token.start else clause.start
        is_compared = _AFTER_COMPARISON.search(text[since : said.start()])
        figure.is_base |= not is_compared and (
            not figure.leader or said.start() >= clause.own_start
        )
    nearest = min(own, key=lambda year: abs(year.start - token.start), default=None)
    return Period.of(text[clause.start : clause.end], _years([nearest] if nearest else []))


def _dates_an_aside(text: str, year: Token) -> bool:
    """In "The firm, founded in 1967, employs 900", the year is not that of the figure."""
    aside = re.search(r"[,(] ?([^,()]*)$", text[: year.start])
    return bool(aside and terms_of(aside[1]) and text[year.end :].lstrip()[:1] in (",", ")"))


def _spread_periods(wording: Wording, figures: Sequence[Figure]) -> None:
    """Deal out a list of years, or give each figure the period of those beside it."""
    listed = _YEAR_LIST.search(wording.plain)
    years = [
        y for y in wording.numbers if y.year and listed and listed.start() <= y.start < listed.end()
    ]
    by_kind: dict[object, list[Figure]] = defaultdict(list)
    for figure in figures if years else ():
        by_kind[figure.measures, figure.is_change].append(figure)
    for alike in by_kind.values():
        for at, figure in enumerate(alike):
            given = years if len(alike) % len(years) else [years[at % len(years)]]
            figure.period, figure.is_base = replace(figure.period, years=_years(given)), False
            if at % len(years):
                first = alike[at - at % len(years)]
                first.subject = figure.subject = first.subject | figure.subject
    current = [figure for figure in figures if not figure.is_base]
    span = Period.of(wording.plain)
    for figure in figures:
        mates = [f for f in current if (f.leader or f) is (figure.leader or figure)]
        mates = [f for f in mates if figure.is_base or f.is_change != figure.is_change]
        earlier = [f for f in reversed(current) if f.token.start < figure.token.start]
        known = next((f.period for f in (*mates, *earlier) if f.period.years), Period())
        if figure.is_base:
            known = replace(known, years=frozenset(year - 1 for year in known.years))
        figure.period = figure.period.within(known).within(span)


def _spread_names(text: str, figures: Sequence[Figure]) -> None:
    """Deal out the names of "Spain and Italy made 50% and 27%, respectively"."""
    listed = _NAME_LIST.search(text) if "respectively" in text else None
    names = [*map(terms_of, re.split(r",? and |, ", listed[0]))] if listed else []
    if len(names) == len(figures) and all(names):
        every = frozenset[str]().union(*names)
        common = frozenset[str]().union(*(figure.subject for figure in figures)) - every
        for figure, name in zip(figures, names, strict=True):
            figure.subject, figure.context = common | name, figure.context - every


def _years(tokens: Sequence[Token]) -> frozenset[int]:
    return frozenset(token.year for token in tokens if token.year)
