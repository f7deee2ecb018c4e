"""Multi-hop retrieval: follow a question from one document to another by the names they share."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any, TypeVar

from ..search.library import Library
from ..text.scripts import MARKS
from ..text.terms import CJK, bigrams, index_terms, is_cjk, stem, words_and_runs
from .relevance import Evidence, Relevance, headings_above

MAX_FOLLOW_UPS = 3
_MOST_NAMES = 30
# A link by title or shared name adds this much to the query coverage of a pair of passages.
_LINK = 0.4
_QUALIFIER = re.compile(r"[(（].*?[)）]|, .*")
_WORD = re.compile(rf"[{CJK}]+|(?:[^\W_{CJK}]+[{MARKS}]*)+")

Item = TypeVar("Item", bound=Mapping[str, Any])


@dataclass(frozen=True, eq=False)
class Hop:
    """A passage of evidence, reduced to what can link it to another document."""

    source: str
    titles: frozenset[str]
    phrase: str
    terms: frozenset[str]
    names: dict[str, str]  # This maps each name's search term to its spelling.

    def is_mentioned_in(self, phrase: str) -> bool:
        """Return whether a text, as `stemmed_phrase` gives it, mentions this document's title."""
        return any(title in phrase for title in self.titles)


class HopRanker:
    """Scores how well pairs of passages from different documents answer a question."""

    def __init__(self, question: str, evidence: Evidence, library: Library | None) -> None:
        self.hops = [_as_hop(item, library) for item in evidence]
        self._relevance = Relevance(question, [hop.terms for hop in self.hops], library)
        self._question = question
        self._asked = set(index_terms(question))
        phrase = stemmed_phrase(question)
        self._named = {hop for hop in self.hops if hop.is_mentioned_in(phrase)}

    def follow_up_queries(self) -> list[str]:
        """Return follow-up queries: a top passage's names, plus the question words it lacks."""
        if any(self._relevance.coverage(hop.terms) == 1 for hop in self.hops):
            return []
        starts = sorted(self.hops, key=self._start_score, reverse=True)[:MAX_FOLLOW_UPS]
        return list(dict.fromkeys(filter(None, map(self._follow_up_query, starts))))

    def best_pairs(self, starts: int) -> list[tuple[int, int]]:
        """Rank pairs of passages by position. Each pair begins with one of the first `starts`."""
        hops = self.hops
        found = [
            (first, second)
            for first in range(min(starts, len(hops)))
            for second in range(len(hops))
            if hops[first].source != hops[second].source
        ]
        return sorted(found, key=lambda pair: -self._pair_score(hops[pair[0]], hops[pair[1]]))

    def are_linked(self, first: Hop, second: Hop) -> bool:
        """Return whether the question names both, or names `first` and one mentions the other."""
        if first not in self._named or first.titles & second.titles:
            return False
        return second in self._named or self._cross_refer(first, second)

    def _start_score(self, hop: Hop) -> float:
        return self._relevance.coverage(hop.terms) + _LINK * (hop in self._named)

    def _follow_up_query(self, hop: Hop) -> str:
        count = self._relevance.count
        # A name that occurs in no other passage cannot lead to one.
        shared = [term for term in hop.names if term not in self._asked and count(term) > 1]
        names = [hop.names[term] for term in sorted(shared, key=count)[:_MOST_NAMES]]
        unmatched = [
            word for word, term in _words_with_terms(self._question) if term not in hop.terms
        ]
        return " ".join(dict.fromkeys([*unmatched, *names])) if names else ""

    def _pair_score(self, first: Hop, second: Hop) -> float:
        named = {hop.titles for hop in (first, second) if hop in self._named}
        shared = (first.names.keys() & second.names.keys()) - self._asked
        rarest = max(map(self._rarity, shared), default=0)
        links = len(named) + self._cross_refer(first, second) + rarest
        return self._relevance.coverage(first.terms | second.terms) + _LINK * links

    def _cross_refer(self, first: Hop, second: Hop) -> bool:
        """Return whether either passage mentions the other's title, and the question does not."""
        directions = ((first, second), (second, first))
        return any(a not in self._named and a.is_mentioned_in(b.phrase) for a, b in directions)

    def _rarity(self, term: str) -> float:
        total = self._relevance.total
        return math.log(1 + total / max(self._relevance.count(term), 1)) / math.log(1 + total)


def rerank_by_links(
    question: str, found: Sequence[Item], followed: Sequence[Item], library: Library | None
) -> list[Item]:
    """Merge the first search's results with the follow-ups', putting the best pairs first."""
    evidence = [*found, *followed]
    best = HopRanker(question, evidence, library).best_pairs(len(found))
    # Most questions need only one passage, so the first search's top result stays first.
    order = dict.fromkeys([0, *(at for pair in best for at in pair), *range(len(evidence))])
    return [evidence[at] for at in order]


def _as_hop(item: Mapping[str, Any], library: Library | None) -> Hop:
    source, text = str(item.get("source", "")), item["text"]
    known = headings_above(item, library)
    headings = known or (PurePath(source).stem,)
    # Only the file name and the first heading name the document's subject.
    titles = frozenset(
        filter(str.strip, (stemmed_phrase(_QUALIFIER.sub("", h)) for h in headings[:2]))
    )
    terms = frozenset(index_terms("\n".join([*headings, text])))
    # Chinese has no capitals, so any rare pair of characters may be part of a name.
    capitalised = (word for word in _WORD.findall(text) if word[0].isupper() or is_cjk(word))
    names = {term: word for word, term in _words_with_terms(" ".join(capitalised))}
    return Hop(source, titles, stemmed_phrase(text), terms, names)


def _words_with_terms(text: str) -> Iterator[tuple[str, str]]:
    for item in words_and_runs(text):
        yield from (
            ((pair, pair) for pair in bigrams(item)) if is_cjk(item) else [(item, stem(item))]
        )


def stemmed_phrase(text: str) -> str:
    """Stem and space a text, so that `in` finds only whole words in it."""
    items = (" ".join(item) if is_cjk(item) else stem(item) for item in words_and_runs(text))
    return f" {' '.join(items)} "
