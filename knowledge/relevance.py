"""How much of a question a piece of text covers, with rare words counting for most."""

import math
from collections.abc import Callable, Set
from dataclasses import dataclass

from .questions import Keywords
from .terms import is_cjk, pairs

# A library of this many passages lacks about half of the words that people use for its subjects.
_SMALL_LIBRARY = 3


@dataclass(frozen=True)
class _Clue:
    """An English word or a Chinese character of the question, and the terms that show it."""

    terms: frozenset[str]
    weight: float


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
