"""The models that a library searches with, beside keywords."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from langchain_core.documents import BaseDocumentCompressor
    from langchain_core.embeddings import Embeddings

    from .embedder import Embedder


class SearchModels:
    def __init__(
        self,
        embeddings: "Embeddings | None",
        min_similarity: float,
        reranker: "BaseDocumentCompressor | None",
    ) -> None:
        if not _is_none_or_has(embeddings, "embed_documents", "embed_query"):
            raise TypeError("embeddings must be a LangChain Embeddings, such as LocalEmbeddings().")
        if not -1 <= min_similarity <= 1:
            raise ValueError(f"min_similarity is a cosine, from -1 to 1, not {min_similarity!r}.")
        if not _is_none_or_has(reranker, "compress_documents"):
            raise TypeError(
                "reranker must be a LangChain BaseDocumentCompressor, such as LocalReranker()."
            )
        self.reranker = reranker
        self.embedder: Embedder | None = None
        if embeddings is not None:
            from . import embedder  # numpy and LangChain are slow to import.

            self.embedder = embedder.Embedder(embeddings, min_similarity)


def _is_none_or_has(model: object, *methods: str) -> bool:
    return model is None or (
        not isinstance(model, type) and all(hasattr(model, m) for m in methods)
    )
