"""Follow a question from one document to another, by the names that link them."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any, TypeVar

from ..search.library import Library
from ..text.questions import find_keywords
from ..text.terms import CJK, index_terms, is_cjk, pairs, stem, words_and_runs
from .relevance import Relevance, Vocabulary, headings_above

MOST_LEADS = 3
_MOST_NAMES = 30
# What a title or a shared name counts for, beside the share of the question that a pair holds.
_LINK = 0.4
_QUALIFIER = re.compile(r"[(（].*?[)）]|, .*")
_WORD = re.compile(rf"[{CJK}]+|[^\W_{CJK}]+")

Item = TypeVar("Item", bound=Mapping[str, Any])


@dataclass(frozen=True, eq=False)
class Page:
    """One item of evidence, as far as links go."""

    source: str
    titles: frozenset[str]
    wording: str
    terms: frozenset[str]
    names: dict[str, str]
    """The search term of each name, and how it is written."""

    def is_named_in(self, text: str) -> bool:
        return self.is_titled_in(_wording(text))

    def is_titled_in(self, wording: str) -> bool:
        return any(title in wording for title in self.titles)


class Links:
    """How well the passages of `evidence` answer a question two at a time."""

    def __init__(
        self, question: str, evidence: Sequence[Mapping[str, Any]], library: Library | None
    ) -> None:
        self.pages = [_page(item, library) for item in evidence]
        self._known = Vocabulary([page.terms for page in self.pages], library)
        self._question = question
        self._asked = set(index_terms(question))
        keywords = find_keywords(question, self._known.respell)
        self._relevance = Relevance(keywords, self._known.count, self._known.total)
        wording = _wording(question)
        self._named = {page for page in self.pages if page.is_titled_in(wording)}

    def leads(self) -> list[str]:
        """For each of the best passages, a query of its names and what it leaves unanswered."""
        if any(self._relevance.coverage(page.terms) == 1 for page in self.pages):
            return []
        starts = sorted(self.pages, key=self._promise, reverse=True)[:MOST_LEADS]
        return list(dict.fromkeys(filter(None, map(self._lead, starts))))

    def best_pairs(self, starts: int) -> list[tuple[int, int]]:
        """Positions of passages from two documents, the first of them among the first `starts`."""
        pages = self.pages
        found = [
            (first, second)
            for first in range(min(starts, len(pages)))
            for second in range(len(pages))
            if pages[first].source != pages[second].source
        ]
        return sorted(found, key=lambda pair: -self._strength(pages[pair[0]], pages[pair[1]]))

    def leads_to(self, first: Page, second: Page) -> bool:
        """Whether the question names both, or names the first and one names the other."""
        if first not in self._named or first.titles & second.titles:
            return False
        return second in self._named or self._refer(first, second)

    def _promise(self, page: Page) -> float:
        return self._relevance.coverage(page.terms) + _LINK * (page in self._named)

    def _lead(self, page: Page) -> str:
        count = self._known.count
        # A name that no other passage holds leads nowhere.
        shared = [term for term in page.names if term not in self._asked and count(term) > 1]
        names = [page.names[term] for term in sorted(shared, key=count)[:_MOST_NAMES]]
        unmatched = [word for word, term in _words(self._question) if term not in page.terms]
        return " ".join(dict.fromkeys([*unmatched, *names])) if names else ""

    def _strength(self, first: Page, second: Page) -> float:
        named = {page.titles for page in (first, second) if page in self._named}
        shared = (first.names.keys() & second.names.keys()) - self._asked
        links = len(named) + self._refer(first, second) + max(map(self._rarity, shared), default=0)
        return self._relevance.coverage(first.terms | second.terms) + _LINK * links

    def _refer(self, first: Page, second: Page) -> bool:
        """Whether one mentions the other's title, where the question does not give that away."""
        return any(
            page not in self._named and page.is_titled_in(other.wording)
            for page, other in ((first, second), (second, first))
        )

    def _rarity(self, term: str) -> float:
        total = self._known.total
        return math.log(1 + total / max(self._known.count(term), 1)) / math.log(1 + total)


def in_linked_order(
    question: str, found: Sequence[Item], followed: Sequence[Item], library: Library | None
) -> list[Item]:
    """What a search `found` and what its leads gave, with the pairs that answer best first."""
    evidence = [*found, *followed]
    best = Links(question, evidence, library).best_pairs(len(found))
    # Most questions need one passage, so the first search's best keeps its place.
    order = dict.fromkeys([0, *(at for pair in best for at in pair), *range(len(evidence))])
    return [evidence[at] for at in order]


def _page(item: Mapping[str, Any], library: Library | None) -> Page:
    source, text = str(item.get("source", "")), item["text"]
    known = headings_above(item, library)
    headings = known or (PurePath(source).stem,)
    # Below the file's name and its first heading, headings name parts and not subjects.
    titles = frozenset(filter(str.strip, (_wording(_QUALIFIER.sub("", h)) for h in headings[:2])))
    terms = frozenset(index_terms("\n".join([*headings, text])))
    # Chinese has no capitals, so any rare pair of characters may be part of a name.
    capitalised = (word for word in _WORD.findall(text) if word[0].isupper() or is_cjk(word))
    names = {term: word for word, term in _words(" ".join(capitalised))}
    return Page(source, titles, _wording(text), terms, names)


def _words(text: str) -> Iterator[tuple[str, str]]:
    """Each word or pair of Chinese characters, with its search term."""
    for item in words_and_runs(text):
        yield from ((pair, pair) for pair in pairs(item)) if is_cjk(item) else [(item, stem(item))]


def _wording(text: str) -> str:
    """Spaced so that one text is found in another only as whole words."""
    items = (" ".join(item) if is_cjk(item) else stem(item) for item in words_and_runs(text))
    return f" {' '.join(items)} "
