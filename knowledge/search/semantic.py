"""Hybrid search: rank passages by embedding similarity and by keyword score together."""

from functools import lru_cache
from pathlib import Path

import numpy as np
from langchain_core.embeddings import Embeddings
from tantivy import DocAddress

from ..text.questions import Keywords
from .embedding_cache import EmbeddingCache, unit_vectors
from .index import KeywordIndex
from .queries import Hit
from .reading import Progress

# Scores are scaled from the one at this rank, which is about that of an unrelated passage.
_CANDIDATES = 1000
_QUERIES_KEPT = 32


class SemanticIndex:
    def __init__(
        self,
        index: KeywordIndex,
        embeddings: Embeddings,
        min_similarity: float,
        folder: Path | None,
        progress: Progress,
    ) -> None:
        self._index = index
        # One search may look at several groups of documents, and must pay for its query once.
        self._embed_query = lru_cache(_QUERIES_KEPT)(embeddings.embed_query)
        baseline: float = getattr(embeddings, "baseline_similarity", 0.0)
        self._min_similarity = baseline + (1 - baseline) * min_similarity
        self._addresses = index.addresses()
        self._places = {_hashable(at): place for place, at in enumerate(self._addresses)}
        digests = index.digests(self._addresses)
        by_digest = dict(zip(digests, self._addresses, strict=True))
        rows = {digest: row for row, digest in enumerate(by_digest)}
        self._rows = np.array([rows[digest] for digest in digests])
        cache = EmbeddingCache(
            embeddings, lambda key: index.text_to_embed(by_digest[key]), progress
        )
        self._vectors = cache.vectors(list(by_digest), folder)

    def find(self, query: str, keywords: Keywords, k: int, within: set[str] | None) -> list[Hit]:
        """Merge the keyword hits and the nearest passages into one ranking.

        Both kinds of score are scaled to run from 0 to 1, and then averaged. Unlike a fusion of
        ranks, this preserves how far ahead a clear winner is.
        """
        allowed = np.arange(len(self._rows))
        if within is not None:
            allowed = np.array(
                [self._places[_hashable(at)] for at in self._index.addresses(within)]
            )
        if not len(allowed):
            return []
        (asked,) = unit_vectors([self._embed_query(query)])
        similarity = (self._vectors @ asked)[self._rows]
        depth = max(k, _CANDIDATES)
        nearest = allowed[np.argsort(-similarity[allowed], kind="stable")[:depth]]
        best = float(similarity[nearest[0]])
        last = float(similarity[nearest[-1]]) if len(nearest) == depth else self._min_similarity
        by_keyword = self._index.find(keywords, depth, within)
        with_keyword = {self._places[_hashable(at)] for _, at in by_keyword}
        scores = {
            place: max(alike - last, 0) / (best - last or 1)
            for place, alike in zip(nearest.tolist(), similarity[nearest].tolist(), strict=True)
            if alike >= self._min_similarity or place in with_keyword
        }
        last = by_keyword[-1][0] if len(by_keyword) == depth else 0.0
        for score, at in by_keyword:
            place = self._places[_hashable(at)]
            scores[place] = scores.get(place, 0) + (score - last) / (by_keyword[0][0] - last or 1)
        order = sorted(scores, key=scores.__getitem__, reverse=True)
        return [(scores[place] / 2, self._addresses[place]) for place in order[:k]]


def _hashable(at: DocAddress) -> tuple[int, int]:
    return at.segment_ord, at.doc
