"""A BM25 index of passages, built on tantivy."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from difflib import get_close_matches
from functools import cached_property
from itertools import accumulate, pairwise
from pathlib import Path

import tantivy
from tantivy import DocAddress, Occur, Query

from ..text.questions import Keywords
from ..text.terms import is_cjk, word_terms
from .passages import Cut, Passage, joined
from .records import Record, record_of, stable_hash, with_headings

_SHORTEST_TO_RESPELL = 6
_SIMILAR_SPELLING = 0.85
_ROOM_FOR_TIES = 50
_HEADING_WEIGHT, _PAIR_WEIGHT, _MOST_PAIRS = 0.7, 0.4, 60
_OPENING = 60
# Deleted passages count in BM25's statistics until the index is written again.
_MOST_DELETED = 0.1
_WRITER_BYTES = 64_000_000
_IS_FIRST = "opens"  # Stored indexes mark each document's first passage with this field.

Hit = tuple[float, DocAddress]


def _build_schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    builder.add_text_field("terms", tokenizer_name="whitespace", index_option="position")
    builder.add_text_field("heading_terms", tokenizer_name="whitespace", index_option="freq")
    for name in ("key", "location"):
        builder.add_text_field(name, stored=True, tokenizer_name="raw", index_option="basic")
    builder.add_boolean_field(_IS_FIRST, indexed=True)
    builder.add_boolean_field("is_navigation", indexed=True, stored=True)
    builder.add_integer_field("opening", indexed=True)
    # The passages that were cut from one table, list or listing share this number.
    builder.add_integer_field("whole", indexed=True, stored=True)
    builder.add_integer_field("repeated", stored=True)
    builder.add_integer_field("number", stored=True, fast=True)
    for name in ("digest", "key_hash"):
        builder.add_integer_field(name, fast=True)
    # A document's first passage carries its whole text, so that one commit covers both.
    for name in ("text", "headings", "joint", "document"):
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
        wholes = accumulate(record.cut.joint is None for record in records)
        for number, (record, whole) in enumerate(zip(records, wholes, strict=True)):
            self._writer.add_document(_to_stored(key, number, whole, record, whole_text))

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
            key, number, whole = (stored[name][0] for name in ("key", "number", "whole"))
            record = record_of(_to_cut(stored))
            self._writer.add_document(_to_stored(key, number, whole, record, whole_text))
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
        self.keys = {source: key for key, source in sources.items()}

    def __len__(self) -> int:
        return self._searcher.num_docs

    def find(
        self,
        keywords: Keywords,
        k: int,
        within: Collection[str] | None,
        names: Sequence[str] = (),
        *,
        in_navigation: bool = False,
    ) -> list[Hit]:
        """Return the best `k` hits. If there are `names`, a hit must have the words of one.

        Ties go by document order, so the order of indexing has no effect.
        """
        wanted = _any_of(keywords.wanted_terms + keywords.native_terms)
        clauses = [(Occur.Must, wanted), *_bonuses(keywords)]
        if names:
            named = Query.boolean_query([(Occur.Should, _all_words_of(name)) for name in names])
            clauses.append((Occur.Must, named))
        if not in_navigation:
            clauses.append((Occur.MustNot, _exactly("is_navigation", True)))
        if within is not None:
            clauses.append((Occur.Must, _in_documents(within)))
        query, most = Query.boolean_query(clauses), k + _ROOM_FOR_TIES
        hits = _hits(self._searcher, query, most)
        while len(hits) == most and hits[-1][0] == hits[k - 1][0]:
            most *= 10
            hits = _hits(self._searcher, query, most)
        return self._ranked(hits)[:k]

    def best(self, hits: Sequence[Hit], k: int) -> list[Hit]:
        return self._ranked(hits)[:k]

    def passages(self, hits: Sequence[Hit], *, whole: bool = False) -> list[Passage]:
        """Load hits. With `whole`, join each to the passages that it was cut from, only once."""
        found: dict[object, Passage] = {}
        for place, (score, at) in enumerate(hits):
            stored = self._searcher.doc(at)
            key, number = stored["key"][0], stored["whole"][0]
            cuts = self.cuts(key, number) if whole else [_to_cut(stored)]
            passage = replace(joined(cuts), source=self.sources[key], score=score)
            found.setdefault((key, number) if whole else place, passage)
        return list(found.values())

    def cuts(self, key: str, whole: int | None = None) -> list[Cut]:
        """Return a document's passages in order, or those that were cut from one whole."""
        query = _term("key", key)
        if whole is not None:
            query = _all([query, _exactly("whole", whole)])
        hits = [(0.0, at) for _, at in _hits(self._searcher, query, self._count(query))]
        return [_to_cut(self._searcher.doc(at)) for _, at in self._ranked(hits)]

    def count_mentions(self, name: str, keys: Collection[str]) -> tuple[int, int]:
        """Count the passages with all the words of a name, in these documents and in the others."""
        inside = self._count(_all([_all_words_of(name), _in_documents(keys)]))
        return inside, self._count(_all_words_of(name)) - inside

    def texts_with(self, name: str, within: Collection[str] | None, most: int) -> list[str]:
        limits = [] if within is None else [_in_documents(within)]
        hits = _hits(self._searcher, _all([_all_words_of(name), *limits]), most)
        return [passage.text for passage in self.passages(hits)]

    def size(self, key: str) -> int:
        return self._count(_term("key", key))

    def count(self, term: str) -> int:
        """Count the passages with a term. tantivy's `doc_freq` would include deleted ones."""
        return self._count(_term("terms", term))

    def respell(self, term: str) -> str:
        """Correct a term that no passage contains to a close spelling that some passage does."""
        if len(term) < _SHORTEST_TO_RESPELL or not term.isalpha() or self.count(term):
            return term
        known = [other for other, _ in self._searcher.terms_with_prefix("terms", term[:2])]
        return next(filter(self.count, get_close_matches(term, known, 3, _SIMILAR_SPELLING)), term)

    def headings_at(self, source: str, location: str, text: str = "") -> tuple[str, ...]:
        """A page can have several sections, so the passage is known by its start as well."""
        signs = [_term("location", location), _exactly("opening", stable_hash(text[:_OPENING]))]
        either = Query.boolean_query([(Occur.Should, Query.const_score_query(q, 1)) for q in signs])
        found = _hits(self._searcher, _all([_term("key", self.keys.get(source, "")), either]), 1)
        return _to_cut(self._searcher.doc(found[0][1])).passage.headings if found else ()

    def whole_texts(self) -> Iterator[tuple[str, str]]:
        firsts = _hits(self._searcher, Query.term_query(_SCHEMA, _IS_FIRST, True, "basic"))
        records = (self._searcher.doc(at) for _, at in firsts)
        texts = {record["key"][0]: bytes(record["document"][0]).decode() for record in records}
        return ((source, texts[key]) for key, source in self.sources.items())

    def addresses(self, within: Collection[str] | None = None) -> list[DocAddress]:
        """Return the passages that can be found by their meaning, in order."""
        limits = [] if within is None else [_in_documents(within)]
        query = Query.const_score_query(_all([_exactly("is_navigation", False), *limits]), 0.0)
        return [at for _, at in self._ranked(_hits(self._searcher, query))]

    def digests(self, addresses: list[DocAddress]) -> list[int]:
        """Return a hash of each passage's `text_to_embed`."""
        return self._numbers("digest", addresses)

    def text_to_embed(self, at: DocAddress) -> str:
        return with_headings(_to_cut(self._searcher.doc(at)).passage)

    @cached_property
    def _order(self) -> dict[int, int]:
        return {stable_hash(key): at for at, key in enumerate(self.sources)}

    def _count(self, query: Query) -> int:
        return self._searcher.search(query, 1).count  # pyright: ignore[reportAttributeAccessIssue]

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


def _exactly(field: str, value: int) -> Query:
    return Query.term_query(_SCHEMA, field, value, index_option="basic")


def _all(queries: Sequence[Query]) -> Query:
    return Query.boolean_query([(Occur.Must, query) for query in queries])


def _any_of(terms: Sequence[str], field: str = "terms") -> Query:
    return Query.boolean_query([(Occur.Should, _term(field, term)) for term in terms])


def _all_words_of(name: str) -> Query:
    return _all([_term("terms", term) for term in word_terms(name)])


def _bonuses(keywords: Keywords) -> list[tuple[Occur, Query]]:
    """Reward general words, words in a heading, and words that stand together as in the query."""
    in_headings = _any_of(keywords.wanted_terms + keywords.helpful_terms, "heading_terms")
    pairs = [pair for pair in pairwise(keywords.subject) if not any(map(is_cjk, pair))]
    together = [Query.phrase_query(_SCHEMA, "terms", [*pair], 1) for pair in pairs[:_MOST_PAIRS]]
    bonuses = [
        _any_of(keywords.helpful_terms),
        Query.boost_query(in_headings, _HEADING_WEIGHT),
        *(Query.boost_query(query, _PAIR_WEIGHT) for query in together),
    ]
    return [(Occur.Should, query) for query in bonuses]


def _in_documents(keys: Collection[str]) -> Query:
    return Query.const_score_query(Query.term_set_query(_SCHEMA, "key", list(keys)), 0.0)


def _hits(searcher: tantivy.Searcher, query: Query, most: int | None = None) -> list[Hit]:
    # tantivy sets aside room for that many hits before it searches.
    room = searcher.num_docs + 1
    return searcher.search(query, min(most or room, room), count=False).hits


def _to_stored(
    key: str, number: int, whole: int, record: Record, whole_text: str
) -> tantivy.Document:
    passage, repeated, joint, is_navigation = record.cut
    stored = tantivy.Document()
    stored.add_text("terms", record.terms)
    stored.add_text("heading_terms", record.heading_terms)
    stored.add_boolean("is_navigation", is_navigation)
    stored.add_integer("opening", stable_hash(passage.text[:_OPENING]))
    stored.add_integer("whole", whole)
    stored.add_integer("repeated", repeated)
    if joint is not None:
        stored.add_bytes("joint", joint.encode())
    stored.add_text("key", key)
    stored.add_integer("key_hash", stable_hash(key))
    stored.add_text("location", passage.location)
    stored.add_boolean(_IS_FIRST, number == 0)
    stored.add_integer("number", number)
    stored.add_integer("digest", record.digest)
    stored.add_bytes("text", passage.text.encode())
    for heading in passage.headings:
        stored.add_bytes("headings", heading.encode())
    if number == 0:
        stored.add_bytes("document", whole_text.encode())
    return stored


def _to_cut(stored: tantivy.Document) -> Cut:
    passage = Passage(
        source=stored["key"][0],
        location=stored["location"][0],
        text=bytes(stored["text"][0]).decode(),
        headings=tuple(bytes(heading).decode() for heading in stored["headings"]),
    )
    joint = next((bytes(joint).decode() for joint in stored["joint"]), None)
    return Cut(passage, stored["repeated"][0], joint, stored["is_navigation"][0])
