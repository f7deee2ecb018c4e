"""What code can tell of two answers: that they agree, that they differ, or neither."""

import re
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import Any

from ....knowledge.text.wording import Wording
from .answers import final_answer, key_of
from .choices import NO, OPTION, YES, choice_in
from .quantities import Quantity, quantities_in

_LONGEST_QUANTITY = 80
_DECORATION = " \n\"'“”‘’*`.!。"
_ARTICLE = re.compile(r"\A[\s*\"]*the\s+(?=\w\w)", re.IGNORECASE)
_NUMBER_KEY = re.compile(r"-?[\d./]+")
_OPERATORS = re.compile(r"\\(?!text|math|left|right)[a-z]+|[√π^<>≤≥]")
# These words say which way round a statement goes, or that it has several parts.
_RELATIONS = frozenset(
    [
        "than",
        "over",
        "under",
        "before",
        "after",
        "from",
        "into",
        "and",
        "or",
        "but",
        "if",
        "unless",
        "only",
        "比",
        "或",
        "和",
        "但",
    ]
)


@dataclass(frozen=True)
class Answer:
    """The part of a text reply that is compared: no reasoning before it, and no reason after."""

    text: str

    @staticmethod
    @lru_cache(maxsize=256)  # A vote counts all its ballots again after each wave.
    def of(reply: str, task: str = "") -> "Answer":
        return Answer(choice_in(final_answer(reply), task))

    @cached_property
    def key(self) -> str:
        """Answers with equal keys surely agree."""
        bare = self.text.strip(_DECORATION)
        if option := OPTION.fullmatch(bare):
            return option[1].lower()
        return self._quantity_key() or key_of(_ARTICLE.sub("", self.text))

    def contradicts(self, other: "Answer") -> bool:
        """Check whether the two surely differ, whatever a model may say."""
        if self.key == other.key:
            return False
        keys = self.key, other.key
        if all(map(_NUMBER_KEY.fullmatch, keys)) or all(map(OPTION.fullmatch, keys)):
            return True
        if not (YES.isdisjoint(keys) or NO.isdisjoint(keys)):
            return True
        if self._quantities and other._quantities and not self._has_figures_of(other):
            return True
        return self._wording.content == other._wording.content and self._denials != other._denials

    def restates(self, other: "Answer") -> bool:
        """Check whether one says what the other does, with at most some words added.

        That is too weak to count on alone, since the added words may matter.
        """
        if self.contradicts(other) or self._denials != other._denials:
            return False
        short, long = sorted((self._terms, other._terms), key=len)
        if not short or not _RELATIONS.isdisjoint({*long} - {*short}):
            return False
        shared = [term for term in long if term in short]
        # Two halves may change places, as they do around "is". Any other order is another claim.
        return any(shared == short[at:] + short[:at] for at in range(len(short)))

    def _quantity_key(self) -> str | None:
        if len(self.text) > _LONGEST_QUANTITY or len(self._quantities) != 1:
            return None
        [found], plain = self._quantities, self._wording.plain
        before, after = plain[: found.start], plain[found.end :]
        if not found.unit or "." in before or (before + after).strip(_DECORATION):
            return None
        amount = Fraction(found.value) * Fraction(found.unit.size)
        # A dollar sign also marks a formula, so a sum in dollars counts as the bare number.
        return (
            str(amount) if found.unit.measures == "dollars" else f"{amount} {found.unit.measures}"
        )

    def _has_figures_of(self, other: "Answer") -> bool:
        mine, theirs = self._quantities, other._quantities
        return (
            len(mine) == len(theirs)
            and all(map(Quantity.equals, mine, theirs))
            and _OPERATORS.findall(self.text) == _OPERATORS.findall(other.text)
        )

    @cached_property
    def _wording(self) -> Wording:
        return Wording.of(self.text)

    @cached_property
    def _quantities(self) -> list[Quantity]:
        return quantities_in(self._wording)

    @cached_property
    def _denials(self) -> int:
        return self._wording.keys.count("not")

    @cached_property
    def _terms(self) -> list[str]:
        tokens = self._wording.tokens
        terms = (
            token.form if token.form in _RELATIONS else token.key
            for token in tokens
            if token.is_content or token.is_number or token.form in _RELATIONS
        )
        return list(dict.fromkeys(terms))


def vote_key(reply: Any, task: str = "") -> str:
    """Return a key that is equal for replies, as text or data, that surely give the same answer."""
    if isinstance(reply, dict | list):
        return key_of(reply)
    return Answer.of(str(reply), task).key
