"""A cross-encoder that runs on the user's computer, and puts passages in a better order."""

from collections.abc import Sequence
from functools import cached_property
from threading import Lock
from typing import Any

from langchain_core.callbacks import Callbacks
from langchain_core.documents import BaseDocumentCompressor, Document

from ...state.extras import needs_extra

_DEFAULT_MODEL = "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1"
_BATCH = 4  # A batch is padded to its longest text, so on a CPU small batches are faster.
_PREDICTING = Lock()  # The model's tokenizer is not thread-safe.


class LocalReranker(BaseDocumentCompressor):
    """A LangChain reranker that runs locally, for `Library(paths, reranker=...)`.

    The model is downloaded into the Hugging Face cache on first use.

    Args:
        model: The name or folder of a cross-encoder. The default is a small multilingual one.

    Raises:
        ImportError: The `local` extra is not installed.
    """

    model: str = _DEFAULT_MODEL

    def __init__(self, model: str = _DEFAULT_MODEL) -> None:
        needs_extra("local", "sentence_transformers")
        super().__init__(model=model)  # pyright: ignore[reportCallIssue]

    def compress_documents(
        self, documents: Sequence[Document], query: str, callbacks: Callbacks = None
    ) -> Sequence[Document]:
        """Return all of the documents, best first."""
        pairs = [(query, document.page_content) for document in documents]
        with _PREDICTING:
            scores = self._encoder.predict(pairs, batch_size=_BATCH, show_progress_bar=False)
        return [documents[at] for at in sorted(range(len(pairs)), key=lambda at: -scores[at])]

    @cached_property
    def _encoder(self) -> Any:
        from sentence_transformers import CrossEncoder  # pyright: ignore[reportMissingImports]

        return CrossEncoder(self.model, model_kwargs={"dtype": "float32"})
