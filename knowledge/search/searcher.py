"""One search of a library: choose the documents, rank their passages, and rerank the best."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ..text.editions import with_plain_years
from ..text.navigation import asks_for_navigation
from ..text.questions import find_keywords
from .catalog import Catalog, Focus
from .index import KeywordIndex
from .passages import Passage
from .queries import Hit
from .records import with_headings

if TYPE_CHECKING:
    from langchain_core.documents import BaseDocumentCompressor

    from .semantic import SemanticIndex

# Beside a document that the question names, these are the weights of the others.
_UNNAMED, _FOREIGN = 0.5, 0.3
_RERANKED, _SPARE_FOR_EDITIONS = 40, 50


@dataclass
class Searcher:
    index: KeywordIndex
    catalog: Catalog
    semantic: "SemanticIndex | None"
    reranker: "BaseDocumentCompressor | None"

    def search(
        self, query: str, k: int, within: set[str] | None, question: str, whole: bool
    ) -> list[Passage]:
        focus = self.catalog.focus(query, question, within)
        depth = max(k, _RERANKED) if self.reranker else k
        hits = self.index.best(self._focused(query, depth, within, focus), depth)
        if self.reranker and hits:
            hits = self._reranked(
                self.reranker, focus.topic_of(query).strip() or query, hits, focus
            )
        return self.index.passages(hits[:k], whole=whole)

    def unranked(self, query: str, k: int, within: set[str] | None) -> list[Hit]:
        """Search without the reranker, which can be slow or charge for each call."""
        focus = self.catalog.focus(query, "", within)
        return self.index.best(self._focused(query, k, within, focus), k)

    def _focused(self, query: str, k: int, within: set[str] | None, focus: Focus) -> list[Hit]:
        plain = with_plain_years(query)
        if not (focus.named or focus.others or focus.foreign):
            return self._find(plain, k, within)
        topic = focus.topic_of(query)
        topic = topic if any(map(str.isalnum, topic)) else plain
        groups = [self._weighted(topic, k, weights) for weights in focus.named]
        best = max((score for group in groups for score, _ in group), default=0)
        # Of two companies that are compared, each needs its best passages.
        hits = [hit for group in groups for hit in _scaled(group, best / (_top(group) or 1))]
        others = self._unnamed(plain, k, within, focus)
        mentions = self._mentions(plain, k, focus) if focus.foreign else []
        if not hits:
            # Scores by meaning end at 1, while those by keyword have no limit.
            return others + _scaled(mentions, 0.5 / (_top(mentions) or 1) if self.semantic else 1)
        # These were searched for the name too, which must not lift them above its own documents.
        unnamed = min(_UNNAMED, _UNNAMED * 1.9 * best / (_top(others) or 1))
        foreign = min(_FOREIGN, _FOREIGN * best / (_top(mentions) or 1))
        return hits + _scaled(others, unnamed) + _scaled(mentions, foreign)

    def _unnamed(self, query: str, k: int, within: set[str] | None, focus: Focus) -> list[Hit]:
        taken = focus.foreign.union(*focus.named)
        if self.semantic is None:
            lesser = {key: weight for key, weight in focus.others.items() if weight < 1}
            return self._find(query, k, within, taken.union(lesser)) + self._weighted(
                query, k, lesser
            )
        # Scores by meaning can be compared only within one search.
        hits = self._find(query, k + _SPARE_FOR_EDITIONS, within, taken)
        weights = (focus.others.get(key, 1) for key in self.index.keys_at(hits))
        return [(score * weight, at) for (score, at), weight in zip(hits, weights, strict=True)]

    def _weighted(self, query: str, k: int, weights: Mapping[str, float]) -> list[Hit]:
        by_weight: dict[float, set[str]] = defaultdict(set)
        for key, weight in weights.items():
            by_weight[weight].add(key)
        return [
            hit
            for weight, keys in by_weight.items()
            for hit in _scaled(self._find(query, k, keys), weight)
        ]

    def _find(
        self, query: str, k: int, within: set[str] | None, without: Collection[str] = ()
    ) -> list[Hit]:
        keywords, in_navigation = (
            find_keywords(query, self.index.respell),
            asks_for_navigation(query),
        )
        if self.semantic is None or in_navigation or not keywords.subject:
            return self.index.find(
                keywords, k, within, without=without, in_navigation=in_navigation
            )
        if without:
            within = set(self.index.sources if within is None else within).difference(without)
        return self.semantic.find(query, keywords, k, within)

    def _mentions(self, query: str, k: int, focus: Focus) -> list[Hit]:
        """Find the passages of other subjects' documents that have one of the names in them."""
        hits = self.index.find(
            find_keywords(query, self.index.respell), k, focus.foreign, focus.names
        )
        passages = self.index.passages(hits)
        return [hit for hit, p in zip(hits, passages, strict=True) if focus.is_mentioned_in(p.text)]

    def _reranked(
        self, reranker: "BaseDocumentCompressor", query: str, hits: Sequence[Hit], focus: Focus
    ) -> list[Hit]:
        from langchain_core.documents import Document

        passages = self.index.passages(hits)
        documents = [
            Document(
                with_headings(p),
                metadata=p.metadata | {"source": p.source, "location": p.location, "at": at},
            )
            for at, p in enumerate(passages)
        ]
        # Only the order is taken, since a compressor that rewrites a passage would falsify quotes.
        kept = [
            document.metadata.get("at")
            for document in reranker.compress_documents(documents, query)
        ]
        if not all(isinstance(at, int) for at in kept):
            raise TypeError(
                "The reranker must keep the metadata of the documents that it is given."
            )
        # A reranker cannot tell one year's report from the next, so the editions keep their order.
        places: list[int] = [at for at in dict.fromkeys(kept) if at is not None]
        places.sort(key=lambda at: -focus.weight_of(self.index.keys[passages[at].source]))
        return [(1 - rank / (len(hits) + 1), hits[at][1]) for rank, at in enumerate(places)]


def _top(hits: Sequence[Hit]) -> float:
    return max((score for score, _ in hits), default=0)


def _scaled(hits: Sequence[Hit], factor: float) -> list[Hit]:
    return [(score * factor, at) for score, at in hits]
