"""`Library`, the user's documents, indexed for search."""

import math
import os
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from typing_extensions import TypedDict

from ...state.home import home_folder
from ..loaders.custom import Reader, is_users_reader, parts_by_source
from ..loaders.document import Part, plain_part
from ..loaders.files import find_files
from ..loaders.registry import formats_with
from ..text.questions import find_keywords
from .indexing import index_files, index_parts
from .manifest import Entry
from .passages import Passage
from .reading import Progress, ReadOptions
from .source_filter import SourceNames, StrPath
from .storage import index_folder

if TYPE_CHECKING:
    from langchain_core.embeddings import Embeddings

_MIN_SIMILARITY = 0.2
READ_TIMEOUT = 300


class DocumentText(TypedDict):
    """The whole `text` of a document. `source` is the file's path, or the title of the text."""

    source: str
    text: str


class SkippedFile(TypedDict):
    """A file (`source`) that was not read, or not read in full, and the `reason`."""

    source: str
    reason: str


class Library:
    """Documents in English or Chinese, such as PDF, Office, HTML and text, indexed for search.

    Args:
        paths: A file or folder, or several. Hidden files and folders inside them are ignored.
        readers: A `Reader` for each suffix to add or override, such as `{".log": read_log}`.
        embeddings: A LangChain `Embeddings`, with which a search also matches by meaning.
        min_similarity: The lowest cosine similarity that counts as a match by meaning.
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
        _check_embeddings(embeddings, min_similarity)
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
        self._embed(embeddings, min_similarity, folder, progress)

    @classmethod
    def from_texts(
        cls,
        texts: Mapping[str, str],
        *,
        embeddings: "Embeddings | None" = None,
        min_similarity: float = _MIN_SIMILARITY,
    ) -> Self:
        """Build a library in memory, from strings instead of files.

        Args:
            texts: `{title: text}`, in Markdown or plain text. A title is its passages' `source`.
            embeddings: A LangChain `Embeddings`, with which a search also matches by meaning.
            min_similarity: The lowest cosine similarity that counts as a match by meaning.

        Raises:
            TypeError: `texts` is not a dict of strings.
            ValueError: Every text is empty.
        """
        is_dict = isinstance(texts, Mapping)
        if not is_dict or not all(isinstance(part, str) for part in (*texts, *texts.values())):
            raise TypeError("Library.from_texts takes a dict of strings: {title: text}.")
        documents = {title: (title, [plain_part(text)]) for title, text in texts.items()}
        if_empty = "No readable document: give at least one title with some text"
        return cls._in_memory(documents, if_empty, embeddings, min_similarity, are_files=False)

    @classmethod
    def from_documents(
        cls,
        documents: Iterable[Any],
        *,
        embeddings: "Embeddings | None" = None,
        min_similarity: float = _MIN_SIMILARITY,
    ) -> Self:
        """Build a library in memory, from LangChain `Document`s such as a loader returns.

        Args:
            documents: Any objects with `page_content` and `metadata`. Those with the same
                `metadata["source"]` are the pages or sections of one document, and are cited as a
                `Reader`'s are. One without a source is named by its position, as `document 3`.
            embeddings: A LangChain `Embeddings`, with which a search also matches by meaning.
            min_similarity: The lowest cosine similarity that counts as a match by meaning.

        Raises:
            TypeError: `documents` holds something else.
            ValueError: There is no text in any of them.
        """
        titled = {s: (_title_of(s), parts) for s, parts in parts_by_source(documents).items()}
        if_empty = "No readable document: give at least one Document with some text"
        return cls._in_memory(titled, if_empty, embeddings, min_similarity, are_files=True)

    @classmethod
    def _in_memory(
        cls,
        documents: Mapping[str, tuple[str, Sequence[Part]]],
        if_empty: str,
        embeddings: "Embeddings | None",
        min_similarity: float,
        *,
        are_files: bool,
    ) -> Self:
        _check_embeddings(embeddings, min_similarity)
        library = cls.__new__(cls)
        library._index, manifest = index_parts(documents)
        library._are_files = are_files
        library._record_skipped(list(manifest.items()), if_empty)
        library._embed(embeddings, min_similarity, None, _no_progress)
        return library

    def search(
        self, query: str, k: int = 5, *, sources: StrPath | Iterable[StrPath] | None = None
    ) -> list[Passage]:
        """Find the passages that match a query by keyword, or by meaning if there are embeddings.

        Args:
            query: A question or some keywords.
            k: The most passages to return.
            sources: Search only these files, folders, file names or titles.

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
        keywords = find_keywords(query, self._index.respell)
        if self._semantic is None or not keywords.subject:
            return self._index.best(self._index.find(keywords, k, within), k)
        return self._index.best(self._semantic.find(query, keywords, k, within), k)

    def documents(self) -> list[DocumentText]:
        """Return `{source, text}` for each document that was read, with its whole text."""
        return [{"source": source, "text": text} for source, text in self._index.whole_texts()]

    @cached_property
    def _names(self) -> SourceNames:
        return SourceNames(self._index.sources, self._are_files)

    def _record_skipped(self, entries: list[tuple[str, Entry]], if_empty: str) -> None:
        self.skipped = [{"source": s, "reason": e.skip_reason} for s, e in entries if e.skip_reason]
        self.partly_read = [{"source": s, "reason": e.warning} for s, e in entries if e.warning]
        if not self._index.sources:
            causes = [f". Skipped {skip['source']} ({skip['reason']})" for skip in self.skipped[:3]]
            raise ValueError(f"{if_empty}{''.join(causes)}.")

    def _embed(
        self, model: "Embeddings | None", threshold: float, folder: Path | None, progress: Progress
    ) -> None:
        self._semantic = None
        if model is not None:
            from .semantic import SemanticIndex

            self._semantic = SemanticIndex(self._index, model, threshold, folder, progress)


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


def _check_embeddings(embeddings: object, min_similarity: float) -> None:
    methods = ("embed_documents", "embed_query")
    is_usable = not isinstance(embeddings, type) and all(hasattr(embeddings, m) for m in methods)
    if embeddings is not None and not is_usable:
        raise TypeError("embeddings must be a LangChain Embeddings, such as LocalEmbeddings().")
    if not -1 <= min_similarity <= 1:
        raise ValueError(f"min_similarity is a cosine, from -1 to 1, not {min_similarity!r}.")
