"""Search by meaning, merged with search by keyword."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from tantivy import DocAddress

from .index import Hit, KeywordIndex
from .indexing import Progress
from .vectors import unit_vectors, vectors_of

if TYPE_CHECKING:
    from langchain_core.embeddings import Embeddings

_CANDIDATES = 100


class SemanticIndex:
    def __init__(
        self,
        index: KeywordIndex,
        embeddings: "Embeddings",
        min_similarity: float,
        folder: Path | None,
        progress: Progress,
    ) -> None:
        self._index, self._embeddings, self._min_similarity = index, embeddings, min_similarity
        self._addresses = index.addresses()
        self._places = {_plain(at): place for place, at in enumerate(self._addresses)}
        digests = index.digests(self._addresses)
        holders = dict(zip(digests, self._addresses, strict=True))
        rows = {digest: row for row, digest in enumerate(holders)}
        self._rows = np.array([rows[digest] for digest in digests])
        self._vectors = vectors_of(
            list(holders),
            lambda digest: index.text_to_embed(holders[digest]),
            embeddings,
            folder,
            progress,
        )

    def find(
        self,
        query: str,
        wanted: Sequence[str],
        helpful: Sequence[str],
        k: int,
        within: Collection[str] | None,
    ) -> list[Hit]:
        """The keyword hits and the passages nearest in meaning, in one order.

        Each kind of score is scaled so that its best candidate has 1 and its last has 0, and the
        two count equally. Unlike ranks, scaled scores keep how far ahead a clear winner is.
        """
        (asked,) = unit_vectors([self._embeddings.embed_query(query)])
        similarity = (self._vectors @ asked)[self._rows]
        allowed = np.arange(len(similarity))
        if within is not None:
            allowed = np.array([self._places[_plain(at)] for at in self._index.addresses(within)])
        depth = max(k, _CANDIDATES)
        nearest = allowed[np.argsort(-similarity[allowed], kind="stable")[:depth]]
        best = float(similarity[nearest[0]])
        last = float(similarity[nearest[-1]]) if len(nearest) == depth else -1.0
        last = max(last, self._min_similarity)
        scores = {
            int(place): (float(similarity[place]) - last) / (best - last or 1)
            for place in nearest
            if similarity[place] >= last
        }
        by_keyword = self._index.find(wanted, helpful, depth, within)[:depth]
        last = by_keyword[-1][0] if len(by_keyword) == depth else 0.0
        for score, at in by_keyword:
            place = self._places[_plain(at)]
            scores[place] = scores.get(place, 0) + (score - last) / (by_keyword[0][0] - last or 1)
        order = sorted(scores, key=scores.__getitem__, reverse=True)
        return [(scores[place] / 2, self._addresses[place]) for place in order]


def _plain(at: DocAddress) -> tuple[int, int]:
    return at.segment_ord, at.doc
