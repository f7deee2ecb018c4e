"""Add documents to an index, and remove them."""

from collections.abc import Sequence
from itertools import accumulate

import tantivy
from tantivy import Query

from .queries import best_hits, with_term
from .records import Record, record_of
from .schema import IS_FIRST, to_cut, to_stored

# Deleted passages take room, and slow searches down, until the index is written again.
_MOST_DELETED = 0.1
_WRITER_BYTES = 64_000_000


class IndexWriter:
    """Changes an index, invisibly until `commit`. A document's key is its path or its title."""

    def __init__(self, index: tantivy.Index) -> None:
        self._index = index
        self._writer = index.writer(_WRITER_BYTES, num_threads=1)

    def add(self, key: str, records: Sequence[Record], whole_text: str) -> None:
        wholes = accumulate(record.cut.joint is None for record in records)
        for number, (record, whole) in enumerate(zip(records, wholes, strict=True)):
            self._writer.add_document(to_stored(key, number, whole, record, whole_text))

    def remove(self, key: str) -> None:
        self._writer.delete_documents_by_query(with_term("key", key))

    def commit(self) -> None:
        self._writer.commit()
        self._index.reload()

    def compact(self) -> None:
        """Rewrite the index if many of its passages have been deleted."""
        searcher = self._index.searcher()
        written = searcher.doc_freq(IS_FIRST, True) + searcher.doc_freq(IS_FIRST, False)
        if written <= searcher.num_docs * (1 + _MOST_DELETED):
            return
        self._writer.delete_documents_by_query(Query.all_query())
        for _, at in best_hits(searcher, Query.all_query()):
            stored = searcher.doc(at)
            whole_text = bytes(stored.get_first("document") or b"").decode()
            key, number, whole = (stored[name][0] for name in ("key", "number", "whole"))
            record = record_of(to_cut(stored), stored["heading_terms"][0])
            self._writer.add_document(to_stored(key, number, whole, record, whole_text))
        self.commit()

    def close(self) -> None:
        """Discard uncommitted changes, and release the index to the next writer."""
        self._writer.wait_merging_threads()
