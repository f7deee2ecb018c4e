"""How much of a question a piece of text covers, with rare words counting for most."""

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence, Set
from dataclasses import dataclass
from typing import Any

from ..search.library import Library
from ..text.questions import Keywords
from ..text.terms import is_cjk, pairs

# A library of this many passages lacks about half of the words that people use for its subjects.
_SMALL_LIBRARY = 3


@dataclass(frozen=True)
class _Clue:
    """An English word or a Chinese character of the question, and the terms that show it."""

    terms: frozenset[str]
    weight: float


def headings_above(item: Mapping[str, Any], library: Library | None) -> tuple[str, ...]:
    """The title and headings over an item of evidence, if it came from this library."""
    source, location = str(item.get("source", "")), str(item.get("location"))
    return library._index.headings_at(source, location) if library else ()


class Vocabulary:
    """How common words are in the library, or with none, in the passages that were found."""

    def __init__(self, found: Sequence[Set[str]], library: Library | None) -> None:
        self._holders = Counter(term for terms in found for term in terms)
        self._index = library._index if library else None
        self.total = len(found) if self._index is None else len(self._index)

    def count(self, term: str) -> int:
        in_library = 0 if self._index is None else self._index.count(term)
        return in_library or self._holders[term]

    def respell(self, term: str) -> str:
        # A word that another retriever found is no misspelling, though the library lacks it.
        return term if self._index is None or term in self._holders else self._index.respell(term)


class Relevance:
    """`count` says how many of the `total` passages hold a term."""

    def __init__(self, keywords: Keywords, count: Callable[[str], int], total: int) -> None:
        def rarity(terms: list[str]) -> float:
            if holders := max(map(count, terms)):
                return math.log(1 + total / holders)
            return math.log(1 + total) * total / (total + _SMALL_LIBRARY)

        clues: list[_Clue] = []
        for item in keywords.subject:
            if not is_cjk(item):
                clues.append(_Clue(frozenset([item]), rarity([item])))
                continue
            # A pair may straddle two words, so either pair around a character vouches for it.
            for at, character in enumerate(item):
                around = pairs(item[max(at - 1, 0) : at + 2]) or [character]
                clues.append(_Clue(frozenset(around), rarity(around) / 2))
        self._whole = sum(clue.weight for clue in clues)
        self._clues = clues

    def coverage(self, terms: Set[str]) -> float:
        """The share of the question that the terms hold, from 0 to 1."""
        held = sum(clue.weight for clue in self._clues if not clue.terms.isdisjoint(terms))
        return held / self._whole if held else 0.0
