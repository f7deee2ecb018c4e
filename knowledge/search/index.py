"""A BM25 index of passages, built on tantivy."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from difflib import get_close_matches
from functools import cached_property, partial

import tantivy
from tantivy import DocAddress, Occur, Query

from ..text.questions import Keywords
from ..text.terms import word_terms
from .bm25 import Terms, idf, scorer
from .documents import Document
from .passages import Cut, Passage, joined
from .queries import Address, Hit, all_of, any_of, exactly, in_documents, with_term
from .records import stable_hash
from .schema import IS_FIRST, OPENING, TERM_FIELDS, to_cut
from .shard import Clause, Shard

_HEADING_WEIGHT = 0.7
_SHORTEST_TO_RESPELL = 6
_SIMILAR_SPELLING = 0.85
_ROOM_FOR_TIES, _ROOM_FOR_RESCORING = 50, 200
_MOST_COUNTS_KEPT = 10_000


class KeywordIndex:
    """Searches fixed versions of some documents as if there were no others, from any thread.

    The order of `documents` breaks ties. `shards` have their passages, and may have more.
    """

    def __init__(self, documents: Sequence[Document], shards: Sequence[Shard]) -> None:
        self.documents = documents
        self.by_key = {document.key: document for document in documents}
        self.sources = {document.key: document.source for document in documents}
        self.keys = {document.source: document.key for document in documents}
        shown = (shard.showing(self.by_key.keys()) for shard in shards)
        self._shards = [shard for shard in shown if shard.shown]
        self._passages = sum(document.entry.passages for document in documents)
        self._counts: dict[tuple[str, str], int] = {}

    def __len__(self) -> int:
        return self._passages

    def find(
        self,
        keywords: Keywords,
        k: int,
        within: Collection[str] | None,
        names: Sequence[str] = (),
        *,
        without: Collection[str] = (),
        in_navigation: bool = False,
    ) -> list[Hit]:
        """Return the best `k` hits. If there are `names`, a hit must have the words of one.

        Ties go by document order, so the order of indexing has no effect.
        """
        needed = [[Terms(keywords.wanted_terms + keywords.native_terms)]]
        needed += [[_all_words_of(name) for name in names]] if names else []
        in_headings = keywords.wanted_terms + keywords.helpful_terms
        bonuses = [
            Terms(keywords.helpful_terms),
            Terms(in_headings, "heading_terms", _HEADING_WEIGHT),
        ]
        filters = _only(within)
        if without:
            filters.append((Occur.MustNot, in_documents(without)))
        if not in_navigation:
            filters.append((Occur.MustNot, exactly("is_navigation", True)))
        return self._best_for(needed, bonuses, filters, k)

    def best(self, hits: Sequence[Hit], k: int) -> list[Hit]:
        """Sort by score, then by document, then by place in the document."""
        return sorted(hits, key=lambda hit: (-hit[0], hit[1].document, hit[1].number))[:k]

    def passages(self, hits: Sequence[Hit], *, whole: bool = False) -> list[Passage]:
        """Load hits. With `whole`, join each to the passages that it was cut from, only once."""
        found: dict[object, Passage] = {}
        for place, (score, at) in enumerate(hits):
            document, stored = self.documents[at.document], self._stored(at)
            key, number = document.key, stored["whole"][0]
            cuts = self.cuts(key, number) if whole else [_to_cut(stored, document)]
            found.setdefault((key, number) if whole else place, replace(joined(cuts), score=score))
        return list(found.values())

    def keys_at(self, hits: Sequence[Hit]) -> list[str]:
        return [self.documents[at.document].key for _, at in hits]

    def cuts(self, key: str, whole: int | None = None) -> list[Cut]:
        """Return a document's passages in order, or those that were cut from one whole."""
        records = self._records(key, *([] if whole is None else [exactly("whole", whole)]))
        ordered = sorted(records, key=lambda stored: stored["number"][0])
        return [_to_cut(stored, self.by_key[key]) for stored in ordered]

    def count_mentions(self, name: str, keys: Collection[str]) -> tuple[int, int]:
        """Count the passages with all the words of a name, in these documents and in the others."""
        words = all_of([with_term("terms", term) for term in word_terms(name)])
        inside = self._count(all_of([words, in_documents(keys)]))
        return inside, self._count(words) - inside

    def texts_with(self, name: str, within: Collection[str] | None, most: int) -> list[str]:
        hits = self._best_for([[_all_words_of(name)]], [], _only(within), most)
        return [passage.text for passage in self.passages(hits)]

    def size(self, key: str) -> int:
        return self.by_key[key].entry.passages

    def count(self, term: str, field: str = "terms") -> int:
        """Count the passages with a term. tantivy's `doc_freq` would include deleted ones."""
        if (count := self._counts.get((field, term))) is None:
            if len(self._counts) > _MOST_COUNTS_KEPT:
                self._counts.clear()
            count = self._counts[field, term] = self._count(with_term(field, term))
        return count

    def respell(self, term: str) -> str:
        """Correct a term that no passage contains to a close spelling that some passage does."""
        if len(term) < _SHORTEST_TO_RESPELL or not term.isalpha() or self.count(term):
            return term
        found = (shard.searcher.terms_with_prefix("terms", term[:2]) for shard in self._shards)
        known = {other for terms in found for other, _ in terms}
        close = get_close_matches(term, known, len(known) + 1, _SIMILAR_SPELLING)
        return next(filter(self.count, close), term)

    def headings_at(self, source: str, location: str, text: str = "") -> tuple[str, ...]:
        """A page can have several sections, so the passage is known by its start as well."""
        if (key := self.keys.get(source)) is None:
            return ()
        signs = [with_term("location", location), exactly("opening", stable_hash(text[:OPENING]))]
        either = any_of([Query.const_score_query(sign, 1) for sign in signs])
        stored = next(self._records(key, either, most=1), None)
        return to_cut(stored).passage.headings if stored else ()

    def whole_texts(self) -> Iterator[tuple[str, str]]:
        texts = {
            stored["key"][0]: bytes(stored["document"][0]).decode()
            for shard in self._shards
            for _, at in shard.search([(Occur.Must, exactly(IS_FIRST, True))])
            for stored in [shard.searcher.doc(at)]
        }
        return ((source, texts[key]) for key, source in self.sources.items())

    def _best_for(
        self, needed: list[list[Terms]], bonuses: list[Terms], filters: list[Clause], k: int
    ) -> list[Hit]:
        """A hit matches one of each list in `needed`, and scores for all that it matches."""
        is_exact = len(self._shards) == 1 and self._shards[0].scores_exactly
        clauses = [*(one for choices in needed for one in choices), *bonuses]
        hits: list[Hit] = []
        for shard in self._shards:
            query = partial(self._query, None if is_exact else shard)
            scored = [(Occur.Must, any_of([*map(query, choices)])) for choices in needed]
            scored += [(Occur.Should, query(bonus)) for bonus in bonuses]
            most = k + (_ROOM_FOR_TIES if is_exact else _ROOM_FOR_RESCORING)
            found = shard.search([*scored, *filters], most)
            while len(found) == most and found[-1][0] == found[k - 1][0]:
                most *= 10
                found = shard.search([*scored, *filters], most)
            stored = [at for _, at in found]
            scores = [s for s, _ in found] if is_exact else self._scores(clauses, shard, stored)
            hits += zip(scores, self._addresses(shard, stored), strict=True)
        return self.best(hits, k)

    def _query(self, corrected: Shard | None, clause: Terms) -> Query:
        """For a shard that is `corrected`, each term weighs what it does among these documents."""
        queries = [with_term(clause.field, term) for term in clause.terms]
        if corrected:
            ratios = (
                self._idf(clause.field, term) / corrected.own_idf(clause.field, term)
                for term in clause.terms
            )
            queries = [*map(Query.boost_query, queries, ratios)]
        return Query.boost_query((all_of if clause.needs_all else any_of)(queries), clause.weight)

    def _scores(self, clauses: list[Terms], shard: Shard, stored: list[DocAddress]) -> list[float]:
        score = scorer(clauses, self._idf, self._average_lengths)
        records = map(shard.searcher.doc, stored)
        return [score({name: one[name][0].split() for name in TERM_FIELDS}) for one in records]

    def _idf(self, field: str, term: str) -> float:
        return idf(self.count(term, field), len(self))

    @cached_property
    def _average_lengths(self) -> dict[str, float]:
        lengths = zip(*(document.entry.lengths for document in self.documents), strict=True)
        return {name: sum(one) / len(self) for name, one in zip(TERM_FIELDS, lengths, strict=True)}

    def _addresses(self, shard: Shard, stored: list[DocAddress]) -> list[Address]:
        documents = [self._order[found] for found in shard.numbers("key_hash", stored)]
        return [*map(Address, documents, shard.numbers("number", stored), stored)]

    @cached_property
    def _order(self) -> dict[int, int]:
        return {document.key_hash: at for at, document in enumerate(self.documents)}

    def _count(self, query: Query) -> int:
        return sum(shard.count(query) for shard in self._shards)

    def _shard_of(self, key: str) -> Shard:
        return next(shard for shard in self._shards if key in shard.shown)

    def _records(
        self, key: str, *conditions: Query, most: int | None = None
    ) -> Iterator[tantivy.Document]:
        searcher, query = self._shard_of(key).searcher, all_of([with_term("key", key), *conditions])
        found = searcher.search(query, most or self.size(key), count=False).hits
        return (searcher.doc(at) for _, at in found)

    def _stored(self, at: Address) -> tantivy.Document:
        key = self.documents[at.document].key
        if at.stored is None:
            return next(self._records(key, exactly("number", at.number), most=1))
        return self._shard_of(key).searcher.doc(at.stored)


def _all_words_of(name: str) -> Terms:
    return Terms(word_terms(name), needs_all=True)


def _only(within: Collection[str] | None) -> list[Clause]:
    return [] if within is None else [(Occur.Must, in_documents(within))]


def _to_cut(stored: tantivy.Document, document: Document) -> Cut:
    cut = to_cut(stored)
    metadata = document.metadata_at(cut.part, cut.passage.location)
    return cut._replace(passage=replace(cut.passage, source=document.source, metadata=metadata))
