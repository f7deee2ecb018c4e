"""Score how much of a question a text covers, weighting rare words most (by IDF)."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence, Set
from typing import Any, NamedTuple

from ..search.library import Library
from ..text.languages import detect_language
from ..text.questions import find_keywords
from ..text.scripts import MARKS
from ..text.terms import bigrams, is_cjk, word_terms

# A word that is absent weighs less in a small library: half as much at this many passages.
_SMALL_LIBRARY = 3
# Most languages have more forms of a word than their stemmers know, so its absence says less.
_ABSENT_FORM = 0.65
_FEW_FORMS = ("en", "ja", "ko", "zh")
_LONGEST_GERMAN_NAME = 10
_WORD = re.compile(rf"(?:[^\W_]+[{MARKS}]*)+")


Evidence = Sequence[Mapping[str, Any]]


class _Need(NamedTuple):
    """A word or a Chinese character of a query, with the terms that match it and its weights."""

    forms: list[str]
    if_matched: float
    if_missed: float


def headings_above(item: Mapping[str, Any], library: Library | None) -> tuple[str, ...]:
    """Return the title and headings above a passage, if it came from this library."""
    source, location = str(item.get("source", "")), str(item.get("location"))
    return library._index.headings_at(source, location, item["text"]) if library else ()


class Relevance:
    """Scores texts against a query. Word counts come from the library, or else from `found`."""

    def __init__(self, query: str, found: Sequence[Set[str]], library: Library | None) -> None:
        self._counts = Counter(term for terms in found for term in terms)
        self._index = library._index if library else None
        self.total = len(found) if self._index is None else len(self._index)
        self.keywords = find_keywords(query, self._respell)
        variable = _variable_keywords(query)
        self._needs: list[_Need] = []
        for item in self.keywords.subject:
            if not is_cjk(item):
                forms = self.keywords.forms_of(item)
                weight = self._idf(forms)
                share = _ABSENT_FORM if item in variable else 1
                self._needs.append(_Need(forms, weight, weight * share))
                continue
            # A bigram may straddle two words, so either bigram around a character matches it.
            for at, character in enumerate(item):
                around = bigrams(item[max(at - 1, 0) : at + 2]) or [character]
                weight = self._idf(around) / 2
                self._needs.append(_Need(around, weight, weight))

    def count(self, term: str) -> int:
        in_library = 0 if self._index is None else self._index.count(term)
        return in_library or self._counts[term]

    def _respell(self, term: str) -> str:
        # A word that another retriever found is not a misspelling, even if the library lacks it.
        return term if self._index is None or term in self._counts else self._index.respell(term)

    def _idf(self, terms: list[str]) -> float:
        if passages := max(map(self.count, terms)):
            return math.log(1 + self.total / passages)
        return math.log(1 + self.total) * self.total / (self.total + _SMALL_LIBRARY)

    def coverage(self, terms: Set[str]) -> float:
        """Return the weighted share of the query that the terms match, from 0 to 1."""
        matched = missed = 0.0
        for forms, if_matched, if_missed in self._needs:
            if terms.isdisjoint(forms):
                missed += if_missed
            else:
                matched += if_matched
        return matched / (matched + missed) if matched else 0.0


def _variable_keywords(query: str) -> set[str]:
    """Return the keywords that a text may have in another form, unlike names and numbers."""
    language = detect_language(query)
    if language in _FEW_FORMS:
        return set()
    words = (word for word in _WORD.findall(query) if not _is_name(word, language))
    return {term for word in words for term in word_terms(word)}


def _is_name(word: str, language: str) -> bool:
    # Every German noun has a capital, but a long one is more often a compound than a name.
    is_compound = language == "de" and len(word) > _LONGEST_GERMAN_NAME
    return any(map(str.isdigit, word)) or (word[0].isupper() and not is_compound)
