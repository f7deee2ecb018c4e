"""The user's documents, ready to search."""

import os
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from ...state.home import home_folder
from ..loaders.files import find_files
from ..loaders.registry import FORMATS
from ..text.questions import find_keywords
from .indexing import Entry, Progress, index_files, index_folder, index_texts
from .passages import Passage
from .selection import SourceNames, StrPath

if TYPE_CHECKING:
    from langchain_core.embeddings import Embeddings

_MIN_SIMILARITY = 0.2


class Library:
    """PDF, Office, HTML, CSV, Markdown and text files, in English or Chinese, indexed for search.

    `paths` is a file or a folder, or several. Hidden files and folders inside them are left out,
    and files that cannot be read are listed in `skipped`. Raises `FileNotFoundError` for a
    missing path, and `ValueError` if no document can be read.

    The index is kept under `ROLEGRAPH_HOME`, unless `keep_index` is false, and only files that
    have changed are read again. With `embeddings`, a search also finds passages by meaning, down
    to a cosine of `min_similarity`. `progress(work, done, total)` is called during long work.
    """

    skipped: list[dict[str, str]]
    """`{source, reason}` for each file that gave no text."""
    partly_read: list[dict[str, str]]
    """`{source, reason}` for each file with scanned pages among those that were read."""

    def __init__(
        self,
        paths: StrPath | Iterable[StrPath],
        *,
        embeddings: "Embeddings | None" = None,
        min_similarity: float = _MIN_SIMILARITY,
        keep_index: bool = True,
        progress: Progress | None = None,
    ) -> None:
        given = [paths] if isinstance(paths, str | os.PathLike) else paths
        if isinstance(given, Mapping):
            raise TypeError("Library takes paths: for {title: text}, use Library.from_texts.")
        names = [os.fspath(path) for path in given]
        if not names or not all(names):
            raise ValueError("No path was given: name a file or a folder of documents.")
        _check_embeddings(embeddings, min_similarity)
        roots = [Path(os.path.expanduser(name)) for name in names]
        ours = {os.path.realpath(home_folder() / name) for name in ("", "indexes", "models")}
        files = find_files(roots, left_out=ours)
        folder = index_folder(roots) if keep_index else None
        progress = progress or _unseen
        readable = (file for file in files if not file.refusal)
        self._index, manifest = index_files(readable, folder, progress)
        self._are_files = True
        self._note(
            [
                (file.source, Entry(refusal=file.refusal) if file.refusal else manifest[file.key])
                for file in files
            ],
            if_empty=f"No readable document in {', '.join(names)}: add {FORMATS} files with text",
        )
        self._embed(embeddings, min_similarity, folder, progress)

    @classmethod
    def from_texts(
        cls,
        texts: Mapping[str, str],
        *,
        embeddings: "Embeddings | None" = None,
        min_similarity: float = _MIN_SIMILARITY,
    ) -> Self:
        """A library of `{title: text}`, in memory. Each title is the `source` of its passages."""
        if not isinstance(texts, Mapping) or not all(
            isinstance(part, str) for item in texts.items() for part in item
        ):
            raise TypeError("Library.from_texts takes a dict of strings: {title: text}.")
        _check_embeddings(embeddings, min_similarity)
        library = cls.__new__(cls)
        library._index, manifest = index_texts(texts)
        library._are_files = False
        library._note(
            list(manifest.items()),
            if_empty="No readable document: give at least one title with some text",
        )
        library._embed(embeddings, min_similarity, None, _unseen)
        return library

    def search(
        self, query: str, k: int = 5, *, sources: StrPath | Iterable[StrPath] | None = None
    ) -> list[Passage]:
        """Up to `k` passages that share a keyword with the query, or its meaning, best first.

        `sources` limits the search to some files, folders, file names or titles.
        """
        if not isinstance(query, str):
            raise TypeError(f"The query must be text, not {type(query).__name__}.")
        if not isinstance(k, int) or k < 1:
            raise ValueError(f"k must be a whole number of at least 1, not {k!r}.")
        within = None if sources is None else self._names.select(sources)
        keywords = find_keywords(query, self._index.respell)
        terms = keywords.wanted_terms, keywords.helpful_terms
        if self._semantic is None or not keywords.subject:
            return self._index.best(self._index.find(*terms, k, within), k)
        return self._index.best(self._semantic.find(query, *terms, k, within), k)

    def documents(self) -> list[dict[str, str]]:
        """`{source, text}` for each document that was read."""
        return [{"source": source, "text": text} for source, text in self._index.whole_texts()]

    @cached_property
    def _names(self) -> SourceNames:
        return SourceNames(self._index.sources, self._are_files)

    def _note(self, entries: list[tuple[str, Entry]], if_empty: str) -> None:
        self.skipped = [
            {"source": source, "reason": entry.refusal}
            for source, entry in entries
            if entry.refusal
        ]
        self.partly_read = [
            {"source": source, "reason": entry.gap} for source, entry in entries if entry.gap
        ]
        if not self._index.sources:
            causes = [f". Skipped {skip['source']} ({skip['reason']})" for skip in self.skipped[:3]]
            raise ValueError(f"{if_empty}{''.join(causes)}.")

    def _embed(
        self,
        embeddings: "Embeddings | None",
        min_similarity: float,
        folder: Path | None,
        progress: Progress,
    ) -> None:
        self._semantic = None
        if embeddings is not None:
            from .semantic import SemanticIndex

            self._semantic = SemanticIndex(
                self._index, embeddings, min_similarity, folder, progress
            )


def _check_embeddings(embeddings: object, min_similarity: float) -> None:
    methods = ("embed_documents", "embed_query")
    is_usable = not isinstance(embeddings, type) and all(hasattr(embeddings, m) for m in methods)
    if embeddings is not None and not is_usable:
        raise TypeError("embeddings must be a LangChain Embeddings, such as LocalEmbeddings().")
    if not -1 <= min_similarity <= 1:
        raise ValueError(f"min_similarity is a cosine, from -1 to 1, not {min_similarity!r}.")


def _unseen(work: str, done: int, total: int) -> None:
    """Progress that nobody watches."""
