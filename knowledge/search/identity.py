"""Work out what a document is, whose it is and from when, from its name and its first page."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, islice
from typing import NamedTuple

from ..text.editions import Editions, find_editions
from ..text.languages import detect_language
from ..text.navigation import is_navigation_title
from ..text.terms import CJK, is_cjk, reading_length

_OPENING, _SURVEYED = 4000, 200_000
_MOST_LINES, _LONGEST_LINE, _LONGEST_NAME = 24, 110, 60
_MOST_IN_LOWER_CASE = 0.3

_KINDS = """
    report manual handbook guide documentation reference specification datasheet policy agreement
    contract lease licence license terms statement release minutes invoice proposal prospectus
    bericht handbuch vertrag informe contrato rapport manuel contrat
"""
_KIND = re.compile(
    r"(?<![a-z])(?:(?:annual|quarterly|monthly|interim|current|press|user|service) )?"
    rf"(?:{'|'.join(_KINDS.split())})(?![a-z])|(?<![a-z])form [a-z]*-?\d[\w-]*"
    r"|(?:年度|季度)?报告|[年季]报|手册|指南|说明书|规范|政策|制度|合同|协议|纪要|公告",
    re.IGNORECASE,
)
# Chinese has no capitals to show a name, but these kinds of document are called after a party.
_KIND_WITH_A_PARTY = re.compile("报|合同|协议|公告")
_LEGAL_FORM = (
    r"inc|incorporated|corp|corporation|co|company|ltd|limited|llc|llp|plc|gmbh|ag|s\.a|n\.v|b\.v"
)
_ORGANISATION = re.compile(
    r"\b(?!(?i:the|our|this)\b)(?P<latin>\d?[A-Z][\w&'’-]*(?: [A-Z&][\w&'’-]*){0,4}?)"
    rf"(?i:\.com)?,? (?=[A-Zp])(?i:{_LEGAL_FORM})\b"
    rf"|(?<![{CJK}])(?P<han>[{CJK}]{{2,16}}?)(?:(?:集团|股份|责任)*有限(?:责任)?公司|集团)"
)
_FILLER = re.compile(
    r"the|an?|of|and|for|to|on|in|final|draft|copy|signed|dated|scan|new|old|latest|doc|document"
    r"|file|page|part|chapter|appendix|index|notes?|annual|[a-z]{1,2}|[a-z]*\d{2,}\w*|\d+",
    re.IGNORECASE,
)
_WORD = re.compile(rf"[{CJK}]+|(?:[^\W_{CJK}]|&)+")


class Identity(NamedTuple):
    """A field is empty where the document does not show it."""

    title: str = ""
    subject: str = ""  # This is the company, product or party that the document is about.
    full_name: str = ""  # This is the organisation that the first page names.
    kind: str = ""
    date: str = ""  # It is a year, a quarter as in "2024 Q2", or a day in ISO form.
    first_page_day: str = ""
    version: str = ""
    language: str = ""


def identify(name: str, text: str, stated_title: str = "", folder: str = "") -> Identity:
    """`name` is the file's, without its suffix, and `stated_title` is from the file's metadata."""
    short = (one for one in _short_lines(text[:_OPENING]) if not is_navigation_title(one[0]))
    lines = [*islice(short, _MOST_LINES)]
    heading = next((line for line, is_heading in lines[:3] if is_heading), "")
    opening = [line for line, _ in lines]
    named = find_editions(name)
    language = detect_language(text)
    if not (named or _KIND.search("\n".join([name, stated_title, *opening]))):
        return Identity(heading or stated_title or name, language=language)
    titles = [*_title_lines(text[:_OPENING])]
    kinds = _kinds([" ".join(_WORD.findall(name)), stated_title, *titles])
    day = next((found.days[0] for found in map(find_editions, opening) if found.days), "")
    titled = next((line for line in titles if _KIND.search(line)), heading)
    # A section's number is not a version.
    dated = named or find_editions(re.sub(r"^[A-Z]?[\d.]+\s", "", titled) if kinds else "")
    date = _date(dated) or (day if kinds else "")
    subject = full_name = ""
    if kinds or named:
        body = text[:_SURVEYED]
        full_name = _organisation(body)
        has_party = bool(_KIND_WITH_A_PARTY.search("".join(kinds)))
        subject = _subject_in(name, body, has_party) or full_name
        for other in filter(_KIND.search, (titled, stated_title)):
            subject = subject or _subject_in(other, body, has_party, must_recur=other != titled)
        subject = subject or _subject_in(folder, body, has_party, must_recur=True)
    version = next(iter(dated.versions), "")
    title = _title(stated_title, heading, name, subject, kinds)
    kind = ", ".join(kinds)
    return Identity(title, subject, full_name, kind, date, day, version, language)


def _short_lines(opening: str) -> Iterator[tuple[str, bool]]:
    """Yield the lines and cells that could be part of a title, and whether each is a heading."""
    for piece in re.split(r"[\n|]", opening):
        line = piece.strip("#*-> \t")
        is_short = reading_length(line) <= _LONGEST_LINE and not line.endswith((".", "。"))
        if is_short and any(map(str.isalnum, line)):
            yield line, piece.startswith("#")


def _title_lines(opening: str) -> Iterator[str]:
    """Yield the first line, and the others in capitals that come before the first sentence."""
    cover = re.split(r"(?m)[a-z][.:] *$|[。：] *$|^```", opening)[0].rpartition("\n")[0]
    for at, (line, _) in enumerate(
        islice(_short_lines(cover or opening.partition("\n")[0]), _MOST_LINES)
    ):
        if at == 0 or not any(kind[0].islower() for kind in _KIND.findall(line)):
            yield line


def _organisation(text: str) -> str:
    """Return the first organisation that the opening names and the text keeps naming."""
    names = [
        found["latin"] or found["han"] for found in _ORGANISATION.finditer(text[: 2 * _OPENING])
    ]
    folded = text.lower() if names else ""
    counts = {name: folded.count(name.lower()) for name in dict.fromkeys(names)}
    return next((name for name, count in counts.items() if count * 4 >= max(counts.values())), "")


def _kinds(lines: Sequence[str]) -> list[str]:
    kinds = dict.fromkeys(found.lower() for line in lines for found in _KIND.findall(line))
    return [kind for kind in kinds if not any(kind in k and kind != k for k in kinds)][:2]


def _date(found: Editions) -> str:
    if found.days or not found.years:
        return next(iter(found.days), "")
    return f"{max(found.years)} Q{found.quarters[0]}" if found.quarters else str(max(found.years))


def _title(stated: str, heading: str, name: str, subject: str, kinds: list[str]) -> str:
    """Prefer a title that says whose or what it is, since many first pages start with neither."""
    if not subject:
        return heading or stated or name
    telling = (title for title in (heading, stated) if subject.casefold() in title.casefold())
    return next(telling, ", ".join([subject, *kinds]))


def _subject_in(title: str, text: str, has_party: bool, *, must_recur: bool = False) -> str:
    """Return the first words of a title that the text treats as a name, spelt as it does."""
    words = _WORD.findall(_KIND.sub(" a ", find_editions(title.replace("_", " ")).rest))
    for is_filler, group in groupby(words, _is_filler):
        run = [] if is_filler else list(group)[:4]
        if run and is_cjk(run[0]):
            if found := _ORGANISATION.match(run[0]):
                return found["han"]
            is_party = has_party or re.search(f"{run[0]}[{CJK}]{{0,8}}(?:公司|集团)", text)
            return run[0] if is_party and len(run[0]) > 1 else ""
        # "Best Buy" is a name although neither word is, and "Acme" is one in "Acme support".
        spelt = [_as_name(run[:length], text) for length in range(len(run), 0, -1)]
        if shown := next(filter(None, spelt), ""):
            return shown
        if run and spelt[-1] == "" and not must_recur:
            return run[0]
    return ""


def _is_filler(word: str) -> bool:
    is_code = len(word) == 2 and word.isupper() and bool(word.strip("IVX"))  # As in 3M and HP.
    return bool(_FILLER.fullmatch(word)) and not is_code


def _as_name(words: list[str], text: str) -> str | None:
    """Return the usual spelling, or "" if the text lacks the words, or None if they are no name."""
    letters = re.sub(r"(?i)(?<=\w{4})s$", "", "".join(words)[:_LONGEST_NAME])
    pattern = r"(?:[ .-]| & )?".join(map(re.escape, letters))
    found = re.finditer(rf"(?<![\w./@]){pattern}s?\b", text, re.IGNORECASE)
    uses = [use[0] for use in islice(found, 200)]
    if sum(use.islower() for use in uses) > len(uses) * _MOST_IN_LOWER_CASE:
        return None
    if len(words) > 1 and len(uses) < 2:  # The words may be together only in the title.
        return ""
    return max(dict.fromkeys(uses), key=uses.count, default="")
