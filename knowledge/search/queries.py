"""The queries that a search of the index is made of."""

from collections.abc import Collection, Sequence
from itertools import pairwise

import tantivy
from tantivy import DocAddress, Occur, Query

from ..text.questions import Keywords
from ..text.terms import is_cjk, word_terms
from .schema import SCHEMA

_HEADING_WEIGHT, _PAIR_WEIGHT, _MOST_PAIRS = 0.7, 0.4, 60

Hit = tuple[float, DocAddress]


def with_term(field: str, value: str) -> Query:
    return Query.term_query(SCHEMA, field, value, index_option="freq")


def exactly(field: str, value: int) -> Query:
    return Query.term_query(SCHEMA, field, value, index_option="basic")


def all_of(queries: Sequence[Query]) -> Query:
    return Query.boolean_query([(Occur.Must, query) for query in queries])


def any_of(terms: Sequence[str], field: str = "terms") -> Query:
    return Query.boolean_query([(Occur.Should, with_term(field, term)) for term in terms])


def all_words_of(name: str) -> Query:
    return all_of([with_term("terms", term) for term in word_terms(name)])


def bonuses(keywords: Keywords) -> list[tuple[Occur, Query]]:
    """Reward general words, words in a heading, and words that stand together as in the query."""
    in_headings = any_of(keywords.wanted_terms + keywords.helpful_terms, "heading_terms")
    pairs = [pair for pair in pairwise(keywords.subject) if not any(map(is_cjk, pair))]
    together = [Query.phrase_query(SCHEMA, "terms", [*pair], 1) for pair in pairs[:_MOST_PAIRS]]
    bonuses = [
        any_of(keywords.helpful_terms),
        Query.boost_query(in_headings, _HEADING_WEIGHT),
        *(Query.boost_query(query, _PAIR_WEIGHT) for query in together),
    ]
    return [(Occur.Should, query) for query in bonuses]


def in_documents(keys: Collection[str]) -> Query:
    return Query.const_score_query(Query.term_set_query(SCHEMA, "key", list(keys)), 0.0)


def best_hits(searcher: tantivy.Searcher, query: Query, most: int | None = None) -> list[Hit]:
    # tantivy sets aside room for that many hits before it searches.
    room = searcher.num_docs + 1
    return searcher.search(query, min(most or room, room), count=False).hits
