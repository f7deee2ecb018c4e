"""Hybrid search: rank passages by embedding similarity and by keyword score together."""

from itertools import chain

import numpy as np

from ..text.questions import Keywords
from .embedder import Embedder
from .embedding_cache import Vectors, unit_vectors
from .index import KeywordIndex
from .queries import Address, Hit

# Scores are scaled from the one at this rank, which is about that of an unrelated passage.
_CANDIDATES = 1000


class SemanticIndex:
    """Compares a query with the vectors of an index's documents, and with no others."""

    def __init__(self, index: KeywordIndex, embedder: Embedder) -> None:
        self._index, self._embedder = index, embedder
        embedded = [one.embedded for one in index.documents if one.embedded is not None]
        sizes = np.array([len(one.numbers) for one in embedded], int)
        self._documents = np.repeat(np.arange(len(index.documents)), sizes)
        self._numbers = np.fromiter(chain.from_iterable(one.numbers for one in embedded), int)
        # Documents that were embedded together are compared in one product, and never copied.
        runs: list[tuple[Vectors, int, int]] = []
        for one in embedded:
            goes_on = runs and runs[-1][0] is one.matrix and runs[-1][2] == one.start
            runs.append((one.matrix, runs.pop()[1] if goes_on else one.start, one.end))
        self._blocks = [matrix[start:end] for matrix, start, end in runs]

    def find(self, query: str, keywords: Keywords, k: int, within: set[str] | None) -> list[Hit]:
        """Merge the keyword hits and the nearest passages into one ranking.

        Both kinds of score are scaled to run from 0 to 1, and then averaged. Unlike a fusion of
        ranks, this preserves how far ahead a clear winner is.
        """
        allowed = np.arange(len(self._numbers))
        if within is not None:
            is_within = np.array([one.key in within for one in self._index.documents], bool)
            allowed = allowed[is_within[self._documents]]
        if not len(allowed):
            return []
        (asked,) = unit_vectors([self._embedder.embed_query(query)])
        similarity = np.concatenate([block @ asked for block in self._blocks])
        depth, least = max(k, _CANDIDATES), self._embedder.min_similarity
        nearest = allowed[np.argsort(-similarity[allowed], kind="stable")[:depth]]
        best = float(similarity[nearest[0]])
        last = float(similarity[nearest[-1]]) if len(nearest) == depth else least
        by_keyword = self._index.find(keywords, depth, within)
        with_keyword = {(at.document, at.number): at for _, at in by_keyword}
        places = zip(
            self._documents[nearest].tolist(), self._numbers[nearest].tolist(), strict=True
        )
        scores = {
            place: max(alike - last, 0) / (best - last or 1)
            for place, alike in zip(places, similarity[nearest].tolist(), strict=True)
            if alike >= least or place in with_keyword
        }
        last = by_keyword[-1][0] if len(by_keyword) == depth else 0.0
        for place, (score, _) in zip(with_keyword, by_keyword, strict=True):
            scores[place] = scores.get(place, 0) + (score - last) / (by_keyword[0][0] - last or 1)
        order = sorted(scores, key=scores.__getitem__, reverse=True)[:k]
        return [(scores[place] / 2, with_keyword.get(place) or Address(*place)) for place in order]
