"""An embedding model that runs on the user's computer and needs no API key."""

from functools import cached_property
from typing import TYPE_CHECKING

from langchain_core.embeddings import Embeddings

from ...state.extras import needs_extra
from ...state.home import home_folder

if TYPE_CHECKING:
    from fastembed import TextEmbedding


_DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
# A batch is padded to its longest text, so on a CPU small batches are faster and use less memory.
_BATCH = 4


class LocalEmbeddings(Embeddings):
    """A LangChain `Embeddings` that runs locally, for `Library(paths, embeddings=...)`.

    The model is downloaded from Hugging Face on first use, and kept under `ROLEGRAPH_HOME`.

    Args:
        model: Any model that fastembed lists. The default is a small English one.

    Raises:
        ImportError: The `semantic` extra is not installed.
    """

    def __init__(self, model: str = _DEFAULT_MODEL) -> None:
        needs_extra("semantic", "fastembed")
        self.model = model

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        order = sorted(range(len(texts)), key=lambda at: len(texts[at]))
        vectors = self._encoder.passage_embed([texts[at] for at in order], batch_size=_BATCH)
        by_place = dict(zip(order, vectors, strict=True))
        return [by_place[at].tolist() for at in range(len(texts))]

    def embed_query(self, text: str) -> list[float]:
        (vector,) = self._encoder.query_embed(text)
        return vector.tolist()

    @cached_property
    def _encoder(self) -> "TextEmbedding":
        from fastembed import TextEmbedding
        from fastembed.common.model_description import ModelSource, PoolingType

        if all(known["model"] != _DEFAULT_MODEL for known in TextEmbedding.list_supported_models()):
            TextEmbedding.add_custom_model(
                _DEFAULT_MODEL,
                pooling=PoolingType.MEAN,
                normalization=True,
                sources=ModelSource(hf=_DEFAULT_MODEL),
                dim=384,
            )
        return TextEmbedding(self.model, cache_dir=str(home_folder() / "models"))
