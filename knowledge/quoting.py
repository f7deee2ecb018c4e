"""Answer with no model, by quoting the sentences that cover the question."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

from .citations import defuse_citations
from .claims import check_claims
from .layout import Sentence, find_sentences
from .library import Library
from .questions import find_keywords, plan_queries
from .relevance import Relevance
from .terms import index_terms, reading_length

_ENOUGH_TO_ANSWER = 0.45
_CLOSE_TO_BEST = 0.5
_RANK_PENALTY = 0.1
_ANSWER_LENGTH = 620
_SUMMARY_LENGTH = 1500


@dataclass(frozen=True)
class _Excerpt:
    """One item of evidence."""

    number: int
    source: str
    sentences: list[Sentence]
    heading_terms: frozenset[str]
    terms: frozenset[str]


@dataclass(frozen=True)
class _Quote:
    """A sentence, with those that it must not be quoted without."""

    excerpt: _Excerpt
    sentences: list[Sentence]
    score: float


def quote_answer(
    question: str, evidence: Sequence[Mapping[str, Any]], library: Library | None = None
) -> str | None:
    """The sentences that answer the question, one a line with its `[n]`, or None if none do.

    `evidence` is `[{source, location, text}]`, best first. The `library` that it came from, if
    there is one, tells which words are rare and which headings a passage stands under.
    """
    excerpts = [_read(number, item, library) for number, item in enumerate(evidence, 1)]
    if library is None:
        holders = Counter(term for excerpt in excerpts for term in excerpt.terms)
        count, total = holders.__getitem__, len(excerpts)
    else:
        count, total = library._index.count, len(library._index)
    lines: dict[str, str] = {}
    for query in plan_queries(question):
        keywords = find_keywords(query)
        relevance = Relevance(keywords, count, total)
        for number, sentence in _choose(excerpts, relevance, bool(keywords.aspects)):
            lines.setdefault(sentence.text, _cite(sentence, number, evidence))
    return "\n".join(filter(None, lines.values())) or None


def _read(number: int, item: Mapping[str, Any], library: Library | None) -> _Excerpt:
    source, text = str(item.get("source", "")), item["text"]
    known = library._index.headings_at(source, str(item.get("location"))) if library else ()
    sentences = find_sentences(defuse_citations(text))
    titles = [s for s in sentences if s.kind == "heading" or s.text in known[1:]]
    headings = known or (PurePath(source).stem, *(title.text for title in titles))
    heading_terms = frozenset(index_terms("\n".join(headings)))
    body = [sentence for sentence in sentences if sentence not in titles] or sentences
    return _Excerpt(number, source, body, heading_terms, heading_terms.union(index_terms(text)))


def _choose(
    excerpts: list[_Excerpt], relevance: Relevance, asks_for_aspect: bool
) -> list[tuple[int, Sentence]]:
    """The sentences to quote for one query: the best passage first, each in its own order."""
    quotes = [quote for excerpt in excerpts for quote in _score(excerpt, relevance)]
    if not quotes or max(quote.score for quote in quotes) < _ENOUGH_TO_ANSWER:
        return []
    # A question that only names a heading asks for all that stands under it.
    named = [quote for quote in quotes if relevance.coverage(quote.excerpt.heading_terms) == 1]
    ranked = sorted(named or quotes, key=_standing, reverse=True)
    best = ranked[0]
    if asks_for_aspect and not named:
        ranked = [quote for quote in ranked if quote.excerpt.source == best.excerpt.source]
    room = _SUMMARY_LENGTH if named else _ANSWER_LENGTH
    chosen: dict[int, set[Sentence]] = {}
    for quote in ranked:
        is_near = quote.excerpt.source == best.excerpt.source
        if quote.score < best.score * (_CLOSE_TO_BEST if is_near else 0.9) - 1e-9:
            continue
        new = set(quote.sentences) - chosen.get(quote.excerpt.number, set())
        length = sum(reading_length(sentence.text) for sentence in new)
        if length <= room or quote is best:
            chosen.setdefault(quote.excerpt.number, set()).update(new)
            room -= length
    return [
        (number, sentence)
        for number, sentences in chosen.items()
        for sentence in sorted(sentences, key=lambda sentence: sentence.start)
    ]


def _standing(quote: _Quote) -> float:
    return quote.score + _RANK_PENALTY / quote.excerpt.number


def _score(excerpt: _Excerpt, relevance: Relevance) -> list[_Quote]:
    """Half of a score is the sentence's own, and half its passage's."""
    of_passage = relevance.coverage(excerpt.terms)
    quotes: list[_Quote] = []
    for read, quoted in _with_context(excerpt.sentences):
        terms = excerpt.heading_terms.union(*(index_terms(sentence.text) for sentence in read))
        quotes.append(_Quote(excerpt, quoted, (relevance.coverage(terms) + of_passage) / 2))
    return quotes


def _with_context(sentences: list[Sentence]) -> list[tuple[list[Sentence], list[Sentence]]]:
    """For each sentence, what it is read with, and what it is quoted with."""
    groups: list[list[Sentence]] = []
    for sentence in sentences:
        is_entry = sentence.kind in ("item", "row", "code")
        if groups and groups[-1][0].introduces and (is_entry or len(groups[-1]) == 1):
            groups[-1].append(sentence)
        else:
            groups.append([sentence])
    contexts: list[tuple[list[Sentence], list[Sentence]]] = []
    for first, *entries in groups:
        # Part of a list of conditions would mislead, while one row of a table stands alone.
        contexts += [
            ([first, entry], [first, entry] if entry.kind == "row" else [first, *entries])
            for entry in entries
        ] or [([first], [first])]
    return contexts


def _cite(sentence: Sentence, number: int, evidence: Sequence[Mapping[str, Any]]) -> str:
    """The sentence with its citation, or nothing if it would not pass the check."""
    # Out of its paragraph a sentence may split differently, and each part needs a citation.
    parts = find_sentences(re.sub(r"^[`~]{3,}", "", sentence.text))
    line = "\n".join(f"{part.text} [{number}]" for part in parts)
    holds = all(claim["verdict"] == "supported" for claim in check_claims(line, evidence))
    return line if holds else ""
