"""Run an XLM-RoBERTa embedding model with numpy, which spares users the gigabytes of PyTorch."""

import json
import math
from pathlib import Path
from typing import Any

import numpy as np
from huggingface_hub import hf_hub_download, try_to_load_from_cache
from numpy.typing import NDArray
from tokenizers import Tokenizer

Matrix = NDArray[np.float32]

_FILES = ("config.json", "tokenizer.json", "model.safetensors")
_MOST_TOKENS = 512
_WORDS = "embeddings.word_embeddings.weight"
# numpy has no bfloat16, so such numbers are read as the integers with the same bits.
_STORED_AS = {"F32": "<f4", "F16": "<f2", "BF16": "<u2"}


class Encoder:
    """A model on Hugging Face, kept in `cache`. Any number of threads can share it."""

    def __init__(self, name: str, cache: Path) -> None:
        config, tokenizer, weights = (_fetch(name, file, cache) for file in _FILES)
        self._config = json.loads(config.read_bytes())
        self._tokenizer = Tokenizer.from_file(str(tokenizer))
        self._tokenizer.enable_truncation(_MOST_TOKENS)
        self._tokenizer.no_padding()
        stored = _map_tensors(weights)
        # The vocabulary is most of the model, so it stays on disk and is read a row at a time.
        self._words = stored.pop(_WORDS)
        self._weights = {key: _as_floats(tensor) for key, tensor in stored.items()}
        self._first_position = self._config["pad_token_id"] + 1

    def embed(self, text: str) -> list[float]:
        """Return the first token's vector, in which the model sums a text up, at unit length."""
        vector = self._states(text)[0]
        return (vector / np.linalg.norm(vector)).tolist()

    def _states(self, text: str) -> Matrix:
        # The tokenizer rejects the lone surrogates that a command's arguments can have.
        tokens = self._tokenizer.encode(text.encode(errors="replace").decode()).ids
        positions = self._weights["embeddings.position_embeddings.weight"][self._first_position :]
        states = _as_floats(self._words[tokens]) + positions[: len(tokens)]
        states += self._weights["embeddings.token_type_embeddings.weight"][0]
        states = self._normalize(states, "embeddings")
        for number in range(self._config["num_hidden_layers"]):
            layer = f"encoder.layer.{number}"
            attended = self._attend(states, f"{layer}.attention.self")
            states = self._add_output(states, attended, f"{layer}.attention.output")
            widened = _gelu(self._project(states, f"{layer}.intermediate.dense"))
            states = self._add_output(states, widened, f"{layer}.output")
        return states

    def _attend(self, states: Matrix, name: str) -> Matrix:
        by_head = (len(states), self._config["num_attention_heads"], -1)
        queries, keys, values = (
            self._project(states, f"{name}.{part}").reshape(by_head).swapaxes(0, 1)
            for part in ("query", "key", "value")
        )
        scores = (queries / math.sqrt(keys.shape[-1])) @ keys.swapaxes(1, 2)
        scores -= scores.max(axis=-1, keepdims=True)
        np.exp(scores, out=scores)
        mixed = (scores @ values) / scores.sum(axis=-1, keepdims=True)
        return mixed.swapaxes(0, 1).reshape(states.shape)

    def _add_output(self, states: Matrix, change: Matrix, name: str) -> Matrix:
        return self._normalize(states + self._project(change, f"{name}.dense"), name)

    def _project(self, states: Matrix, name: str) -> Matrix:
        projected = states @ self._weights[f"{name}.weight"].T
        projected += self._weights[f"{name}.bias"]
        return projected

    def _normalize(self, states: Matrix, name: str) -> Matrix:
        spread = np.sqrt(states.var(axis=-1, keepdims=True) + self._config["layer_norm_eps"])
        scaled = (states - states.mean(axis=-1, keepdims=True)) / spread
        weight, bias = (self._weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        return scaled * weight + bias


def _fetch(name: str, file: str, cache: Path) -> Path:
    """Download a file only if it is missing, so that later runs need no network."""
    if isinstance(stored := try_to_load_from_cache(name, file, cache_dir=cache), str):
        return Path(stored)
    try:
        return Path(hf_hub_download(name, file, cache_dir=cache))
    except OSError as error:
        raise OSError(f"The model {name} could not be downloaded into {cache}: {error}") from error


def _gelu(values: Matrix) -> Matrix:
    """This is the usual approximation by tanh, worked in place because the matrix is large."""
    gate = values * values
    gate *= 0.044715 * math.sqrt(2 / math.pi)
    gate += math.sqrt(2 / math.pi)
    gate *= values
    np.tanh(gate, out=gate)
    gate += 1
    gate *= values
    gate /= 2
    return gate


def _map_tensors(path: Path) -> dict[str, NDArray[Any]]:
    """Map a safetensors file, which is a header's length, the header in JSON, and the numbers."""
    content = np.asarray(np.memmap(path, np.uint8, "r"))
    start = 8 + int.from_bytes(content[:8].tobytes(), "little")
    return {
        name: content[start:][slice(*about["data_offsets"])]
        .view(_STORED_AS[about["dtype"]])
        .reshape(about["shape"])
        for name, about in json.loads(content[8:start].tobytes()).items()
        if about.get("dtype") in _STORED_AS
    }


def _as_floats(tensor: NDArray[Any]) -> Matrix:
    if tensor.dtype == np.uint16:
        return (tensor.astype(np.uint32) << 16).view(np.float32)
    return tensor.astype(np.float32)
