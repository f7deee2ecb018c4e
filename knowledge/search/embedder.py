"""Give each document the vectors of its passages, which are all that a search by meaning needs."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import tantivy
from langchain_core.embeddings import Embeddings

from .embedding_cache import EmbeddingCache, Vectors
from .queries import best_hits, exactly
from .reading import Progress
from .records import Record, stable_hash, with_headings
from .schema import to_cut

_QUERIES_KEPT = 32


class Embedded(NamedTuple):
    """The vectors of one document, as rows of a matrix that others may share."""

    numbers: Sequence[int]  # These passages can be found by their meaning.
    digests: Sequence[int]
    matrix: Vectors
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.numbers)


class Embedder:
    def __init__(self, embeddings: Embeddings, min_similarity: float) -> None:
        self._embeddings = embeddings
        # One search may look at several groups of documents, and must pay for its query once.
        self.embed_query = lru_cache(_QUERIES_KEPT)(embeddings.embed_query)
        baseline: float = getattr(embeddings, "baseline_similarity", 0.0)
        self.min_similarity = baseline + (1 - baseline) * min_similarity
        self._width: int | None = None

    def of_records(
        self, records: Mapping[str, Sequence[Record]], known: Iterable[Embedded], progress: Progress
    ) -> dict[str, Embedded]:
        """Embed documents, by key. A passage that is among the `known` is not embedded again."""
        passages = {
            key: [(at, one.digest) for at, one in enumerate(own) if not one.cut.is_navigation]
            for key, own in records.items()
        }
        cuts = {record.digest: record.cut for own in records.values() for record in own}
        return self._embed(
            passages, lambda d: with_headings(cuts[d].passage), known, None, progress
        )

    def of_index(
        self,
        searcher: tantivy.Searcher,
        keys: Iterable[str],
        known: Iterable[Embedded],
        folder: Path | None,
        progress: Progress,
    ) -> dict[str, Embedded]:
        """Embed every document of an index, and keep the vectors in `folder`."""
        stored = [at for _, at in best_hits(searcher, exactly("is_navigation", False))]
        hashes, numbers, digests = (
            [int(value or 0) for value in searcher.fast_field_values(field, stored)]
            for field in ("key_hash", "number", "digest")
        )
        passages: dict[str, list[tuple[int, int]]] = {key: [] for key in keys}
        by_hash = {stable_hash(key): own for key, own in passages.items()}
        for key_hash, number, digest in sorted(zip(hashes, numbers, digests, strict=True)):
            by_hash[key_hash].append((number, digest))
        by_digest = dict(zip(digests, stored, strict=True))

        def text_of(digest: int) -> str:
            return with_headings(to_cut(searcher.doc(by_digest[digest])).passage)

        return self._embed(passages, text_of, known, folder, progress)

    def _embed(
        self,
        passages: Mapping[str, list[tuple[int, int]]],
        text_of: Callable[[int], str],
        known: Iterable[Embedded],
        folder: Path | None,
        progress: Progress,
    ) -> dict[str, Embedded]:
        if not passages:
            return {}
        digests = [digest for own in passages.values() for _, digest in own]
        rows = {digest: row for row, digest in enumerate(dict.fromkeys(digests))}
        reusable = {
            digest: one.matrix[row]
            for one in known
            for row, digest in enumerate(one.digests, one.start)
        }
        cache = EmbeddingCache(self._embeddings, text_of, progress, reusable, self._width)
        matrix = cache.vectors(list(rows), folder)
        self._width = matrix.shape[1]
        if len(rows) < len(digests):
            matrix = matrix[[rows[digest] for digest in digests]]
        embedded: dict[str, Embedded] = {}
        start = 0
        for key, own in passages.items():
            embedded[key] = Embedded([n for n, _ in own], [d for _, d in own], matrix, start)
            start += len(own)
        return embedded
