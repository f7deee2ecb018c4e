"""One tantivy index at one moment, of which only some documents may be seen."""

from collections.abc import Sequence, Set
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import tantivy
from tantivy import DocAddress, Occur, Query

from .bm25 import idf
from .queries import best_hits, in_documents
from .schema import IS_FIRST

Clause = tuple[Occur, Query]


@dataclass(frozen=True)
class Shard:
    """No search or count of a shard includes a document that is not `shown`."""

    searcher: tantivy.Searcher
    shown: Set[str]
    hidden: Set[str] = field(default_factory=frozenset)
    has_deleted: bool = False
    """Whether passages were ever deleted, after which tantivy only estimates their length."""

    def showing(self, keys: Set[str]) -> Self:
        return replace(self, shown=self.shown & keys, hidden=self.hidden | (self.shown - keys))

    @property
    def scores_exactly(self) -> bool:
        """Whether tantivy's statistics are those of the documents that are shown."""
        is_whole = not (self.hidden or self.has_deleted)
        return is_whole and self._written == self.searcher.num_docs

    def search(
        self, clauses: Sequence[Clause], most: int | None = None
    ) -> list[tuple[float, DocAddress]]:
        return best_hits(self.searcher, Query.boolean_query([*clauses, *self._mask]), most)

    def count(self, query: Query) -> int:
        masked = Query.boolean_query([(Occur.Must, query), *self._mask])
        return self.searcher.search(masked, 1).count  # pyright: ignore[reportAttributeAccessIssue]

    def own_idf(self, field: str, term: str) -> float:
        return idf(self.searcher.doc_freq(field, term), self._written)

    def numbers(self, field: str, addresses: list[DocAddress]) -> list[int]:
        return [int(found or 0) for found in self.searcher.fast_field_values(field, addresses)]

    @cached_property
    def _written(self) -> int:
        """Count the passages, with those that are deleted but not yet merged away."""
        return self.searcher.doc_freq(IS_FIRST, True) + self.searcher.doc_freq(IS_FIRST, False)

    @cached_property
    def _mask(self) -> list[Clause]:
        if len(self.shown) < len(self.hidden):
            return [(Occur.Must, in_documents(self.shown))]
        return [(Occur.MustNot, in_documents(self.hidden))] if self.hidden else []
