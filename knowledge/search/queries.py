"""The queries that a search of the index is made of."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import tantivy
from tantivy import DocAddress, Occur, Query

from .schema import SCHEMA


class Address(NamedTuple):
    """Where a passage is in one `KeywordIndex`."""

    document: int
    number: int
    stored: DocAddress | None = None  # This saves looking the passage up again.


Hit = tuple[float, Address]


def with_term(field: str, value: str) -> Query:
    return Query.term_query(SCHEMA, field, value, index_option="freq")


def exactly(field: str, value: int) -> Query:
    return Query.term_query(SCHEMA, field, value, index_option="basic")


def all_of(queries: Sequence[Query]) -> Query:
    return Query.boolean_query([(Occur.Must, query) for query in queries])


def any_of(queries: Sequence[Query]) -> Query:
    return Query.boolean_query([(Occur.Should, query) for query in queries])


def in_documents(keys: Collection[str]) -> Query:
    return Query.const_score_query(Query.term_set_query(SCHEMA, "key", list(keys)), 0.0)


def best_hits(
    searcher: tantivy.Searcher, query: Query, most: int | None = None
) -> list[tuple[float, DocAddress]]:
    # tantivy sets aside room for that many hits before it searches.
    room = searcher.num_docs + 1
    return searcher.search(query, min(most or room, room), count=False).hits
