"""Find the years, quarters, days and versions by which editions of a document are told apart."""

import re
from dataclasses import dataclass

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_ORDINALS = ("first", "second", "third", "fourth")
_MONTH = (
    r"jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?"
)
_YEAR = r"(?:19|20)\d\d"
# Underscores and Chinese characters count as parts of a word, so `\b` would not do.
_START, _END = r"(?<![a-z\d])", r"(?![a-z\d])"
_NTH = r"(?:st|nd|rd|th)?"
_DAYS = [
    rf"(?<!\d)(?P<year>{_YEAR})[-_./年] ?(?P<month>[01]?\d)[-_./月] ?"
    r"(?P<day>[0-3]?\d)(?![\da-z])日?",
    rf"(?<!\d)(?P<year>{_YEAR})(?P<month>0[1-9]|1[0-2])(?P<day>[0-3]\d)(?!\d)",
    rf"{_START}(?P<month>{_MONTH})\.? (?P<day>[0-3]?\d){_NTH} ?,? (?P<year>{_YEAR})(?!\d)",
    rf"(?<!\d)(?P<day>[0-3]?\d){_NTH} (?:of )?(?P<month>{_MONTH})\.?,? (?P<year>{_YEAR})(?!\d)",
]
_DAY_PATTERNS = [re.compile(pattern, re.IGNORECASE) for pattern in _DAYS]
_QUARTER = re.compile(
    rf"(?<![a-z])q(?P<digit>[1-4])(?={_YEAR}(?!\d)|(?!\d))"
    rf"|{_START}(?P<word>{'|'.join(_ORDINALS)})[ -](?:fiscal )?quarter|第?(?P<han>[一二三四])季度?",
    re.IGNORECASE,
)
_YEAR_ALONE = re.compile(
    rf"(?:(?<![a-z])[fc]y ?|(?<![\d$€£¥]))(?P<full>{_YEAR})(?![\d%]|[.,]\d)(?:财?年度?)?"
    rf"|(?<![a-z])[fc]y ?['’]?(?P<short>\d\d)(?!\d)",
    re.IGNORECASE,
)
_VERSION = re.compile(
    rf"{_START}(?:v|version[ _-]?|rev(?:ision|\.)?[ _-]?|edition[ _-]?)(\d+(?:\.\d+)*){_END}"
    rf"|{_START}(\d{{1,2}}){_NTH}[ _-]edition|第(\d+)版"
    r"|(?<![\d.$])(\d{1,3}(?:\.\d{1,3}){1,2})(?![\d%])",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Editions:
    """What a name, a title or a question says about time and versions."""

    years: tuple[int, ...]
    quarters: tuple[int, ...]
    days: tuple[str, ...]  # These are in ISO form.
    versions: tuple[str, ...]
    rest: str  # This is the text without them.

    def __bool__(self) -> bool:
        return bool(self.years or self.quarters or self.versions)


def find_editions(text: str) -> Editions:
    years: list[int] = []
    quarters: list[int] = []
    days: list[str] = []
    versions: list[str] = []

    def day(found: re.Match[str]) -> str:
        month = found["month"].lower()
        number = int(month) if month.isdigit() else _MONTHS.index(month[:3]) + 1
        days.append(f"{found['year']}-{number:02}-{int(found['day']):02}")
        years.append(int(found["year"]))
        return " "

    def quarter(found: re.Match[str]) -> str:
        spelt = (found["word"] or found["han"] or "").lower()
        names = _ORDINALS if found["word"] else "一二三四"
        quarters.append(names.index(spelt) + 1 if spelt else int(found["digit"]))
        return " "

    def year(found: re.Match[str]) -> str:
        years.append(_year_of(found))
        return " "

    def version(found: re.Match[str]) -> str:
        versions.append(next(filter(None, found.groups())))
        return " "

    if any(map(str.isdigit, text)) or _QUARTER.search(text):
        for pattern in _DAY_PATTERNS:
            text = pattern.sub(day, text)
        text = _VERSION.sub(version, _YEAR_ALONE.sub(year, _QUARTER.sub(quarter, text)))
    return Editions(tuple(years), tuple(quarters), tuple(days), tuple(versions), text)


def with_plain_years(text: str) -> str:
    """Write FY17, FY2017 and Q22017 so that a search for them finds 2017."""
    text = re.sub(rf"(?i)(?<![a-z])(q[1-4])(?={_YEAR}{_END})", r"\1 ", text)
    return _YEAR_ALONE.sub(lambda y: y[0] if y[0][0].isdigit() else f" {_year_of(y)} ", text)


def without_years(text: str, years: set[int]) -> str:
    return _YEAR_ALONE.sub(lambda found: " " if _year_of(found) in years else found[0], text)


def _year_of(found: re.Match[str]) -> int:
    short = int(found["short"] or 0)
    return int(found["full"] or short + (2000 if short < 70 else 1900))
