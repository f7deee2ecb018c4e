"""A library at one moment, as it is seen within some limits."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from .catalog import Catalog
from .documents import Document
from .index import KeywordIndex
from .limits import DocumentLimit, allowed_by
from .models import SearchModels
from .searcher import Searcher
from .shard import Shard
from .source_filter import Roots, SourceNames

_MOST_LIMITS_KEPT = 128


@dataclass(frozen=True)
class Snapshot:
    """All that reads a library is built from `documents`, and so can tell of no other."""

    documents: Sequence[Document]
    shards: Sequence[Shard]
    roots: Roots
    models: SearchModels
    _narrowed: dict[str, "Snapshot"] = field(default_factory=dict, init=False)

    def within(self, limits: Sequence[DocumentLimit]) -> "Snapshot":
        if not limits:
            return self
        if (narrowed := self._narrowed.get(name := repr(limits))) is None:
            if len(self._narrowed) >= _MOST_LIMITS_KEPT:
                self._narrowed.clear()
            documents = allowed_by(limits, self.documents, self.roots)
            narrowed = self._narrowed[name] = replace(self, documents=documents)
        return narrowed

    @cached_property
    def index(self) -> KeywordIndex:
        return KeywordIndex(self._readable, self.shards)

    @cached_property
    def names(self) -> SourceNames:
        return SourceNames(self._readable, self.roots)

    @cached_property
    def catalog(self) -> Catalog:
        return Catalog(self.index, {one.key: one.identity for one in self._readable})

    @cached_property
    def searcher(self) -> Searcher:
        semantic = None
        if self.models.embedder:
            from .semantic import SemanticIndex

            semantic = SemanticIndex(self.index, self.models.embedder)
        return Searcher(self.index, self.catalog, semantic, self.models.reranker)

    @cached_property
    def _readable(self) -> list[Document]:
        return [document for document in self.documents if not document.entry.skip_reason]
