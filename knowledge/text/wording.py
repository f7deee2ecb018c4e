"""Tokenise text for fact checking, so that two spellings of a word or number compare equal."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from typing import Literal

from .citations import DEFUSED, defuse_citations
from .languages import latin_language
from .notation import normalize_notation
from .numerals import NumberKind, Numeral, find_numerals
from .scripts import CJK, MARKS, UNSPACED_CHARACTER, normalize, word_spans
from .stemming import stem
from .stop_words import is_stop_word
from .units import CURRENCIES, PERCENT, Unit, find_unit

_URL = re.compile(r"(?:https?://|www\.)[!#-&*-;=?-Z\\^_a-z~]+", re.IGNORECASE)
_CONTRACTION = re.compile(r"\b(?:(can)(?:not|'t)|(won)'t|([a-z]{2,6})n't)\b", re.IGNORECASE)
_WORD = re.compile(
    rf"不[仅但过同断少错久论管]|[无未]论|非常|非洲|除非|未来|禁止|可以|至[少多]|[{CJK}]"
    rf"|not only|(?:[a-z]\.){{1,5}}[a-z]\b|[a-z]{{1,2}}&[a-z]\b"
    rf"|(?:[^\W\d_{CJK}]+[{MARKS}]*)+(?:'s\b)?"
    r"|[%$€£¥<>≤≥=≠+]|(?<![a-z\d%)])[-−]\Z"
)
_YEAR = re.compile(r"(?:1\d{3}|20\d\d)年?")
_NO_MEASURE = re.compile(r"(?:19|20)\d\d[-–/]\d{2,4} year")
_BARE_NUMBER = re.compile(r"[$€£¥]?(\d{1,9}(?:\.\d{1,8})?)(?![\d,])")
_RANGE = re.compile(r" ?(?:[-–~至到]|to) ?")
_PM = re.compile(r"(?::\d\d)? ?p\.?m\b")
_PERIOD = "second|minute|hour|day|week|month|year|annum"
_RATE_AFTER = re.compile(
    rf"(?: an? |(?: [a-z]+){{0,4}} per | ?/ ?)({_PERIOD})\b(?! (?:earlier|ago|later))"
    r"| (hour|dai|week|month|year|annual)ly\b|/([天日周月年])"
)
_RATE_BEFORE = re.compile(r"每个?([天日周月年])[^\d,。;]{0,6}\Z")
_SAME_PERIOD = {"dai": "day", "annual": "year", "annum": "year"}
_SAME_PERIOD |= {"天": "day", "日": "day", "周": "week", "月": "month", "年": "year"}
_SAME_WORD = {"可以": "可", "fy": "fiscal"}
_VERSION_WORDS = frozenset(map(stem, ["v", "version", "release", "section", "clause", "本"]))
# Adjacent letters make digits part of a name: IL-4, H1N1, 10-K, 5G, 12(b).
_LETTERS_BEFORE = re.compile(r"(?:[A-Za-z]|[A-Z][A-Za-z]{0,8}-)\Z")
_LETTERS_AFTER = re.compile(r"(?!(?:s|x|[ap]\.?m|[AP]\.?M)\b)[A-Za-z]|-[A-Z]\b|\([a-z]\)")
_NEGATION = re.compile("no|not|never|none?|nobody|nothing|neither|nor|without|[不没无未非勿]|禁止")
_OTHER_NEGATION = re.compile(
    "nicht|kein(?:e[mnrs]?)?|nie(?:mals)?|ohne|niet|geen|nooit|zonder|pas|jamais|não|nunca"
    "|не|нет|без|никогда|لا|لم|لن|ليست?|नहीं|ไม่"
)
_FILLERS = frozenset(["a", "an", "the", "do", "does", "did", "的", "了"])
_MONTHS = "january february march april may june july august september october november december"
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"
_SHORT_DATES = {name[:3]: name for name in f"{_MONTHS} {_WEEKDAYS}".split()} | {"sept": "september"}
MONTH_NUMBERS = {stem(month): str(number) for number, month in enumerate(_MONTHS.split(), 1)}
_STOP_WORDS = """
    about after all also although am among and another any are as at be because been before being
    between both but by can could during each either every few for from had has have he her here his
    how however i if in into is it its many may might more most much must my of on once one only or
    other our over shall she should since so some such than that their them then there these they
    this those though through thus to under until upon was we were what when where whereas which
    while who whom whose why will with within would yes yet you your
    是 在 有 和 与 及 或 为 被 将 也 都 就 而 并 且 可 能 会 得 予 以 于 之 其 这 那 该 个 等 中
"""
_STOP_KEYS = frozenset(map(stem, _STOP_WORDS.split()))

# "5日" can be a date, but "5个工作日" is a length of time.
_DAY_OF_MONTH = re.compile(r"[\d一二三四五六七八九十] ?日$")


@dataclass(frozen=True, eq=False)
class Token:
    """A word, number, unit or negation."""

    key: str  # Every spelling of the same word, number or unit has the same key.
    written: str
    kind: Literal["word", "negation", "unit"] | NumberKind
    gap: str = " "  # These spaces, punctuation marks and articles precede the token.
    start: int = 0  # The offsets refer to `Wording.plain`.
    end: int = 0
    form: str = ""  # Unlike the key, this keeps a word's ending.
    unit: Unit | None = None
    digits: str = ""  # See `Numeral` for `digits` and `scale`.
    scale: int = 0
    per: str = ""  # A rate has a period: "month" in "$5 a month".
    is_afternoon: bool = False
    is_in_name: bool = False  # The number is joined to letters, as in "IL-4" and "5G".
    is_version: bool = False  # The number is a label, so "Python 3.10" is not "Python 3.1".
    language: str = "en"  # Words in Latin letters take the language of their text.

    @property
    def is_number(self) -> bool:
        return self.kind not in ("word", "negation", "unit")

    @cached_property
    def value(self) -> Decimal | None:
        """The numeric value is None for a word, and for a version such as 1.2.3."""
        return Decimal(self.key) if self.is_number and self.key.count(".") < 2 else None

    @cached_property
    def amount(self) -> object:
        """Two numbers have an equal amount if they state the same quantity in any unit."""
        return self.unit.quantity(Decimal(self.key)) if self.unit else self.key

    @cached_property
    def is_year(self) -> bool:
        return _YEAR.fullmatch(self.written) is not None

    @property
    def year(self) -> int | None:
        return int(self.key) if self.is_year and int(self.key) > 1900 else None

    @property
    def is_money(self) -> bool:
        return self.unit is not None and self.unit.measures in CURRENCIES

    @property
    def is_duration(self) -> bool:
        return self.unit is not None and self.unit.measures in ("time", "months")

    @property
    def is_content(self) -> bool:
        is_grammar = self.key in _STOP_KEYS or is_stop_word(self.form, self.language)
        return self.kind == "word" and not is_grammar


Tokens = Sequence[Token]


@dataclass(frozen=True, eq=False)
class Wording:
    """A tokenised text, usually one sentence. Build it with `Wording.of(text)`."""

    text: str
    plain: str  # This is the text with its notation normalised, and without URLs and footnotes.
    tokens: list[Token]  # Punctuation and articles are left out.

    @classmethod
    def of(cls, text: str) -> "Wording":
        plain = _normalize(text)
        tokens = _tokenize(plain)
        if (language := latin_language([token.form for token in tokens])) != "en":
            tokens = [replace(token, language=language) for token in tokens]
        return cls(text, plain, tokens)

    def before(self, token: Token, characters: int = 60) -> str:
        return self.plain[max(token.start - characters, 0) : token.start]

    def is_date(self, token: Token) -> bool:
        """Return whether a number is a year, or the day or month of a date."""
        is_chinese = _DAY_OF_MONTH.search(token.written) or self.plain.startswith("月", token.end)
        if token.is_year or is_chinese:
            return True
        at = self.places[token]
        beside = self.tokens[max(at - 1, 0) : at + 2]
        is_day = token.key.isdigit() and len(token.key) <= 2 and not token.unit
        return is_day and any(t.key in MONTH_NUMBERS and t.written[0].isupper() for t in beside)

    @cached_property
    def amounts(self) -> list[Token]:
        """Amounts are the numbers that measure or count, unlike dates and parts of names."""
        firm = (t for t in self.numbers if t.kind == "number" and t.value is not None)
        return [token for token in firm if not (token.is_in_name or self.is_date(token))]

    @cached_property
    def years(self) -> frozenset[int]:
        return frozenset(token.year for token in self.numbers if token.year)

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(token.key for token in self.tokens if token.kind == "word")

    @cached_property
    def keys(self) -> list[str]:
        return [token.key for token in self.tokens]

    @cached_property
    def numbers(self) -> list[Token]:
        return [token for token in self.tokens if token.is_number]

    @cached_property
    def places(self) -> dict[Token, int]:
        return {token: at for at, token in enumerate(self.tokens)}

    @cached_property
    def vocabulary(self) -> frozenset[str]:
        return frozenset(self.keys)

    @cached_property
    def content(self) -> frozenset[str]:
        return frozenset(token.key for token in self.tokens if token.is_content)

    @cached_property
    def phrase(self) -> str:
        return as_phrase(self.tokens)


def as_phrase(tokens: Tokens) -> str:
    """Join the tokens' keys, so that `in` finds one run of whole tokens within another."""
    return f" {' '.join(token.key for token in tokens)} "


def find_urls(text: str) -> list[str]:
    return [url.rstrip(".,;:!?*_") for url in _URL.findall(text)]


def _normalize(text: str) -> str:
    # A Chinese comma between two numbers must not be normalised into a thousands separator.
    text = re.sub(r"(?<![０-９])，|，(?![０-９]{3})", ", ", defuse_citations(text))
    text = re.sub(r"(?<=\d)(?=⁻?[⁰¹²³⁴-⁹])", "^", text)
    text = normalize(_URL.sub(" ", re.sub(DEFUSED, " ", text)))
    text = text.replace("’", "'").replace("İ", "I")  # Lower-casing İ would shift the offsets.
    text = _CONTRACTION.sub(lambda short: f"{short[1] or short[3] or 'will'} not", text)
    return normalize_notation(text)


def _tokenize(text: str) -> list[Token]:
    lower = text.lower()
    tokens: list[Token] = []
    done = last_number = 0
    for numeral in find_numerals(lower):
        number = _number_token(text, lower, numeral, done)
        tokens += _word_tokens(text, lower, done, number.start)
        if done and _RANGE.fullmatch(lower, done, number.start):
            tokens[last_number] = _start_of_range(tokens[last_number], number)
        if tokens and _is_version_of(tokens[-1], number, text):
            number = replace(number, is_version=True)
        last_number, done = len(tokens), number.end
        tokens.append(number)
        if number.unit:
            tokens.append(Token(number.unit.key, "", "unit", "", done, done))
    return [*tokens, *_word_tokens(text, lower, done, len(text))]


def _number_token(text: str, lower: str, numeral: Numeral, done: int) -> Token:
    unit, start, end = find_unit(text, numeral.start, numeral.end)
    # A version, a date or "the 2018-19 year" measures nothing.
    is_no_measure = numeral.value.count(".") > 1 or _NO_MEASURE.match(lower, max(start - 5, 0))
    if is_no_measure or start < done <= numeral.start:
        unit, start, end = None, numeral.start, numeral.end
    is_afternoon = _PM.match(lower, end) or lower.endswith(("下午", "晚上"), 0, start)
    has_prefix = _LETTERS_BEFORE.search(text, max(start - 10, 0), start)
    has_letters = has_prefix or _LETTERS_AFTER.match(text, end)
    return Token(
        numeral.value,
        " ".join(text[start:end].split()),
        numeral.kind,
        text[max(start - 1, 0) : start],
        start,
        end,
        unit=PERCENT if numeral.is_percent else unit,
        digits=numeral.digits,
        scale=numeral.scale,
        per=_period_of_rate(lower, start, end),
        is_afternoon=bool(is_afternoon and numeral.value.isdigit()),
        is_in_name=bool(has_letters and numeral.digits and not unit),
    )


def _period_of_rate(lower: str, start: int, end: int) -> str:
    found = _RATE_AFTER.match(lower, end) or _RATE_BEFORE.search(lower, max(start - 10, 0), start)
    period = found[found.lastindex or 0] if found else ""
    return _SAME_PERIOD.get(period, period)


def _is_version_of(word: Token, number: Token, text: str) -> bool:
    if "." not in number.digits or number.unit or number.scale or not word.is_content:
        return False
    is_name = word.written[0].isupper() or word.key in _VERSION_WORDS or number.is_in_name
    return is_name and text[word.end : number.start] in ("", " ")


def _start_of_range(low: Token, high: Token) -> Token:
    """Give the 5 of "5 to 7 million euros" the scale and the unit of the 7."""
    bare = _BARE_NUMBER.match(high.written)
    is_plain = _BARE_NUMBER.fullmatch(low.written) and high.key.count(".") < 2
    if not bare or not is_plain or Decimal(low.key) >= Decimal(bare[1]):
        return low
    scale = Decimal(high.key) / Decimal(bare[1])
    key = f"{(Decimal(low.key) * scale).normalize():f}" if scale % 10 == 0 else low.key
    return replace(low, key=key, unit=low.unit or high.unit, scale=high.scale, is_version=False)


def _word_tokens(text: str, lower: str, start: int, end: int) -> Iterator[Token]:
    for first, last in _word_spans(lower, start, end):
        word, written = lower[first:last], text[first:last]
        if word in _FILLERS:
            continue
        gap, start = text[start:first], last
        is_numbering = word == "no" and lower.startswith(".", start) and end < len(text)
        denies_otherwise = _OTHER_NEGATION.fullmatch(word) and not written.isupper()
        if (_NEGATION.fullmatch(word) or denies_otherwise) and not is_numbering:
            yield Token("not", written, "negation", gap, first, last)
        else:
            word = _SHORT_DATES.get(word, word) if written[0].isupper() else word
            form = _SAME_WORD.get(word) or re.sub("[.&]", "", word)
            yield Token(stem(form), written, "word", gap, first, last, form)


def _word_spans(lower: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    for found in _WORD.finditer(lower, start, end):
        if UNSPACED_CHARACTER.search(found[0]):
            at = found.start()
            yield from ((at + first, at + last) for first, last in word_spans(found[0]))
        else:
            yield found.span()
