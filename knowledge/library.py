"""The user's documents, ready to search."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Self

from .index import KeywordIndex
from .passages import Passage, split_document
from .questions import find_keywords
from .reading import FORMATS, Document, Skipped, as_document, read_paths
from .selection import SourceNames, StrPath


class Library:
    """Markdown and text files, in English or Chinese, indexed by keyword.

    `paths` is a file or a folder, or several. Hidden files and folders inside them are left out,
    and files that cannot be read are listed in `skipped`. Raises `FileNotFoundError` for a
    missing path, and `ValueError` if no document can be read.
    """

    skipped: list[dict[str, str]]
    """`{source, reason}` for each file that gave no text."""

    def __init__(self, paths: StrPath | Iterable[StrPath]) -> None:
        given = [paths] if isinstance(paths, str | os.PathLike) else paths
        if isinstance(given, Mapping):
            raise TypeError("Library takes paths: for {title: text}, use Library.from_texts.")
        names = [os.fspath(path) for path in given]
        if not names or not all(names):
            raise ValueError("No path was given: name a file or a folder of documents.")
        self._load(
            read_paths([Path(os.path.expanduser(name)) for name in names]),
            if_empty=f"No readable document in {', '.join(names)}: add {FORMATS} files with text",
        )

    @classmethod
    def from_texts(cls, texts: Mapping[str, str]) -> Self:
        """A library of `{title: text}`. Each title is the `source` of its passages."""
        if not isinstance(texts, Mapping) or not all(
            isinstance(part, str) for item in texts.items() for part in item
        ):
            raise TypeError("Library.from_texts takes a dict of strings: {title: text}.")
        library = cls.__new__(cls)
        library._load(
            (as_document(title, title, text) for title, text in texts.items()),
            if_empty="No readable document: give at least one title with some text",
        )
        return library

    def search(
        self, query: str, k: int = 5, *, sources: Iterable[StrPath] | None = None
    ) -> list[Passage]:
        """Up to `k` passages that share a keyword with the query, best first."""
        if not isinstance(query, str):
            raise TypeError(f"The query must be text, not {type(query).__name__}.")
        if not isinstance(k, int) or k < 1:
            raise ValueError(f"k must be a whole number of at least 1, not {k!r}.")
        keywords = find_keywords(query, self._index.respell)
        within = None
        if sources is not None:
            within = SourceNames([found.source for found in self._documents], True).select(sources)
        return self._index.search(keywords.wanted_terms, keywords.helpful_terms, k, within)

    def documents(self) -> list[dict[str, str]]:
        """`{source, text}` for each document that was read."""
        return [{"source": found.source, "text": found.text} for found in self._documents]

    def _load(self, readings: Iterable[Document | Skipped], if_empty: str) -> None:
        self._documents: list[Document] = []
        self.skipped = []
        for reading in readings:
            if isinstance(reading, Document):
                self._documents.append(reading)
            else:
                self.skipped.append({"source": reading.source, "reason": reading.reason})
        if not self._documents:
            causes = [f". Skipped {skip['source']} ({skip['reason']})" for skip in self.skipped[:1]]
            raise ValueError(f"{if_empty}{''.join(causes)}.")
        self._index = KeywordIndex(
            passage for document in self._documents for passage in split_document(document)
        )
