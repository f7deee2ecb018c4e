"""Answer without a model, by quoting the sentences that cover the question."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import product
from pathlib import PurePath
from typing import Any

from ..search.library import Library
from ..text.citations import defuse_citations, without_citations
from ..text.layout import Sentence, find_sentences
from ..text.numerals import find_numerals
from ..text.questions import asks_for_number, find_keywords, plan_queries
from ..text.scales import parse_scale
from ..text.tables import cells_of, sections_above
from ..text.terms import fold, index_terms, reading_length
from ..verify.claims import check_claims
from .multihop import HopRanker, stemmed_phrase
from .relevance import Evidence, Relevance, headings_above
from .subjects import Subjects

_ENOUGH_TO_ANSWER = 0.51
_ENOUGH_FROM_TWO = 0.6
_NAMES_A_HEADING = 0.2
_FOR_A_NUMBER = 0.5
# Further sentences need this share of the best score: in the same passage, and in another.
_NEAR_BEST = 0.45
_RIVALS_BEST = 0.6
_BRIEF_NOTE = 400
_ANSWER_LENGTH = 850
_SUMMARY_LENGTH = 1000
_CITATION_LENGTH = 8
_MOST_PASSAGES = 12
_TOTAL = re.compile(r"\btotal\b|\(.*?\)|（.*?）|合计", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class _Excerpt:
    """A passage of evidence, split into sentences."""

    number: int
    source: str
    sentences: list[Sentence]
    topics: list[set[str]]  # Each heading has a set of keywords here.
    heading_terms: frozenset[str]
    terms: frozenset[str]


@dataclass(frozen=True)
class _Quote:
    """A sentence, with any lead-in or list that must be quoted along with it."""

    excerpt: _Excerpt
    sentences: list[Sentence]
    terms: frozenset[str]
    own_coverage: float
    passage_coverage: float
    gives_number: bool  # The question asks for a number, and the sentence supplies one.
    names_row: bool  # The sentence is a table's row, and the question has all of its label.

    @property
    def score(self) -> float:
        own = self.own_coverage * (1 + _FOR_A_NUMBER * (self.gives_number or self.names_row))
        return (2 * own + self.passage_coverage) / 3

    @property
    def is_first(self) -> bool:
        return self.sentences[0] is self.excerpt.sentences[0]


def quote_answer(question: str, evidence: Evidence, library: Library | None = None) -> str | None:
    """Answer a question by quoting sentences from the evidence. No model is used.

    Args:
        question: The question, in English or Chinese.
        evidence: Passages as `{source, location, text}`, best first.
        library: The library that they came from, which supplies word counts and headings.

    Returns:
        One sentence on each line, with its citation `[n]`, or `None` if no sentence answers.

    Raises:
        ValueError: The question is empty or has over 10,000 characters.
    """
    evidence, library = evidence[:_MOST_PASSAGES], library and library._frozen()
    subjects = Subjects(question, library)
    excerpts = [_parse_excerpt(number, item, library) for number, item in enumerate(evidence, 1)]
    groups = subjects.sources_by_subject([excerpt.source for excerpt in excerpts])
    chosen: dict[int, set[Sentence]] = defaultdict(set)
    for sources, query in product(groups, map(subjects.topic_of, plan_queries(question))):
        relevance = Relevance(query, [excerpt.terms for excerpt in excerpts], library)
        quotes = [
            quote
            for quote in _score_quotes(
                [e for e in excerpts if e.source in sources], relevance, query
            )
            if subjects.admits(quote.excerpt.source, quote.sentences[-1].text, quote.terms, query)
        ]
        answering = _from_two_documents(quotes, relevance, HopRanker(query, evidence, library))
        if answering or _is_answerable(quotes, relevance):
            answering += _pick_quotes(quotes, relevance, beside=answering)
        for quote in answering:
            chosen[quote.excerpt.number].update(quote.sentences)
    # What a passage says twice is quoted once, but a row may recur in another section.
    quoted = {
        (number, sentence.start if sentence.kind == "row" else sentence.text): sentence
        for number, sentences in chosen.items()
        for sentence in sorted(sentences, key=lambda sentence: sentence.start)
    }
    lines = (quote_with_citation(one, n, evidence[n - 1]) for (n, _), one in quoted.items())
    return _join_checked([*filter(None, lines)], evidence) or None


def _join_checked(lines: list[str], evidence: Evidence) -> str:
    """Join the lines, dropping list items whose lead-in could not be quoted with them."""
    doubted = [c["claim"] for c in check_claims("\n".join(lines), evidence) if c["suspected"]]
    return "\n".join(line for line in lines if not any(claim in line for claim in doubted))


def _parse_excerpt(number: int, item: Mapping[str, Any], library: Library | None) -> _Excerpt:
    source, text = str(item.get("source", "")), item["text"]
    known = headings_above(item, library)
    sentences = find_sentences(defuse_citations(text))
    titles = {s for s in sentences if s.kind == "heading" or s.text in known[1:]}
    headings = known or (PurePath(source).stem, *(title.text for title in titles))
    heading_terms = frozenset(index_terms("\n".join(headings)))
    body = [sentence for sentence in sentences if sentence not in titles]
    topics = [set(find_keywords(heading).wanted_terms) for heading in headings]
    terms = heading_terms.union(index_terms(text))
    return _Excerpt(number, source, body, topics, heading_terms, terms)


def _score_quotes(excerpts: list[_Excerpt], relevance: Relevance, query: str) -> Iterator[_Quote]:
    wants_number, given = asks_for_number(query), _numbers_in(query)
    for excerpt in excerpts:
        of_passage = relevance.coverage(excerpt.terms)
        for read, quoted in _with_context(excerpt.sentences):
            terms = excerpt.heading_terms.union(*(index_terms(sentence.text) for sentence in read))
            own = relevance.coverage(terms)
            gives_number = wants_number and bool(_numbers_in(read[-1].text) - given)
            label = cells_of(read[-1].text)[:1] if read[-1].kind == "row" else []
            names_row = any(_is_asked_for(cell, relevance) for cell in label)
            yield _Quote(excerpt, quoted, terms, own, of_passage, gives_number, names_row)


def _is_asked_for(label: str, relevance: Relevance) -> bool:
    wanted = set(find_keywords(_TOTAL.sub(" ", label)).wanted_terms)
    return bool(wanted) and wanted <= set(relevance.keywords.wanted_terms)


def _numbers_in(text: str) -> set[str]:
    return {found.value for found in find_numerals(fold(text)) if found.kind == "number"}


def _with_context(sentences: list[Sentence]) -> Iterator[tuple[list[Sentence], list[Sentence]]]:
    """Yield two lists for each sentence: the sentences to score, and those to quote."""
    groups: list[list[Sentence]] = []
    for sentence in sentences:
        takes_it = groups and groups[-1][0].introduces and sentence.kind != "table header"
        if takes_it and (sentence.is_entry or len(groups[-1]) == 1):
            groups[-1].append(sentence)
        else:
            groups.append([sentence])
    for at, group in enumerate(groups):
        lead_in, *entries = group
        if lead_in.kind == "table header":
            above = [
                one
                for earlier in groups[max(at - 2, 0) : at]
                for one in earlier
                if not one.is_entry
            ]
            yield from _rows_with_context(above, lead_in, entries)
        elif entries:
            # Part of a list of conditions would mislead.
            yield from (([lead_in, entry], group) for entry in entries)
        elif not (lead_in.introduces and at + 1 < len(groups)):
            yield group, group


def _rows_with_context(
    above: list[Sentence], header: Sentence, rows: list[Sentence]
) -> Iterator[tuple[list[Sentence], list[Sentence]]]:
    """One row stands alone, with its header and its unit. A row that only heads others does not."""
    lead_in = [sentence for sentence in above if sentence.introduces]
    unit = [sentence for sentence in above if parse_scale(sentence.text)][-1:]
    by_text = {row.text: row for row in reversed(rows)}
    labels = Counter(label for row in rows for label in cells_of(row.text)[:1])
    for row, section in zip(rows, sections_above(row.text for row in rows), strict=True):
        cells = cells_of(row.text)
        if row.kind != "row":
            yield [row], [row]
        elif any(cells[1:] or [True]):
            # Rows with one label, such as each region's sales, differ only in what they come under.
            under = [by_text[section]] if section and labels[cells[0]] > 1 else []
            yield [*lead_in, header, *under, row], [*unit, header, *under, row]


def _is_answerable(quotes: list[_Quote], relevance: Relevance) -> bool:
    """Return whether a sentence covers enough of the query, in a document on its subject."""
    asked = set(relevance.keywords.wanted_terms)
    terms: dict[str, set[str]] = defaultdict(set)
    for excerpt in {quote.excerpt for quote in quotes}:
        terms[excerpt.source] |= excerpt.terms
    of_document = {source: relevance.coverage(held) for source, held in terms.items()}

    def confidence(quote: _Quote) -> float:
        is_named = any(topic and topic <= asked for topic in quote.excerpt.topics)
        coverage = (quote.own_coverage + of_document[quote.excerpt.source]) / 2
        return coverage + _NAMES_A_HEADING * is_named

    return any(confidence(quote) >= _ENOUGH_TO_ANSWER for quote in quotes)


def _from_two_documents(
    quotes: list[_Quote], relevance: Relevance, links: HopRanker
) -> list[_Quote]:
    """Quote two linked passages if together they cover more of the query than any single one."""
    hops = links.hops
    alone = max((quote.passage_coverage for quote in quotes), default=0)
    for pair in links.best_pairs(len(hops)):
        first, second = (hops[at] for at in pair)
        if not links.are_linked(first, second):
            continue
        together = relevance.coverage(first.terms | second.terms)
        ours, theirs = ([q for q in quotes if q.excerpt.number == at + 1] for at in pair)
        if together < _ENOUGH_FROM_TWO or together <= alone or not (ours and theirs):
            continue
        both = max(product(ours, theirs), key=lambda q: relevance.coverage(q[0].terms | q[1].terms))
        # The sentence that names the other document shows why that one is quoted.
        bridges = [
            quote
            for side, other in ((ours, second), (theirs, first))
            for quote in side
            if other.is_mentioned_in(stemmed_phrase(" ".join(s.text for s in quote.sentences)))
        ]
        return [*bridges[:1], *both]
    return []


def _pick_quotes(quotes: list[_Quote], relevance: Relevance, beside: list[_Quote]) -> list[_Quote]:
    """Pick the best quote, and as many runners-up as fit `beside` the quotes already chosen."""
    # A question that only names a heading asks for everything under that heading.
    named = [quote for quote in quotes if relevance.coverage(quote.excerpt.heading_terms) == 1]
    # In a tie, a passage that starts with the subject is more likely to be about it.
    best, *others = sorted(named or quotes, key=lambda q: (q.score, q.is_first), reverse=True)
    # Every sentence gets credit for its headings, so that part of the score is discounted.
    floor = relevance.coverage(best.excerpt.heading_terms)
    is_brief = _length({sentence.text for sentence in best.excerpt.sentences}) <= _BRIEF_NOTE

    def is_relevant(quote: _Quote) -> bool:
        if named or (is_brief and quote.excerpt is best.excerpt):
            return True
        if relevance.keywords.aspects and quote.excerpt.source != best.excerpt.source:
            # Asked for "the refund rules", skip notes that only mention refunds. Another note
            # belongs only if its heading names a second subject of the question.
            both = best.excerpt.terms | quote.excerpt.heading_terms
            return relevance.coverage(both) > best.passage_coverage
        if quote.sentences[-1].kind == "row":
            return quote.score >= best.score  # All rows share the header's words.
        share = _NEAR_BEST if quote.excerpt is best.excerpt else _RIVALS_BEST
        return quote.score - floor >= (best.score - floor) * share

    chosen = [best]
    said = {sentence.text for quote in (best, *beside) for sentence in quote.sentences}
    room = (_SUMMARY_LENGTH if named else _ANSWER_LENGTH) - _length(said)
    for quote in filter(is_relevant, others):
        new = {sentence.text for sentence in quote.sentences} - said
        if new and _length(new) <= room:
            chosen.append(quote)
            said |= new
            room -= _length(new)
    return chosen


def _length(sentences: set[str]) -> float:
    return sum(reading_length(sentence) + _CITATION_LENGTH for sentence in sentences)


def quote_with_citation(sentence: Sentence, number: int, source: Mapping[str, Any]) -> str:
    """Return the sentence with its citation, or "" if `check_claims` would reject it."""
    bullet = "- " if sentence.kind == "item" else ""
    # Outside its paragraph a sentence may split differently, and each part needs a citation.
    parts = [without_citations(part.text) for part in find_sentences(f"{sentence.text} [1]")]
    claims = check_claims("\n".join(f"{bullet}{part} [1]" for part in parts), [source])
    # An item may be true only under its lead-in, which is quoted with it.
    awaits_lead_in = sentence.is_entry and all(claim["suspected"] for claim in claims)
    if not claims or not (awaits_lead_in or all(c["verdict"] == "supported" for c in claims)):
        return ""
    return "\n".join(f"{bullet}{part} [{number}]" for part in parts)
