"""A BM25 index of passages, on tantivy."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from typing import Any

import tantivy
from tantivy import Occur, Query

from .passages import Passage
from .terms import index_terms

_SHORTEST_TO_RESPELL = 6
_SIMILAR_SPELLING = 0.85


class KeywordIndex:
    """Searches run on one fixed snapshot, so any number of threads can share it."""

    def __init__(self, passages: Iterable[Passage]) -> None:
        builder = tantivy.SchemaBuilder()
        builder.add_text_field("terms", tokenizer_name="whitespace", index_option="freq")
        builder.add_text_field("source", stored=True, tokenizer_name="raw", index_option="basic")
        builder.add_text_field("location", stored=True, tokenizer_name="raw", index_option="basic")
        builder.add_bytes_field("text", stored=True)
        builder.add_bytes_field("headings", stored=True)
        self._schema = builder.build()
        index = tantivy.Index(self._schema)
        index.config_reader(reload_policy="manual")
        # One thread keeps the passages in order, so that ties always break the same way.
        with index.writer(num_threads=1) as writer:
            for passage in passages:
                writer.add_document(_to_record(passage))
        index.reload()
        self._searcher = index.searcher()

    def __len__(self) -> int:
        return self._searcher.num_docs

    def search(
        self, wanted: Sequence[str], helpful: Sequence[str], k: int, within: set[str] | None = None
    ) -> list[Passage]:
        """The best passages with any `wanted` term. `helpful` terms only change their order."""
        clauses = [(Occur.Must, self._any_of(wanted)), (Occur.Should, self._any_of(helpful))]
        if within is not None:
            chosen = Query.term_set_query(self._schema, "source", list(within))
            clauses.append((Occur.Must, Query.const_score_query(chosen, 0.0)))
        return self._run(Query.boolean_query(clauses), k)

    def count(self, term: str) -> int:
        """How many passages hold the term."""
        return self._searcher.doc_freq("terms", term)

    def respell(self, term: str) -> str:
        """The term itself, or if no passage holds it, one spelt nearly the same that some do."""
        if len(term) < _SHORTEST_TO_RESPELL or not term.isalpha() or self.count(term):
            return term
        known = [other for other, _ in self._searcher.terms_with_prefix("terms", term[:2])]
        return next(iter(get_close_matches(term, known, 1, _SIMILAR_SPELLING)), term)

    def headings_at(self, source: str, location: str) -> tuple[str, ...]:
        place = {"source": source, "location": location}
        clauses = [(Occur.Must, self._term(field, value)) for field, value in place.items()]
        found = self._run(Query.boolean_query(clauses), 1)
        return found[0].headings if found else ()

    def _term(self, field: str, value: str) -> Query:
        return Query.term_query(self._schema, field, value, index_option="freq")

    def _any_of(self, terms: Sequence[str]) -> Query:
        return Query.boolean_query([(Occur.Should, self._term("terms", term)) for term in terms])

    def _run(self, query: Query, k: int) -> list[Passage]:
        # tantivy sets aside room for k hits before it searches.
        hits = self._searcher.search(query, min(k, len(self) + 1), count=False).hits
        return [_to_passage(self._searcher.doc(at).to_dict(), score) for score, at in hits]


def _to_record(passage: Passage) -> tantivy.Document:
    record = tantivy.Document()
    record.add_text("terms", " ".join(index_terms("\n".join((*passage.headings, passage.text)))))
    record.add_text("source", passage.source)
    record.add_text("location", passage.location)
    record.add_bytes("text", passage.text.encode())
    for heading in passage.headings:
        record.add_bytes("headings", heading.encode())
    return record


def _to_passage(fields: dict[str, list[Any]], score: float) -> Passage:
    return Passage(
        source=fields["source"][0],
        location=fields["location"][0],
        text=bytes(fields["text"][0]).decode(),
        headings=tuple(bytes(heading).decode() for heading in fields["headings"]),
        score=score,
    )
