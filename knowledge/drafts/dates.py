"""Find the dates of a text, whether they give a day, a month or only a year."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from ..text.notation import normalize_notation
from .lines import Line

_MOST_CACHED, _TOP_OF_TABLE = 10_000, 1500
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_ORDINALS = ("first", "second", "third", "fourth")
_MONTH = (
    r"\b(?P<month>Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?"
    r"|Sep(?:t|tember)?|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?)\b\.?"
)
_DAY = r"\b(?P<day>[0-3]?\d)(?:st|nd|rd|th)?\b(?![%.,]\d|%)"
_YEAR = r"(?P<year>1[5-9]\d\d|20\d\d)"
_FORMS = [
    re.compile(form)
    for form in (
        rf"{_YEAR} {_MONTH} {_DAY}",  # An ISO date is normalised to this.
        rf"{_DAY} (?:of )?{_MONTH},? {_YEAR}",
        rf"{_MONTH}(?: {_DAY})?(?:,? (?:of )?{_YEAR})?",
        rf"\b(?P<month>1[0-2]|0?[1-9])/{_DAY}/{_YEAR}",
        rf"(?i)\b(?P<part>first|second|third|fourth)[ -](?P<span>quarter|half)(?: of)? {_YEAR}",
        r"(?<![\d.,])(?P<year>\d{3,4})年(?:(?P<month>\d\d?)月(?:(?P<day>\d\d?)日)?)?",
        rf"(?<![\d.,$€£¥]){_YEAR}(?![\d%]|[.,]\d)",
    )
]


class Date(NamedTuple):
    """A part that is 0 is not given."""

    written: str
    year: int
    month: int
    day: int
    months: range = range(1, 13)  # A quarter or a half has fewer.

    def is_borne_out_by(self, given: "Date") -> bool:
        is_same_year = self.year in (0, given.year) or (self.month > 0 and not given.year)
        is_same_year &= not set(self.months).isdisjoint(given.months)
        return is_same_year and self.month in (0, given.month) and self.day in (0, given.day)


@lru_cache(_MOST_CACHED)
def find_dates(text: str) -> tuple[Date, ...]:
    return tuple(_dates(text))


def has_date(line: Line, date: Date) -> bool:
    """A row's dates may be in its table's header, and a list's in its lead-in."""
    text = line.passage.text[:_TOP_OF_TABLE] + line.text if line.is_row else line.text
    return any(map(date.is_borne_out_by, find_dates(f"{line.lead_in} {text}")))


def _months(parts: dict[str, str]) -> range:
    if not (part := parts.get("part", "").lower()):
        return range(1, 13)
    length = 3 if parts["span"].lower() == "quarter" else 6
    first = _ORDINALS.index(part) * length + 1
    return range(first, first + length)


def _dates(text: str) -> Iterator[Date]:
    text = normalize_notation(text)
    for form in _FORMS:
        for found in form.finditer(text):
            parts = found.groupdict()
            month = parts.get("month") or "0"
            number = int(month) if month.isdigit() else _MONTHS.index(month[:3].lower()) + 1
            if found[0] != "May" or found.start():
                year, day = (int(parts.get(part) or 0) for part in ("year", "day"))
                yield Date(found[0].rstrip("."), year, number, day, _months(parts))
        text = form.sub(" ", text)
