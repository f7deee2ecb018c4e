"""A sentence as the tokens by which it is compared with another."""

import re
from dataclasses import dataclass
from typing import Literal

from .citations import DEFUSED, defuse_citations
from .numerals import NumberKind, find_numerals
from .terms import CJK, fold, stem

_URL = re.compile(r"(?:https?://|www\.)[!#-&*-;=?-Z\\^_a-z~]+", re.IGNORECASE)
_CONTRACTION = re.compile(r"\b(?:(can)(?:not|'t)|(won)'t|([a-z]{2,6})n't)\b")
_WORD = re.compile(
    rf"不[仅但过同断少错久论管]|[无未]论|非常|除非|未来|禁止|可以|[{CJK}]"
    rf"|not only|per cent|[^\W\d_{CJK}]+(?:'s\b)?|[%$€£¥<>≤≥=≠+]|(?<![\w%)])[-−]$"
)
_SAME_WORD = {"%": "percent", "per cent": "percent", "可以": "可"}
_NEGATION = re.compile("no|not|never|none?|nobody|nothing|neither|nor|without|[不没无未非勿]|禁止")
_FILLERS = frozenset(["a", "an", "the", "do", "does", "did", "的", "了"])
_MONTHS = "january february march april may june july august september october november december"
_IMPLIED_NUMBERS = {stem(month): str(number) for number, month in enumerate(_MONTHS.split(), 1)}
_IMPLIED_NUMBERS |= {"onc": "1", "singl": "1", "twice": "2", "both": "2", "dozen": "12"}
_ONE_PERIOD = re.compile(r"\b(?:an?|per|each|every) (?:hour|day|week|month|year)\b|每[天日周月年]")


@dataclass(frozen=True)
class Token:
    key: str
    """Equal for two spellings of one word or number."""
    written: str
    kind: Literal["word", "negation"] | NumberKind

    @property
    def is_number(self) -> bool:
        return self.kind not in ("word", "negation")


def find_urls(text: str) -> list[str]:
    return [url.rstrip(".,;:!?*_") for url in _URL.findall(text)]


def tokenize(sentence: str) -> list[Token]:
    """Words, numbers and negations. Case, punctuation, articles and footnotes are left out."""
    # A Chinese comma between two numbers must not fold into a thousands separator.
    text = re.sub(r"(?<![０-９])，|，(?![０-９]{3})", " ", defuse_citations(sentence))
    text = fold(_URL.sub(" ", re.sub(DEFUSED, " ", text)))
    text = _CONTRACTION.sub(lambda short: f"{short[1] or short[3] or 'will'} not", text)
    tokens: list[Token] = []
    done = 0
    for numeral in find_numerals(text):
        tokens += _words(text, done, numeral.start)
        written = text[numeral.start : numeral.end]
        tokens.append(Token(numeral.value, written, numeral.kind))
        if numeral.is_percent:
            tokens.append(Token("percent", "%", "word"))
        done = numeral.end
    return tokens + _words(text, done, len(text))


def numbers_in(sentence: str, tokens: list[Token]) -> set[str]:
    """Every number that a sentence can be read as stating: "March" is 3, and "a year" is 1."""
    stated = {token.key for token in tokens if token.is_number}
    implied = {_IMPLIED_NUMBERS[token.key] for token in tokens if token.key in _IMPLIED_NUMBERS}
    return stated | implied | ({"1"} if _ONE_PERIOD.search(fold(sentence)) else set())


def _words(text: str, start: int, end: int) -> list[Token]:
    return [
        Token("not", word, "negation")
        if _NEGATION.fullmatch(word)
        else Token(_SAME_WORD.get(word) or stem(word), word, "word")
        for word in _WORD.findall(text, start, end)
        if word not in _FILLERS
    ]
