"""A BM25 index of passages, built on tantivy."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path

import tantivy
from tantivy import DocAddress, Occur, Query

from ..text.questions import Keywords
from .passages import Passage
from .records import Record, record_of, stable_hash, with_headings

_SHORTEST_TO_RESPELL = 6
_SIMILAR_SPELLING = 0.85
_ROOM_FOR_TIES = 50
# Deleted passages count in BM25's statistics until the index is written again.
_MOST_DELETED = 0.1
_WRITER_BYTES = 64_000_000
_IS_FIRST = "opens"  # Stored indexes mark each document's first passage with this field.

Hit = tuple[float, DocAddress]


def _build_schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    builder.add_text_field("terms", tokenizer_name="whitespace", index_option="freq")
    for name in ("key", "location"):
        builder.add_text_field(name, stored=True, tokenizer_name="raw", index_option="basic")
    builder.add_boolean_field(_IS_FIRST, indexed=True)
    builder.add_integer_field("number", stored=True, fast=True)
    for name in ("digest", "key_hash"):
        builder.add_integer_field(name, fast=True)
    # A document's first passage carries its whole text, so that one commit covers both.
    for name in ("text", "headings", "document"):
        builder.add_bytes_field(name, stored=True)
    return builder.build()


_SCHEMA = _build_schema()


def open_index(folder: Path | None) -> tantivy.Index:
    index = tantivy.Index(_SCHEMA, str(folder) if folder else None)
    index.config_reader(reload_policy="manual")
    return index


class IndexWriter:
    """Changes an index, invisibly until `commit`. A document's key is its path or its title."""

    def __init__(self, index: tantivy.Index) -> None:
        self._index = index
        self._writer = index.writer(_WRITER_BYTES, num_threads=1)

    def add(self, key: str, records: Sequence[Record], whole_text: str) -> None:
        key_hash = stable_hash(key)
        for number, record in enumerate(records):
            self._writer.add_document(_to_stored(key, key_hash, number, record, whole_text))

    def remove(self, key: str) -> None:
        self._writer.delete_documents_by_query(_term("key", key))

    def commit(self) -> None:
        self._writer.commit()
        self._index.reload()

    def compact(self) -> None:
        """Rewrite the index if many of its passages have been deleted."""
        searcher = self._index.searcher()
        written = searcher.doc_freq(_IS_FIRST, True) + searcher.doc_freq(_IS_FIRST, False)
        if written <= searcher.num_docs * (1 + _MOST_DELETED):
            return
        self._writer.delete_documents_by_query(Query.all_query())
        for _, at in _hits(searcher, Query.all_query()):
            stored = searcher.doc(at)
            whole_text = bytes(stored.get_first("document") or b"").decode()
            key, number = stored["key"][0], stored["number"][0]
            record = record_of(_to_passage(stored))
            self._writer.add_document(_to_stored(key, stable_hash(key), number, record, whole_text))
        self.commit()

    def close(self) -> None:
        """Discard uncommitted changes, and release the index to the next writer."""
        self._writer.wait_merging_threads()


class KeywordIndex:
    """Searches a fixed snapshot of an index, so any number of threads can share it.

    `sources` maps each document's key to the name that users see. Its order breaks ties.
    """

    def __init__(self, index: tantivy.Index, sources: Mapping[str, str]) -> None:
        index.reload()
        self._searcher = index.searcher()
        self.sources = sources
        self._keys = {source: key for key, source in sources.items()}

    def __len__(self) -> int:
        return self._searcher.num_docs

    def find(self, keywords: Keywords, k: int, within: set[str] | None) -> list[Hit]:
        """Return the best `k` hits. Ties go by document order, so indexing order has no effect."""
        required, optional = _any_of(keywords.wanted_terms), _any_of(keywords.helpful_terms)
        clauses = [(Occur.Must, required), (Occur.Should, optional)]
        if within is not None:
            clauses.append((Occur.Must, _in_documents(within)))
        query, most = Query.boolean_query(clauses), k + _ROOM_FOR_TIES
        hits = _hits(self._searcher, query, most)
        while len(hits) == most and hits[-1][0] == hits[k - 1][0]:
            most *= 10
            hits = _hits(self._searcher, query, most)
        return self._ranked(hits)[:k]

    def best(self, hits: Sequence[Hit], k: int) -> list[Passage]:
        """Load the top `k` hits."""
        found = ((score, self._searcher.doc(at)) for score, at in self._ranked(hits)[:k])
        return [
            replace(_to_passage(stored), source=self.sources[stored["key"][0]], score=score)
            for score, stored in found
        ]

    def count(self, term: str) -> int:
        """Count the passages with a term. tantivy's `doc_freq` would include deleted ones."""
        return self._searcher.search(_term("terms", term), 1).count  # pyright: ignore[reportAttributeAccessIssue]

    def respell(self, term: str) -> str:
        """Correct a term that no passage contains to a close spelling that some passage does."""
        if len(term) < _SHORTEST_TO_RESPELL or not term.isalpha() or self.count(term):
            return term
        known = [other for other, _ in self._searcher.terms_with_prefix("terms", term[:2])]
        return next(filter(self.count, get_close_matches(term, known, 3, _SIMILAR_SPELLING)), term)

    def headings_at(self, source: str, location: str) -> tuple[str, ...]:
        place = {"key": self._keys.get(source, ""), "location": location}
        clauses = [(Occur.Must, _term(field, value)) for field, value in place.items()]
        found = _hits(self._searcher, Query.boolean_query(clauses), 1)
        return _to_passage(self._searcher.doc(found[0][1])).headings if found else ()

    def whole_texts(self) -> Iterator[tuple[str, str]]:
        firsts = _hits(self._searcher, Query.term_query(_SCHEMA, _IS_FIRST, True, "basic"))
        records = (self._searcher.doc(at) for _, at in firsts)
        texts = {record["key"][0]: bytes(record["document"][0]).decode() for record in records}
        return ((source, texts[key]) for key, source in self.sources.items())

    def addresses(self, within: Collection[str] | None = None) -> list[DocAddress]:
        query = Query.all_query() if within is None else _in_documents(within)
        return [at for _, at in self._ranked(_hits(self._searcher, query))]

    def digests(self, addresses: list[DocAddress]) -> list[int]:
        """Return a hash of each passage's `text_to_embed`."""
        return self._numbers("digest", addresses)

    def text_to_embed(self, at: DocAddress) -> str:
        return with_headings(_to_passage(self._searcher.doc(at)))

    @cached_property
    def _order(self) -> dict[int, int]:
        return {stable_hash(key): at for at, key in enumerate(self.sources)}

    def _ranked(self, hits: Sequence[Hit]) -> list[Hit]:
        """Sort by score, then by document, then by place in the document."""
        addresses = [at for _, at in hits]
        documents = [self._order[found] for found in self._numbers("key_hash", addresses)]
        numbers = self._numbers("number", addresses)
        order = sorted(range(len(hits)), key=lambda n: (-hits[n][0], documents[n], numbers[n]))
        return [hits[n] for n in order]

    def _numbers(self, field: str, addresses: list[DocAddress]) -> list[int]:
        return [int(found or 0) for found in self._searcher.fast_field_values(field, addresses)]


def _term(field: str, value: str) -> Query:
    return Query.term_query(_SCHEMA, field, value, index_option="freq")


def _any_of(terms: Sequence[str]) -> Query:
    return Query.boolean_query([(Occur.Should, _term("terms", term)) for term in terms])


def _in_documents(keys: Collection[str]) -> Query:
    return Query.const_score_query(Query.term_set_query(_SCHEMA, "key", list(keys)), 0.0)


def _hits(searcher: tantivy.Searcher, query: Query, most: int | None = None) -> list[Hit]:
    # tantivy sets aside room for that many hits before it searches.
    room = searcher.num_docs + 1
    return searcher.search(query, min(most or room, room), count=False).hits


def _to_stored(
    key: str, key_hash: int, number: int, record: Record, whole_text: str
) -> tantivy.Document:
    stored = tantivy.Document()
    stored.add_text("terms", record.terms)
    stored.add_text("key", key)
    stored.add_integer("key_hash", key_hash)
    stored.add_text("location", record.location)
    stored.add_boolean(_IS_FIRST, number == 0)
    stored.add_integer("number", number)
    stored.add_integer("digest", record.digest)
    stored.add_bytes("text", record.text.encode())
    for heading in record.headings:
        stored.add_bytes("headings", heading.encode())
    if number == 0:
        stored.add_bytes("document", whole_text.encode())
    return stored


def _to_passage(stored: tantivy.Document) -> Passage:
    return Passage(
        source=stored["key"][0],
        location=stored["location"][0],
        text=bytes(stored["text"][0]).decode(),
        headings=tuple(bytes(heading).decode() for heading in stored["headings"]),
    )
