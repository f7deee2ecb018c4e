"""A text that can be cited, with what it states. It is parsed only as far as a check needs."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from .citations import defuse_citations
from .layout import find_sentences
from .passages import Passage
from .terms import fold, stem
from .wording import MONTH_NUMBERS, Token, Wording, find_urls

_IMPLIED = {"once": 1, "single": 1, "twice": 2, "both": 2, "couple": 2, "pair": 2, "double": 2}
_IMPLIED |= {"decade": 10, "dozen": 12, "half": 50, "半": 50, "century": 100}
_IMPLIED_NUMBERS = {stem(word): str(number) for word, number in _IMPLIED.items()} | MONTH_NUMBERS
_ONE_PERIOD = re.compile(
    r"\b(?:an?|per|each|every) (?=hour|day|week|month|year)|每(?=[天日周月年])"
)


@dataclass(frozen=True, eq=False)
class Source:
    number: int
    text: str
    file: str = ""
    title: str = ""
    """Its file, location and headings, by which an answer may name it."""

    @classmethod
    def of(cls, number: int, source: str | Passage | Mapping[str, Any]) -> "Source":
        fields = source if isinstance(source, Mapping) else getattr(source, "__dict__", {})
        labels = [fields.get(name) for name in ("source", "title", "location")]
        labels += fields.get("headings") or ()
        title = "\n".join(str(label) for label in labels if label)
        return cls(number, text_of(source), str(fields.get("source") or ""), title)

    @cached_property
    def sentences(self) -> list[Wording]:
        return [Wording.of(found.text) for found in find_sentences(defuse_citations(self.text))]

    @cached_property
    def tokens(self) -> list[Token]:
        """Those of its title too, and of its URLs, which often hold a name or a date."""
        paths = [url.partition("//")[2] for url in find_urls(f"{self.title}\n{self.text}")]
        labels = Wording.of("\n".join([self.title, *paths]).replace("www.", ""))
        return [token for wording in (*self.sentences, labels) for token in wording.tokens]

    @cached_property
    def vocabulary(self) -> frozenset[str]:
        return frozenset(token.key for token in self.tokens)

    @cached_property
    def phrase(self) -> str:
        """All its keys as one string, so that a phrase is found across a line break."""
        return f" {' '.join(token.key for token in self.tokens)} "

    @cached_property
    def capitalised(self) -> frozenset[str]:
        """The words that have a capital other than at the start of a sentence."""
        inner = (token for sentence in self.sentences for token in sentence.tokens[1:])
        return frozenset(t.key for t in inner if t.is_content and t.written[0].isupper())

    @cached_property
    def initials(self) -> str:
        """The first letters of its runs of capitalised words, in which "EU" can be looked for."""
        words = (token for token in self.tokens if token.is_content)
        return "".join(t.key[0] if t.written[0].isupper() else " " for t in words)

    @cached_property
    def stated_numbers(self) -> list[Token]:
        """With "a year" as 1 year."""
        text = fold(self.text)
        periods = {text[found.end() : found.end() + 5] for found in _ONE_PERIOD.finditer(text)}
        ones = [Wording.of(f"1 {period}").tokens[0] for period in periods]
        return [token for token in self.tokens if token.is_number] + ones

    @cached_property
    def implied_numbers(self) -> set[str]:
        """The numbers that it gives in words: "March" is 3, and "twice" is 2."""
        return {number for key, number in _IMPLIED_NUMBERS.items() if key in self.vocabulary}

    @cached_property
    def addresses(self) -> set[str]:
        return set(map(address, find_urls(f"{self.title}\n{self.text}")))


def text_of(source: str | Passage | Mapping[str, Any]) -> str:
    text = source.get("text") if isinstance(source, Mapping) else getattr(source, "text", source)
    if not isinstance(text, str):
        raise TypeError(f"A source must be a string, a Passage or a dict with text: {source!r:.60}")
    return text


def address(url: str) -> str:
    """A URL without the parts that do not change where it leads."""
    host, _, path = url.split("://", 1)[-1].partition("/")
    return f"{host.lower().removeprefix('www.')}/{path}".rstrip("/")


def marks(sources: Sequence[Source]) -> str:
    return "".join(f"[{source.number}]" for source in sources) or "any source"
