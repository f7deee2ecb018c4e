"""The queries that a search of the index is made of."""

from collections.abc import Collection, Sequence

import tantivy
from tantivy import DocAddress, Occur, Query

from ..text.questions import Keywords
from ..text.terms import word_terms
from .schema import SCHEMA

_HEADING_WEIGHT = 0.7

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
    """Reward general words, and words in a heading."""
    in_headings = any_of(keywords.wanted_terms + keywords.helpful_terms, "heading_terms")
    return [
        (Occur.Should, any_of(keywords.helpful_terms)),
        (Occur.Should, Query.boost_query(in_headings, _HEADING_WEIGHT)),
    ]


def in_documents(keys: Collection[str]) -> Query:
    return Query.const_score_query(Query.term_set_query(SCHEMA, "key", list(keys)), 0.0)


def best_hits(searcher: tantivy.Searcher, query: Query, most: int | None = None) -> list[Hit]:
    # tantivy sets aside room for that many hits before it searches.
    room = searcher.num_docs + 1
    return searcher.search(query, min(most or room, room), count=False).hits
