"""`Library`, the user's documents, indexed for search."""

import math
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from typing_extensions import TypedDict

from ...state.home import home_folder
from ..loaders.custom import Reader, is_users_reader, parts_by_source
from ..loaders.document import Part, plain_part
from ..loaders.files import find_files
from ..loaders.registry import formats_with
from .catalog import Catalog
from .identity import Identity
from .indexing import index_files, index_parts
from .manifest import Entry, Manifest
from .passages import Passage
from .reading import Progress, ReadOptions
from .searcher import Searcher
from .sections import Heading, in_section, on_page, outline_of, wholes
from .source_filter import SourceNames, StrPath
from .storage import index_folder

if TYPE_CHECKING:
    from langchain_core.documents import BaseDocumentCompressor
    from langchain_core.embeddings import Embeddings

_MIN_SIMILARITY = 0.2
READ_TIMEOUT = 300


class DocumentText(TypedDict):
    """The whole `text` of a document. `source` is the file's path, or the title of the text."""

    source: str
    text: str


class DocumentIdentity(TypedDict):
    """What a document is, as its name, metadata and first page show. A field may be empty."""

    source: str
    title: str
    subject: str
    """The company, product or party that it is about."""
    kind: str
    """What it calls itself, such as `annual report` or `manual`."""
    date: str
    """A year, a quarter such as `2024 Q2`, or a day in ISO form."""
    version: str
    language: str
    """An ISO 639-1 code."""


class SkippedFile(TypedDict):
    """A file (`source`) that was not read, or not read in full, and the `reason`."""

    source: str
    reason: str


class Library:
    """Documents, such as PDF, Office, HTML and text, indexed for search.

    Args:
        paths: A file or folder, or several. Hidden files and folders inside them are ignored.
        readers: A `Reader` for each suffix to add or override, such as `{".log": read_log}`.
        embeddings: A LangChain `Embeddings`, with which a search also matches by meaning.
        min_similarity: The lowest cosine similarity that counts as a match by meaning.
        reranker: A LangChain `BaseDocumentCompressor`, which reorders each search's best passages.
        keep_index: Store the index under `ROLEGRAPH_HOME`, and read only changed files next time.
        progress: Called as `progress(work, done, total)`. `work` is "reading" or "embedding".
        read_timeout: Skip a file whose reader makes no progress for this many seconds. With `None`
            there is no limit.

    Raises:
        FileNotFoundError: A path does not exist.
        ValueError: No document can be read, or an argument has an impossible value.
        TypeError: An argument has the wrong type.
        OSError: The index cannot be stored.
    """

    skipped: list[SkippedFile]
    """The files that gave no text, such as those that are locked or of an unknown format."""
    partly_read: list[SkippedFile]
    """The files that were read except for a part, such as scanned pages or uncalculated cells."""

    def __init__(
        self,
        paths: StrPath | Iterable[StrPath],
        *,
        readers: Mapping[str, Reader] | None = None,
        embeddings: "Embeddings | None" = None,
        min_similarity: float = _MIN_SIMILARITY,
        reranker: "BaseDocumentCompressor | None" = None,
        keep_index: bool = True,
        progress: Progress | None = None,
        read_timeout: float | None = READ_TIMEOUT,
    ) -> None:
        given = [paths] if isinstance(paths, str | os.PathLike) else paths
        if isinstance(given, Mapping):
            raise TypeError("Library takes paths: for {title: text}, use Library.from_texts.")
        names = [os.fspath(path) for path in given]
        if not names or not all(names):
            raise ValueError("No path was given: name a file or a folder of documents.")
        models = _Models(embeddings, min_similarity, reranker)
        timeout = _checked_timeout(read_timeout)
        formats = formats_with({} if readers is None else readers)
        roots = [Path(os.path.expanduser(name)) for name in names]
        ours = {os.path.realpath(home_folder() / name) for name in ("", "indexes", "models")}
        files = find_files(roots, ours, formats)
        folder = index_folder(roots) if keep_index else None
        progress = progress or _no_progress
        users = {suffix for suffix, known in formats.items() if is_users_reader(known.reader)}
        options = ReadOptions(users, timeout, progress)
        self._index, manifest = index_files(files, roots if keep_index else None, options)
        self._are_files = True
        entries = [(f.source, manifest.get(f.key, Entry(skip_reason=f.skip_reason))) for f in files]
        cure = f"add {', '.join(formats)} files with text"
        self._record_skipped(entries, f"No readable document in {', '.join(names)}: {cure}")
        self._open(manifest, models, folder, progress)

    @classmethod
    def from_texts(
        cls,
        texts: Mapping[str, str],
        *,
        embeddings: "Embeddings | None" = None,
        min_similarity: float = _MIN_SIMILARITY,
        reranker: "BaseDocumentCompressor | None" = None,
    ) -> Self:
        """Build a library in memory, from strings instead of files.

        Args:
            texts: `{title: text}`, in Markdown or plain text. A title is its passages' `source`.
            embeddings: A LangChain `Embeddings`, with which a search also matches by meaning.
            min_similarity: The lowest cosine similarity that counts as a match by meaning.
            reranker: A LangChain `BaseDocumentCompressor`, which reorders the best passages.

        Raises:
            TypeError: `texts` is not a dict of strings.
            ValueError: Every text is empty.
        """
        is_dict = isinstance(texts, Mapping)
        if not is_dict or not all(isinstance(part, str) for part in (*texts, *texts.values())):
            raise TypeError("Library.from_texts takes a dict of strings: {title: text}.")
        documents = {title: (title, [plain_part(text)]) for title, text in texts.items()}
        if_empty = "No readable document: give at least one title with some text"
        models = _Models(embeddings, min_similarity, reranker)
        return cls._in_memory(documents, if_empty, models, are_files=False)

    @classmethod
    def from_documents(
        cls,
        documents: Iterable[Any],
        *,
        embeddings: "Embeddings | None" = None,
        min_similarity: float = _MIN_SIMILARITY,
        reranker: "BaseDocumentCompressor | None" = None,
    ) -> Self:
        """Build a library in memory, from LangChain `Document`s such as a loader returns.

        Args:
            documents: Any objects with `page_content` and `metadata`. Those with the same
                `metadata["source"]` are the pages or sections of one document, and are cited as a
                `Reader`'s are. One without a source is named by its position, as `document 3`.
            embeddings: A LangChain `Embeddings`, with which a search also matches by meaning.
            min_similarity: The lowest cosine similarity that counts as a match by meaning.
            reranker: A LangChain `BaseDocumentCompressor`, which reorders the best passages.

        Raises:
            TypeError: `documents` holds something else.
            ValueError: There is no text in any of them.
        """
        titled = {s: (_title_of(s), parts) for s, parts in parts_by_source(documents).items()}
        if_empty = "No readable document: give at least one Document with some text"
        models = _Models(embeddings, min_similarity, reranker)
        return cls._in_memory(titled, if_empty, models, are_files=True)

    @classmethod
    def _in_memory(
        cls,
        documents: Mapping[str, tuple[str, Sequence[Part]]],
        if_empty: str,
        models: "_Models",
        *,
        are_files: bool,
    ) -> Self:
        library = cls.__new__(cls)
        library._index, manifest = index_parts(documents)
        library._are_files = are_files
        library._record_skipped(list(manifest.items()), if_empty)
        library._open(manifest, models, None, _no_progress)
        return library

    def search(
        self,
        query: str,
        k: int = 5,
        *,
        sources: StrPath | Iterable[StrPath] | None = None,
        question: str = "",
        whole: bool = False,
    ) -> list[Passage]:
        """Find the passages that match a query by keyword, or by meaning if there are embeddings.

        Documents whose subject, date or version the query names are searched first.

        Args:
            query: A question or some keywords.
            k: The most passages to return.
            sources: Search only these files, folders, file names or titles.
            question: What the query is for. Its names and dates count if the query has none.
            whole: Give each passage with the rest of its table, list or listing.

        Returns:
            The passages, best first. The list is empty if nothing matches.

        Raises:
            TypeError: The query is not a string.
            ValueError: `k` is below 1, or `sources` is empty or has a name that matches nothing.
        """
        if not isinstance(query, str):
            raise TypeError(f"The query must be text, not {type(query).__name__}.")
        if not isinstance(k, int) or k < 1:
            raise ValueError(f"k must be a whole number of at least 1, not {k!r}.")
        within = None if sources is None else self._names.keys_of(sources)
        return self._searcher.search(query, k, within, question, whole)

    def catalog(self) -> list[DocumentIdentity]:
        """Return what each document is, whose it is and from when."""
        return [
            {"source": self._index.sources[key], "title": one.title, "subject": one.subject}
            | {"kind": one.kind, "date": one.date, "version": one.version}
            | {"language": one.language}
            for key, one in self._catalog.identities.items()
        ]  # pyright: ignore[reportReturnType]

    def outline(self, source: StrPath) -> list[Heading]:
        """Return a document's headings in order, as `{heading, level, location}`.

        Raises:
            ValueError: `source` does not name exactly one document.
        """
        return outline_of(self._index.cuts(self._key_of(source)))

    def read(
        self, source: StrPath, *, section: str | None = None, page: int | None = None
    ) -> list[Passage]:
        """Return a document's passages in order, without its table of contents and its index.

        Args:
            source: A file's path or name, or a title.
            section: Read only what is under the heading that is most like this.
            page: Read only this page or slide, counted from 1, even if it is a contents page.

        Raises:
            ValueError: `source` does not name exactly one document.
        """
        key = self._key_of(source)
        cuts = self._index.cuts(key)
        cuts = cuts if section is None else in_section(cuts, section)
        cuts = (
            [cut for cut in cuts if not cut.is_navigation] if page is None else on_page(cuts, page)
        )
        return [replace(passage, source=self._index.sources[key]) for passage in wholes(cuts)]

    def documents(self) -> list[DocumentText]:
        """Return `{source, text}` for each document that was read, with its whole text."""
        return [{"source": source, "text": text} for source, text in self._index.whole_texts()]

    @cached_property
    def _names(self) -> SourceNames:
        return SourceNames(self._index.sources, self._are_files)

    def _key_of(self, source: StrPath) -> str:
        first, *others = keys = self._names.keys_of([source])
        if others:
            raise ValueError(f"{source!r} names {len(keys)} documents: give the path of one.")
        return first

    def _record_skipped(self, entries: list[tuple[str, Entry]], if_empty: str) -> None:
        self.skipped = [{"source": s, "reason": e.skip_reason} for s, e in entries if e.skip_reason]
        self.partly_read = [{"source": s, "reason": e.warning} for s, e in entries if e.warning]
        if not self._index.sources:
            causes = [f". Skipped {skip['source']} ({skip['reason']})" for skip in self.skipped[:3]]
            raise ValueError(f"{if_empty}{''.join(causes)}.")

    def _open(
        self, manifest: Manifest, models: "_Models", folder: Path | None, progress: Progress
    ) -> None:
        index, semantic = self._index, None
        if models.embeddings is not None:
            from .semantic import SemanticIndex

            semantic = SemanticIndex(index, models.embeddings, models.threshold, folder, progress)
        self._catalog = Catalog(index, {k: Identity(*manifest[k].identity) for k in index.sources})
        self._searcher = Searcher(index, self._catalog, semantic, models.reranker)


def _no_progress(work: str, done: int, total: int) -> None:
    pass


def _title_of(source: str) -> str:
    """A title is searched with every passage, so a path's folders and suffix are left out."""
    path = Path(source)
    return (path.stem if path.suffix[1:].isalnum() else path.name) or source


def _checked_timeout(seconds: object) -> float:
    if seconds is None:
        return math.inf
    if isinstance(seconds, bool) or not isinstance(seconds, int | float):
        raise TypeError(f"read_timeout is a number of seconds or None, not {seconds!r}.")
    if not seconds > 0:
        raise ValueError(f"read_timeout must be more than 0 seconds, not {seconds!r}.")
    return seconds


@dataclass(frozen=True)
class _Models:
    embeddings: "Embeddings | None"
    threshold: float
    reranker: "BaseDocumentCompressor | None"

    def __post_init__(self) -> None:
        if not _is_none_or_has(self.embeddings, "embed_documents", "embed_query"):
            raise TypeError("embeddings must be a LangChain Embeddings, such as LocalEmbeddings().")
        if not -1 <= self.threshold <= 1:
            raise ValueError(f"min_similarity is a cosine, from -1 to 1, not {self.threshold!r}.")
        if not _is_none_or_has(self.reranker, "compress_documents"):
            raise TypeError(
                "reranker must be a LangChain BaseDocumentCompressor, such as LocalReranker()."
            )


def _is_none_or_has(model: object, *methods: str) -> bool:
    return model is None or (
        not isinstance(model, type) and all(hasattr(model, m) for m in methods)
    )
