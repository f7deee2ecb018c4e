"""An embedding model that runs on the user's computer and needs no API key."""

from functools import cached_property
from typing import TYPE_CHECKING

from langchain_core.embeddings import Embeddings

from ...state.extras import needs_extra
from ...state.home import home_folder

if TYPE_CHECKING:
    from fastembed import TextEmbedding

    from .encoder import Encoder


_MULTILINGUAL = "ibm-granite/granite-embedding-107m-multilingual"
_MULTILINGUAL_BASELINE = 0.5
_SMALL_ENGLISH = "Xenova/all-MiniLM-L6-v2"
# A batch is padded to its longest text, so on a CPU small batches are faster and use less memory.
_BATCH = 4


class LocalEmbeddings(Embeddings):
    """A LangChain `Embeddings` that runs locally, for `Library(paths, embeddings=...)`.

    The model is downloaded from Hugging Face on first use, and kept under `ROLEGRAPH_HOME`.

    Args:
        model: The default is multilingual, so a question finds passages in other languages.
            Otherwise, `"Xenova/all-MiniLM-L6-v2"`, which is faster and knows only English, or any
            model that fastembed lists.

    Raises:
        ImportError: The `semantic` extra is not installed.
    """

    def __init__(self, model: str = _MULTILINGUAL) -> None:
        needs_extra("semantic", "fastembed")
        self.model = model

    @property
    def baseline_similarity(self) -> float:
        """The cosine that the model gives unrelated texts. `min_similarity` counts from there."""
        return _MULTILINGUAL_BASELINE if self.model == _MULTILINGUAL else 0.0

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        if self.model == _MULTILINGUAL:
            return [self._multilingual.embed(text) for text in texts]
        order = sorted(range(len(texts)), key=lambda at: len(texts[at]))
        vectors = self._encoder.passage_embed([texts[at] for at in order], batch_size=_BATCH)
        by_place = dict(zip(order, vectors, strict=True))
        return [by_place[at].tolist() for at in range(len(texts))]

    def embed_query(self, text: str) -> list[float]:
        if self.model == _MULTILINGUAL:
            return self._multilingual.embed(text)
        (vector,) = self._encoder.query_embed(text)
        return vector.tolist()

    @cached_property
    def _multilingual(self) -> "Encoder":
        from .encoder import Encoder

        return Encoder(self.model, home_folder() / "models")

    @cached_property
    def _encoder(self) -> "TextEmbedding":
        from fastembed import TextEmbedding
        from fastembed.common.model_description import ModelSource, PoolingType

        if all(known["model"] != _SMALL_ENGLISH for known in TextEmbedding.list_supported_models()):
            TextEmbedding.add_custom_model(
                _SMALL_ENGLISH,
                pooling=PoolingType.MEAN,
                normalization=True,
                sources=ModelSource(hf=_SMALL_ENGLISH),
                dim=384,
            )
        return TextEmbedding(self.model, cache_dir=str(home_folder() / "models"))
