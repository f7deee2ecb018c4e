"""`Library`, the user's documents, indexed for search."""

import math
import os
from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from typing_extensions import TypedDict

from ..loaders.custom import Reader
from .catalog import Catalog
from .documents import Document
from .folders import Folders, MetadataOf
from .holdings import Holdings, Version
from .index import KeywordIndex
from .limits import DocumentLimit, limits_in_force
from .metadata import plain_metadata
from .models import SearchModels
from .passages import Cut, Passage
from .reading import Progress
from .searcher import Searcher
from .sections import Heading, in_section, on_page, outline_of, wholes
from .snapshot import Snapshot
from .source_filter import Roots, SourceNames, StrPath
from .texts import read_loaded, read_text

if TYPE_CHECKING:
    from langchain_core.documents import BaseDocumentCompressor
    from langchain_core.embeddings import Embeddings

_MIN_SIMILARITY = 0.2
_LONGEST_SOURCE = 4096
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

    Any number of threads can search and change a library at once. Within `limited_to`, or a run's
    limit, it acts as if it had only the documents that are allowed.

    Args:
        paths: A file or folder, or several, or `[]` to start empty. Hidden files and folders inside
            them are ignored.
        metadata: A function that takes a file's `Path` and returns its metadata, for `where`.
        require_limit: Refuse, with `PermissionError`, to be read while no limit is in force.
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
        ValueError: An argument has an impossible value, or the paths have no readable document.
            With `metadata` or `require_limit`, a library may start on empty folders.
        TypeError: An argument has the wrong type.
        OSError: The index cannot be stored.
    """

    _snapshot: Snapshot | None = None

    def __init__(
        self,
        paths: StrPath | Iterable[StrPath],
        *,
        metadata: MetadataOf | None = None,
        require_limit: bool = False,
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
        if not all(names):
            raise ValueError("No path was given: name a file or a folder of documents.")
        roots = [Path(os.path.expanduser(name)) for name in names]
        models = SearchModels(embeddings, min_similarity, reranker)
        self._require_limit = require_limit
        self._holdings = Holdings(Roots(roots), models)
        self._folders = Folders(
            self._holdings,
            roots,
            _checked_timeout(read_timeout),
            readers=readers,
            metadata=metadata,
            progress=progress,
            keep_index=keep_index,
        )
        # A library outlives the limit within which it happens to be opened.
        self._folders.refresh(())
        if names and not (metadata or require_limit):
            cure = f"add {', '.join(self._folders.formats)} files with text"
            self._require_text(f"No readable document in {', '.join(names)}: {cure}")

    @classmethod
    def from_texts(
        cls,
        texts: Mapping[str, str],
        *,
        embeddings: "Embeddings | None" = None,
        min_similarity: float = _MIN_SIMILARITY,
        reranker: "BaseDocumentCompressor | None" = None,
        require_limit: bool = False,
    ) -> Self:
        """Build a library in memory, from strings instead of files.

        Args:
            texts: `{title: text}`, in Markdown or plain text. A title is its passages' `source`.
            embeddings: A LangChain `Embeddings`, with which a search also matches by meaning.
            min_similarity: The lowest cosine similarity that counts as a match by meaning.
            reranker: A LangChain `BaseDocumentCompressor`, which reorders the best passages.
            require_limit: Refuse, with `PermissionError`, to be read while no limit is in force.

        Raises:
            TypeError: `texts` is not a dict of strings.
            ValueError: Every text is empty.
        """
        is_dict = isinstance(texts, Mapping)
        if not is_dict or not all(isinstance(part, str) for part in (*texts, *texts.values())):
            raise TypeError("Library.from_texts takes a dict of strings: {title: text}.")
        versions = [read_text(Document(title, title), text) for title, text in texts.items()]
        if_empty = "No readable document: give at least one title with some text"
        models = SearchModels(embeddings, min_similarity, reranker)
        return cls._in_memory(versions, if_empty, models, require_limit)

    @classmethod
    def from_documents(
        cls,
        documents: Iterable[Any],
        *,
        embeddings: "Embeddings | None" = None,
        min_similarity: float = _MIN_SIMILARITY,
        reranker: "BaseDocumentCompressor | None" = None,
        require_limit: bool = False,
    ) -> Self:
        """Build a library in memory, from LangChain `Document`s such as a loader returns.

        Args:
            documents: Any objects with `page_content` and `metadata`. Those with the same
                `metadata["source"]` are the pages or sections of one document, and are cited as a
                `Reader`'s are. One without a source is named by its position, as `document 3`.
                Passages keep their metadata, and `where` goes by what a document's parts share.
            embeddings: A LangChain `Embeddings`, with which a search also matches by meaning.
            min_similarity: The lowest cosine similarity that counts as a match by meaning.
            reranker: A LangChain `BaseDocumentCompressor`, which reorders the best passages.
            require_limit: Refuse, with `PermissionError`, to be read while no limit is in force.

        Raises:
            TypeError: `documents` holds something else.
            ValueError: There is no text in any of them.
        """
        if_empty = "No readable document: give at least one Document with some text"
        models = SearchModels(embeddings, min_similarity, reranker)
        return cls._in_memory([*read_loaded(documents)], if_empty, models, require_limit)

    @classmethod
    def _in_memory(
        cls, versions: Sequence[Version], if_empty: str, models: SearchModels, require_limit: bool
    ) -> Self:
        library = cls.__new__(cls)
        library._require_limit = require_limit
        library._holdings = holdings = Holdings(Roots(), models)
        library._folders = Folders(holdings, [], READ_TIMEOUT)
        with holdings.changing():
            for version in holdings.prepared(versions):
                holdings.put(*version)
        library._require_text(if_empty)
        return library

    def add(self, source: StrPath, text: str, metadata: Mapping[str, Any] | None = None) -> None:
        """Add a text, in place of any document with that source. It is kept only in memory.

        Args:
            source: Its title, which its passages have as their `source`.
            text: Markdown or plain text.
            metadata: Data that JSON can hold, for `where` and for its passages' `metadata`.

        Raises:
            ValueError: The source or the text is empty.
            TypeError: An argument has the wrong type.
            PermissionError: The limit in force would hide it, or hides the one that it replaces.
        """
        name, holdings = _name_of(source), self._holdings
        if not isinstance(text, str):
            raise TypeError(f"add takes text, not {type(text).__name__}: for a file, use add_file.")
        document = Document(
            name, name, metadata=plain_metadata({} if metadata is None else metadata)
        )
        if old := holdings.named(name):
            document = replace(document, key=old.key, source=old.source, path=old.path)
        holdings.check_write(document)
        ((document, reading),) = holdings.prepared([read_text(document, text)])
        if reading.skip_reason:
            raise ValueError(f"The text of {name!r} is empty. To take a document out, use remove.")
        with holdings.changing():
            holdings.check_write(document)
            holdings.put(document, reading)

    def add_file(self, path: StrPath, metadata: Mapping[str, Any] | None = None) -> None:
        """Read one file now, in place of any earlier version. `refresh` then follows its changes.

        Args:
            path: A file of any format that the library reads, under its paths or elsewhere.
            metadata: Added to what the library's `metadata` function gives. It is not stored.

        Raises:
            FileNotFoundError: There is no such file.
            ValueError: The file gives no text. The message has the reason, and nothing changes.
            PermissionError: The limit in force would hide it, or hides the one that it replaces.
        """
        given = None if metadata is None else plain_metadata(metadata)
        self._folders.add(Path(os.path.expanduser(_name_of(path))), given)

    def remove(self, source: StrPath) -> None:
        """Take a document out, by its exact source or its file's path. No file is deleted.

        Raises:
            ValueError: There is no such document, or the limit in force hides it.
        """
        name, holdings = _name_of(source), self._holdings
        with holdings.changing():
            document = holdings.named(name)
            if document is None or not holdings.allows(limits_in_force(), document):
                raise ValueError(f"No document in the library has the source {name!r}.")
            self._folders.leave_out(document)
            holdings.drop(document)

    def refresh(self) -> None:
        """Read the files that are new or changed, drop those that are gone, and renew metadata.

        Texts that were added stay. Within a limit, only the documents that it allows change.

        Raises:
            FileNotFoundError: One of the library's folders is missing. Nothing changes.
        """
        self._folders.refresh(limits_in_force())

    @property
    def skipped(self) -> list[SkippedFile]:
        """The files that gave no text, such as those that are locked or of an unknown format."""
        reasons = ((one.source, one.entry.skip_reason) for one in self._visible().documents)
        return [{"source": source, "reason": reason} for source, reason in reasons if reason]

    @property
    def partly_read(self) -> list[SkippedFile]:
        """The files that were read except for a part, such as scanned pages or some formulas."""
        reasons = ((one.source, one.entry.warning) for one in self._visible().documents)
        return [{"source": source, "reason": reason} for source, reason in reasons if reason]

    def search(
        self,
        query: str,
        k: int = 5,
        *,
        sources: StrPath | Iterable[StrPath] | None = None,
        where: Mapping[str, Any] | None = None,
        question: str = "",
        whole: bool = False,
    ) -> list[Passage]:
        """Find the passages that match a query by keyword, or by meaning if there are embeddings.

        Documents whose subject, date or version the query names are searched first.

        Args:
            query: A question or some keywords.
            k: The most passages to return.
            sources: Search only these files, folders, file names or titles.
            where: Search only the documents with this metadata, such as `{"team": "sales"}`.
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
        visible = self._visible()
        within = None if sources is None else visible.names.keys_of(sources)
        if (limit := DocumentLimit.of(where=where)).where:
            visible = visible.within([limit])
        return visible.searcher.search(query, k, within, question, whole)

    def catalog(self) -> list[DocumentIdentity]:
        """Return what each document is, whose it is and from when."""
        return [
            {"source": document.source, "title": one.title, "subject": one.subject}
            | {"kind": one.kind, "date": one.date, "version": one.version}
            | {"language": one.language}
            for document in self._index.documents
            for one in [document.identity]
        ]  # pyright: ignore[reportReturnType]

    def outline(self, source: StrPath) -> list[Heading]:
        """Return a document's headings in order, as `{heading, level, location}`.

        Raises:
            ValueError: `source` does not name exactly one document.
        """
        return outline_of(self._cuts_of(source))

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
        cuts = self._cuts_of(source)
        cuts = cuts if section is None else in_section(cuts, section)
        cuts = (
            [cut for cut in cuts if not cut.is_navigation] if page is None else on_page(cuts, page)
        )
        return wholes(cuts)

    def documents(self) -> list[DocumentText]:
        """Return `{source, text}` for each document that was read, with its whole text."""
        return [{"source": source, "text": text} for source, text in self._index.whole_texts()]

    def _visible(self) -> Snapshot:
        """Return the documents that may be seen now. All reading starts here."""
        if self._snapshot:
            return self._snapshot
        limits = limits_in_force()
        if self._require_limit and not any(s is not None or where for s, where in limits):
            raise PermissionError(
                "This library is read only within a limit, and none is in force. Use limited_to, "
                "or the setting document_limit. A thread that you start needs a limit of its own."
            )
        return self._holdings.snapshot().within(limits)

    def _frozen(self) -> Self:
        """Return a library that goes on showing what this one does now, for work of many calls."""
        frozen = copy(self)
        frozen._snapshot = self._visible()
        return frozen

    @property
    def _index(self) -> KeywordIndex:
        return self._visible().index

    @property
    def _catalog(self) -> Catalog:
        return self._visible().catalog

    @property
    def _searcher(self) -> Searcher:
        return self._visible().searcher

    @property
    def _names(self) -> SourceNames:
        return self._visible().names

    @property
    def _are_files(self) -> bool:
        return any(document.path for document in self._index.documents)

    def _cuts_of(self, source: StrPath) -> list[Cut]:
        visible = self._visible()
        first, *others = keys = visible.names.keys_of([source])
        if others:
            raise ValueError(f"{source!r} names {len(keys)} documents: give the path of one.")
        return visible.index.cuts(first)

    def _require_text(self, otherwise: str) -> None:
        documents = self._holdings.snapshot().documents
        if all(document.entry.skip_reason for document in documents):
            causes = [f". Skipped {one.source} ({one.entry.skip_reason})" for one in documents[:3]]
            raise ValueError(f"{otherwise}{''.join(causes)}.")


def _name_of(source: object) -> str:
    name = os.fspath(source) if isinstance(source, os.PathLike) else source
    if not isinstance(name, str):
        raise TypeError(f"A source is a title or a path, not {type(name).__name__}.")
    if not name.strip() or len(name) > _LONGEST_SOURCE:
        raise ValueError(f"A source must have from 1 to {_LONGEST_SOURCE:,} characters.")
    return name


def _checked_timeout(seconds: object) -> float:
    if seconds is None:
        return math.inf
    if isinstance(seconds, bool) or not isinstance(seconds, int | float):
        raise TypeError(f"read_timeout is a number of seconds or None, not {seconds!r}.")
    if not seconds > 0:
        raise ValueError(f"read_timeout must be more than 0 seconds, not {seconds!r}.")
    return seconds
