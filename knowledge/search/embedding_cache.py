"""Store passages' embeddings in SQLite, so that no passage is embedded twice."""

import re
import sqlite3
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

import numpy as np
from langchain_core.embeddings import Embeddings
from numpy.typing import NDArray

from .reading import Progress
from .storage import locked

Vectors = NDArray[np.float32]

_BATCH = 64
_BAD_REQUEST = (400, 413, 422)
_TOO_MANY = re.compile(r"batch|too (many (inputs|texts)|large)|at most|larger than", re.IGNORECASE)
_LIMIT = re.compile(r"(?:than|most|maximum\D{0,24}|exceeds?)\s(\d+)", re.IGNORECASE)
_PROBE = "Which model gave these vectors? 0123456789"
_IN_MEMORY = ":memory:"
_SAME_MODEL = 0.999
_DAMAGED = ("SQLITE_NOTADB", "SQLITE_CORRUPT")


def unit_vectors(given: Sequence[Sequence[float]]) -> Vectors:
    vectors = np.asarray(given, dtype=np.float32)
    if vectors.ndim != 2 or not vectors.size or not np.isfinite(vectors).all():
        raise ValueError("The embeddings must give a list of finite numbers for each text.")
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return (vectors / np.where(lengths, lengths, 1)).astype(np.float32)


@dataclass(frozen=True)
class EmbeddingCache:
    embeddings: Embeddings
    text_of: Callable[[int], str]  # This gives the text of the passage with a given digest.
    progress: Progress
    known: Mapping[int, Vectors]  # These vectors, by digest, are at hand already.
    width: int | None  # This is known once the model has been probed.

    def vectors(self, digests: Sequence[int], folder: Path | None) -> Vectors:
        """Return a row for each digest, embedding only the passages that `folder` lacks."""
        if folder is None:
            return self._load(_IN_MEMORY, digests)
        path = folder / f"vectors-{_name_of(self.embeddings)}.sqlite"
        with locked(path.with_suffix(".lock")):
            try:
                return self._load(path, digests)
            except sqlite3.DatabaseError as error:
                if getattr(error, "sqlite_errorname", "") not in _DAMAGED:
                    raise
                path.unlink()
                return self._load(path, digests)

    def _load(self, path: Path | str, digests: Sequence[int]) -> Vectors:
        with closing(sqlite3.connect(path)) as store:
            store.execute("CREATE TABLE IF NOT EXISTS vectors (digest INTEGER UNIQUE, vector BLOB)")
            # Only a store on disk can hold the vectors of another model.
            width = (path == _IN_MEMORY and self.width) or _probe(store, self.embeddings)
            vectors = np.empty((len(digests), width), np.float32)
            missing = {digest: row for row, digest in enumerate(digests)}
            unused: list[tuple[int]] = []
            for digest, vector in store.execute("SELECT digest, vector FROM vectors"):
                if digest in missing:
                    vectors[missing.pop(digest)] = np.frombuffer(vector, np.float32)
                else:
                    unused.append((digest,))
            with store:
                store.executemany("DELETE FROM vectors WHERE digest = ?", unused)
                for digest in missing.keys() & self.known.keys():
                    vector = vectors[missing.pop(digest)] = self.known[digest]
                    store.execute("INSERT INTO vectors VALUES (?, ?)", (digest, vector.tobytes()))
            if missing:
                self._embed(store, vectors, missing)
            return vectors

    def _embed(self, store: sqlite3.Connection, vectors: Vectors, rows: dict[int, int]) -> None:
        digests, width = list(rows), vectors.shape[1]
        done, size = 0, _BATCH
        while batch := digests[done : done + size]:
            self.progress("embedding", done, len(digests))
            try:
                given = self.embeddings.embed_documents([*map(self.text_of, batch)])
            except Exception as error:
                if not (size := _smaller_batch(error, len(batch))):
                    raise
                continue
            made = unit_vectors(given)
            if made.shape != (len(batch), width):
                raise ValueError(
                    f"The embeddings gave {len(made)} vectors of {made.shape[1]} numbers, "
                    f"not {len(batch)} of {width}: one for each text, as wide as a query's."
                )
            vectors[[rows[digest] for digest in batch]] = made
            with store:
                entries = zip(batch, (vector.tobytes() for vector in made), strict=True)
                store.executemany("INSERT INTO vectors VALUES (?, ?)", entries)
            done += len(batch)
        self.progress("embedding", len(digests), len(digests))


def _smaller_batch(error: Exception, refused: int) -> int:
    """Return how many texts to try after an endpoint's error, or 0 if fewer would not help."""
    sources = (error, getattr(error, "response", None), error.__cause__)
    given = (getattr(one, name, None) for one in sources for name in ("status_code", "code"))
    status = next((code for code in given if isinstance(code, int)), None)
    if not (status in _BAD_REQUEST if status else _TOO_MANY.search(str(error))):
        return 0
    named = (int(number) for number in _LIMIT.findall(str(error)))
    return max((limit for limit in named if limit < refused), default=refused // 2)


def _name_of(embeddings: Embeddings) -> str:
    about = (getattr(embeddings, name, None) for name in ("model", "model_name", "model_id"))
    names = [type(embeddings).__qualname__, *(name for name in about if isinstance(name, str))]
    return sha256("\0".join(names).encode()).hexdigest()[:16]


def _probe(store: sqlite3.Connection, embeddings: Embeddings) -> int:
    """Return the vectors' width, and empty the store if a probe shows that the model changed."""
    (probe,) = unit_vectors([embeddings.embed_query(_PROBE)])
    with store:
        store.execute("CREATE TABLE IF NOT EXISTS probe (vector BLOB)")
        (stored,) = store.execute("SELECT vector FROM probe").fetchone() or (b"",)
        known = np.frombuffer(stored, np.float32)
        is_close = known.shape == probe.shape and known @ probe >= _SAME_MODEL
        if not (is_close or np.array_equal(known, probe)):
            store.execute("DELETE FROM vectors")
            store.execute("DELETE FROM probe")
            store.execute("INSERT INTO probe VALUES (?)", [probe.tobytes()])
    return len(probe)
