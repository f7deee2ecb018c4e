"""Passages' embeddings, kept so that none is paid for twice."""

import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray

from .indexing import Progress

if TYPE_CHECKING:
    from langchain_core.embeddings import Embeddings

Vectors = NDArray[np.float32]

_BATCH = 64
_PROBE = "Which model gave these vectors? 0123456789"
_SAME_MODEL = 0.999


def unit_vectors(given: Sequence[Sequence[float]]) -> Vectors:
    vectors = np.asarray(given, dtype=np.float32)
    if vectors.ndim != 2 or not vectors.size or not np.isfinite(vectors).all():
        raise ValueError("The embeddings must give a list of finite numbers for each text.")
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return (vectors / np.where(lengths, lengths, 1)).astype(np.float32)


def vectors_of(
    digests: Sequence[int],
    text_of: Callable[[int], str],
    embeddings: "Embeddings",
    folder: Path | None,
    progress: Progress,
) -> Vectors:
    """A row for each of the distinct digests, embedding only those that `folder` lacks."""

    def fill(path: Path | str) -> Vectors:
        with closing(sqlite3.connect(path)) as store:
            width = _prepare(store, embeddings)
            return _fill(store, width, digests, text_of, embeddings, progress)

    if folder is None:
        return fill(":memory:")
    path = folder / f"vectors-{_name_of(embeddings)}.sqlite"
    with FileLock(path.with_suffix(".lock")):
        try:
            return fill(path)
        except sqlite3.DatabaseError as error:
            if getattr(error, "sqlite_errorname", "") not in ("SQLITE_NOTADB", "SQLITE_CORRUPT"):
                raise
            path.unlink()
            return fill(path)


def _name_of(embeddings: "Embeddings") -> str:
    about = (getattr(embeddings, name, None) for name in ("model", "model_name", "model_id"))
    names = [type(embeddings).__qualname__, *(name for name in about if isinstance(name, str))]
    return sha256("\0".join(names).encode()).hexdigest()[:16]


def _prepare(store: sqlite3.Connection, embeddings: "Embeddings") -> int:
    """The vectors' width. A name may hide another model, so its answer to a probe is compared."""
    (probe,) = unit_vectors([embeddings.embed_query(_PROBE)])
    with store:
        store.execute("CREATE TABLE IF NOT EXISTS probe (vector BLOB)")
        store.execute("CREATE TABLE IF NOT EXISTS vectors (digest INTEGER UNIQUE, vector BLOB)")
        (stored,) = store.execute("SELECT vector FROM probe").fetchone() or (b"",)
        known = np.frombuffer(stored, np.float32)
        is_same = known.shape == probe.shape and (
            known @ probe >= _SAME_MODEL or np.array_equal(known, probe)
        )
        if not is_same:
            store.execute("DELETE FROM vectors")
            store.execute("DELETE FROM probe")
            store.execute("INSERT INTO probe VALUES (?)", [probe.tobytes()])
    return len(probe)


def _fill(
    store: sqlite3.Connection,
    width: int,
    digests: Sequence[int],
    text_of: Callable[[int], str],
    embeddings: "Embeddings",
    progress: Progress,
) -> Vectors:
    vectors = np.empty((len(digests), width), np.float32)
    rows_to_fill = {digest: row for row, digest in enumerate(digests)}
    unused: list[tuple[int]] = []
    for digest, vector in store.execute("SELECT digest, vector FROM vectors"):
        if digest in rows_to_fill:
            vectors[rows_to_fill.pop(digest)] = np.frombuffer(vector, np.float32)
        else:
            unused.append((digest,))
    with store:
        store.executemany("DELETE FROM vectors WHERE digest = ?", unused)
    missing = list(rows_to_fill)
    for done in range(0, len(missing), _BATCH):
        progress("embedding", done, len(missing))
        batch = missing[done : done + _BATCH]
        made = unit_vectors(embeddings.embed_documents([text_of(digest) for digest in batch]))
        if made.shape != (len(batch), width):
            raise ValueError(
                f"The embeddings gave {len(made)} vectors of {made.shape[1]} numbers, "
                f"not {len(batch)} of {width}: one for each text, as wide as a query's."
            )
        vectors[[rows_to_fill[digest] for digest in batch]] = made
        with store:
            pairs = zip(batch, (vector.tobytes() for vector in made), strict=True)
            store.executemany("INSERT INTO vectors VALUES (?, ?)", pairs)
    if missing:
        progress("embedding", len(missing), len(missing))
    return vectors
