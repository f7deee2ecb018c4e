"""A BM25 index of passages, built on tantivy."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from difflib import get_close_matches
from functools import cached_property

import tantivy
from tantivy import DocAddress, Occur, Query

from ..text.questions import Keywords
from .passages import Cut, Passage, joined
from .queries import (
    Hit,
    all_of,
    all_words_of,
    any_of,
    best_hits,
    bonuses,
    exactly,
    in_documents,
    with_term,
)
from .records import stable_hash, with_headings
from .schema import IS_FIRST, OPENING, SCHEMA, to_cut

_SHORTEST_TO_RESPELL = 6
_SIMILAR_SPELLING = 0.85
_ROOM_FOR_TIES = 50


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
        without: Collection[str] = (),
        in_navigation: bool = False,
    ) -> list[Hit]:
        """Return the best `k` hits. If there are `names`, a hit must have the words of one.

        Ties go by document order, so the order of indexing has no effect.
        """
        wanted = any_of(keywords.wanted_terms + keywords.native_terms)
        clauses = [(Occur.Must, wanted), *bonuses(keywords)]
        if names:
            named = Query.boolean_query([(Occur.Should, all_words_of(name)) for name in names])
            clauses.append((Occur.Must, named))
        if without:
            clauses.append((Occur.MustNot, in_documents(without)))
        if not in_navigation:
            clauses.append((Occur.MustNot, exactly("is_navigation", True)))
        if within is not None:
            clauses.append((Occur.Must, in_documents(within)))
        query, most = Query.boolean_query(clauses), k + _ROOM_FOR_TIES
        hits = best_hits(self._searcher, query, most)
        while len(hits) == most and hits[-1][0] == hits[k - 1][0]:
            most *= 10
            hits = best_hits(self._searcher, query, most)
        return self._ranked(hits)[:k]

    def best(self, hits: Sequence[Hit], k: int) -> list[Hit]:
        return self._ranked(hits)[:k]

    def passages(self, hits: Sequence[Hit], *, whole: bool = False) -> list[Passage]:
        """Load hits. With `whole`, join each to the passages that it was cut from, only once."""
        found: dict[object, Passage] = {}
        for place, (score, at) in enumerate(hits):
            stored = self._searcher.doc(at)
            key, number = stored["key"][0], stored["whole"][0]
            cuts = self.cuts(key, number) if whole else [to_cut(stored)]
            passage = replace(joined(cuts), source=self.sources[key], score=score)
            found.setdefault((key, number) if whole else place, passage)
        return list(found.values())

    def keys_at(self, hits: Sequence[Hit]) -> list[str]:
        keys = list(self.sources)
        hashes = self._numbers("key_hash", [at for _, at in hits])
        return [keys[self._order[found]] for found in hashes]

    def cuts(self, key: str, whole: int | None = None) -> list[Cut]:
        """Return a document's passages in order, or those that were cut from one whole."""
        query = with_term("key", key)
        if whole is not None:
            query = all_of([query, exactly("whole", whole)])
        hits = [(0.0, at) for _, at in best_hits(self._searcher, query, self._count(query))]
        return [to_cut(self._searcher.doc(at)) for _, at in self._ranked(hits)]

    def count_mentions(self, name: str, keys: Collection[str]) -> tuple[int, int]:
        """Count the passages with all the words of a name, in these documents and in the others."""
        inside = self._count(all_of([all_words_of(name), in_documents(keys)]))
        return inside, self._count(all_words_of(name)) - inside

    def texts_with(self, name: str, within: Collection[str] | None, most: int) -> list[str]:
        limits = [] if within is None else [in_documents(within)]
        hits = best_hits(self._searcher, all_of([all_words_of(name), *limits]), most)
        return [passage.text for passage in self.passages(hits)]

    def size(self, key: str) -> int:
        return self._count(with_term("key", key))

    def count(self, term: str) -> int:
        """Count the passages with a term. tantivy's `doc_freq` would include deleted ones."""
        return self._count(with_term("terms", term))

    def respell(self, term: str) -> str:
        """Correct a term that no passage contains to a close spelling that some passage does."""
        if len(term) < _SHORTEST_TO_RESPELL or not term.isalpha() or self.count(term):
            return term
        known = [other for other, _ in self._searcher.terms_with_prefix("terms", term[:2])]
        return next(filter(self.count, get_close_matches(term, known, 3, _SIMILAR_SPELLING)), term)

    def headings_at(self, source: str, location: str, text: str = "") -> tuple[str, ...]:
        """A page can have several sections, so the passage is known by its start as well."""
        signs = [with_term("location", location), exactly("opening", stable_hash(text[:OPENING]))]
        either = Query.boolean_query([(Occur.Should, Query.const_score_query(q, 1)) for q in signs])
        found = best_hits(
            self._searcher, all_of([with_term("key", self.keys.get(source, "")), either]), 1
        )
        return to_cut(self._searcher.doc(found[0][1])).passage.headings if found else ()

    def whole_texts(self) -> Iterator[tuple[str, str]]:
        firsts = best_hits(self._searcher, Query.term_query(SCHEMA, IS_FIRST, True, "basic"))
        records = (self._searcher.doc(at) for _, at in firsts)
        texts = {record["key"][0]: bytes(record["document"][0]).decode() for record in records}
        return ((source, texts[key]) for key, source in self.sources.items())

    def addresses(self, within: Collection[str] | None = None) -> list[DocAddress]:
        """Return the passages that can be found by their meaning, in order."""
        limits = [] if within is None else [in_documents(within)]
        query = Query.const_score_query(all_of([exactly("is_navigation", False), *limits]), 0.0)
        return [at for _, at in self._ranked(best_hits(self._searcher, query))]

    def digests(self, addresses: list[DocAddress]) -> list[int]:
        """Return a hash of each passage's `text_to_embed`."""
        return self._numbers("digest", addresses)

    def text_to_embed(self, at: DocAddress) -> str:
        return with_headings(to_cut(self._searcher.doc(at)).passage)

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
