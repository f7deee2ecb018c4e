"""Turn a follow-up question into one that stands alone, with no model."""

import re
from collections.abc import Sequence

from .questions import content_words

_POINTS_BACK = re.compile(
    r"^\W*(and|but|so|then|also|what about|how about|what if)\b"
    r"|\b(it|its|they|them|their|he|she|his|her|those|these)\b|\b(that|this|there|one)\W*$"
    r"|^\W*(那|还有|如果)|[它他她]|[这那][个些样种]|呢\W*$",
    re.IGNORECASE,
)
# What is left of "And what about Nike?" or "那2019年呢？" is the one thing that changes.
_ELLIPSIS = re.compile(
    r"\W*(?:(?:(?:and|so|then)\W+)?(?:what|how) about\b|and\b|那么?|(?=.*呢\W*$))\s*(.*?)呢?\W*",
    re.IGNORECASE | re.DOTALL,
)
_YEAR = re.compile(r"(?<![\d,.$-])(?:19|20)\d\d(?![\d%]|[,.]\d)")
_OTHER_YEAR = re.compile(
    r"\b(?:(?:the|a|one|(?P<count>two|three|[2-9])) (?:fiscal )?years?"
    r" (?:(?P<back>before|earlier|prior)|after|later)(?: that)?"
    r"|(?:the )?(?:(?P<previous>previous|prior|preceding)|next|following) (?:fiscal )?year)\b"
    r"(?=\W*$| (?:too|then)\b)|(?P<before>[前上]一年度?)|[后下]一年度?|第二年",
    re.IGNORECASE,
)
_COUNTS = {"two": "2", "three": "3"}
_WORD_OF_A_NAME = r"(?!FY|Q\d|I\b)\d*[A-Z][\w&-]*"
_NAME = re.compile(rf"(?<![\w'’-]){_WORD_OF_A_NAME}(?: {_WORD_OF_A_NAME})*")
_FILLER = re.compile(r"\b(?:in|for|at|of|the|fiscal|year|FY)\b|\bFY|['’]s\b|财?年度?|\W", re.I)
_IS_NO_TOPIC = re.compile(
    r"(?:in|for|at|on|with|without|after|before|by|from|to|if|when|where|wh[oy]|what|which|how"
    r"|is|are|was|were|do|does|did|can)\b|.*\b(?:it|its|they|them|their|that|this)\b",
    re.IGNORECASE,
)
_LONGEST_SUBJECT = 300


def standalone(question: str, earlier: Sequence[str]) -> str:
    """Fill in a question from the `earlier` ones, back to the last that stood alone."""
    if not (earlier and _is_follow_up(question)):
        return question
    starts = [at for at, asked in enumerate(earlier) if not _is_follow_up(asked)]
    subject, *follow_ups = earlier[starts[-1] if starts else -1 :]
    for asked in follow_ups:
        # A change of year, name or topic lasts. Any other follow-up is an aside.
        subject = _changed(subject, asked) or subject
    return _changed(subject, question) or _joined(subject, question)


def _is_follow_up(question: str) -> bool:
    is_only_a_year = not _FILLER.sub("", _YEAR.sub("", _OTHER_YEAR.sub("", question)))
    return bool(_POINTS_BACK.search(question)) or (is_only_a_year and bool(question.strip()))


def _changed(subject: str, question: str) -> str | None:
    """Return the subject with the year, the name or the topic that an elliptical question gives."""
    subject, question = subject[-_LONGEST_SUBJECT:], _with_year_named(subject, question)
    ellipsis = _ELLIPSIS.fullmatch(question)
    given = ellipsis[1] if ellipsis else question
    years, known_names = _YEAR.findall(given), _names_in(subject)
    name = _other_name(given, known_names) if ellipsis else ""
    if _FILLER.sub("", _YEAR.sub("", given.replace(name, ""))):
        known_years = _YEAR.findall(subject)
        if not (ellipsis and known_names and known_years) or _IS_NO_TOPIC.match(given):
            return None
        kept = [*([] if name else known_names), *([] if years else known_years)]
        return f"What is {given} of {' in '.join(kept)}?" if kept else given
    if name and len(known_names) == 1:
        subject = subject.replace(known_names[0], name)
    elif name or not years:
        return None
    if years and not _YEAR.search(subject):
        return _joined(subject, " ".join(years))
    return _with_years(subject, years) if years else subject


def _other_name(given: str, known: Sequence[str]) -> str:
    """Among names such as Nike, "EPS" is a topic. So is "in Canada", which only narrows."""
    found = _NAME.match(given.removeprefix("for "))
    name = found[0] if found else ""
    return "" if _is_acronym(name) and not any(map(_is_acronym, known)) else name


def _is_acronym(name: str) -> bool:
    return name.isalpha() and name.isupper()


def _with_year_named(subject: str, question: str) -> str:
    """Write "the year before" as a year, if the subject has one to count from."""
    years = [int(year) for year in _YEAR.findall(subject)]

    def named(found: re.Match[str]) -> str:
        count = int(_COUNTS.get(written := (found["count"] or "1").lower(), written))
        is_earlier = found["back"] or found["previous"] or found["before"]
        return str(min(years) - count if is_earlier else max(years) + count)

    return _OTHER_YEAR.sub(named, question) if years else question


def _with_years(subject: str, years: Sequence[str]) -> str:
    """A subject that compares two years is moved as a whole."""
    if len(years) > 1:
        return _YEAR.sub(" and ".join(years), subject, count=1)
    known, year = [int(one) for one in _YEAR.findall(subject)], int(years[0])
    shift = -1 if year == min(known) - 1 else year - max(known)
    return _YEAR.sub(lambda found: str(int(found[0]) + shift), subject)


def _names_in(subject: str) -> list[str]:
    """A question's first word has a capital whatever it is."""
    opening, _, rest = subject.strip().partition(" ")
    rest = subject if _NAME.match(opening) and content_words(opening) else rest
    names = list(dict.fromkeys(_NAME.findall(rest)))
    owners = [name for name in names if re.search(rf"{re.escape(name)}['’]s?\s", rest)]
    return owners or [name for name in names if not _is_acronym(name)] or names


def _joined(subject: str, question: str) -> str:
    """With no full stop between them, the two are planned as one question."""
    question = _with_year_named(subject, question)
    return " ".join([*re.findall(r"[^.?!。？！\n]+", subject[-_LONGEST_SUBJECT:]), question])
