"""A natural language inference model that runs locally and judges paraphrases."""

from functools import cached_property
from threading import Lock
from typing import Any

from ...state.extras import needs_extra
from ..text.layout import find_sentences
from ..text.terms import CJK_CHARACTER, index_terms

_DEFAULT_MODEL = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
_PREMISE_SENTENCES = (2, 5)
# A batch is padded to its longest text, so on a CPU one text at a time is faster.
_BATCH = 1


class LocalEntailment:
    """An `Entailment` that runs locally, for `check_claims` and `research`.

    The model is downloaded into the Hugging Face cache on first use.

    Args:
        model: The name or folder of a natural language inference model. The default is English.

    Raises:
        ImportError: The `local` extra is not installed.
    """

    def __init__(self, model: str = _DEFAULT_MODEL) -> None:
        needs_extra("local", "sentence_transformers")
        self.model = model
        self._lock = Lock()  # The model's tokenizer is not thread-safe.

    def __call__(self, claim: str, passage: str) -> float | None:
        """Score the claim from 0 to 1. The default model returns None for Chinese text."""
        if self.model == _DEFAULT_MODEL and CJK_CHARACTER.search(claim + passage[:200]):
            return None
        premises = _premises(claim, passage)
        if not premises:
            return 0
        with self._lock:
            pairs = [(premise, claim) for premise in premises]
            scores = self._encoder.predict(
                pairs, batch_size=_BATCH, apply_softmax=True, show_progress_bar=False
            )
            return float(scores[:, self._entailment_label].max())

    @cached_property
    def _encoder(self) -> Any:
        from sentence_transformers import CrossEncoder  # pyright: ignore[reportMissingImports]

        # Half precision, which some models are stored in, is many times slower on a CPU.
        return CrossEncoder(self.model, model_kwargs={"dtype": "float32"})

    @cached_property
    def _entailment_label(self) -> int:
        labels = getattr(self._encoder.config, "id2label", {})
        places = [at for at, label in labels.items() if label.lower() == "entailment"]
        if not places:
            raise ValueError(f"{self.model} is no entailment model: its labels are {labels}.")
        return places[0]


def _premises(claim: str, passage: str) -> list[str]:
    """Pick the sentences closest to the claim, since such models are trained on short texts."""
    terms = set(index_terms(claim))
    sentences = [sentence.text for sentence in find_sentences(passage)]
    shared = [len(terms.intersection(index_terms(sentence))) for sentence in sentences]
    closest = sorted(range(len(sentences)), key=lambda at: -shared[at])
    premises = (" ".join(sentences[at] for at in sorted(closest[:n])) for n in _PREMISE_SENTENCES)
    return [premise for premise in dict.fromkeys(premises) if premise]
