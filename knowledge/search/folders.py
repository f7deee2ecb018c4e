"""Keep a library's documents in step with the files that they were read from."""

import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from threading import BoundedSemaphore, Lock
from typing import Any

from ...state.home import home_path
from ..loaders.custom import Reader, is_users_reader
from ..loaders.files import File, find_files
from ..loaders.registry import formats_with
from .cores import usable_cores
from .documents import Document
from .holdings import Holdings, Version
from .indexing import FileIndex
from .limits import DocumentLimit
from .manifest import Entry
from .metadata import Metadata, plain_metadata
from .reading import Progress, ReadingPool, ReadOptions, no_progress
from .records import Reading
from .shard import Shard
from .source_filter import full_path

MetadataOf = Callable[[Path], Mapping[str, Any] | None]

_Listing = list[tuple[File, Document]]


class Folders:
    """The files under a library's paths, and any others that were added to it."""

    def __init__(
        self,
        holdings: Holdings,
        paths: Sequence[Path],
        timeout: float,
        *,
        readers: Mapping[str, Reader] | None = None,
        metadata: MetadataOf | None = None,
        progress: Progress | None = None,
        keep_index: bool = False,
    ) -> None:
        if not (metadata is None or callable(metadata)):
            raise TypeError(
                "metadata must be a function that takes a file's path and gives a dict."
            )
        self._holdings, self._paths, self._metadata_of = holdings, paths, metadata
        self._real_paths = [Path(os.path.realpath(path)) for path in paths]
        self.formats = formats_with({} if readers is None else readers)
        users = {suffix for suffix, known in self.formats.items() if is_users_reader(known.reader)}
        self._options = ReadOptions(users, timeout, progress or no_progress)
        self._index = FileIndex(paths if keep_index else None) if paths else None
        self._may_vanish = {path for path in paths if path.is_file()}
        self._removed: dict[str, str] = {}  # Each of these files is left out until it changes.
        self._refreshing = Lock()
        self._removed_meanwhile: set[str] = set()
        # A user's reader need not be thread-safe.
        self._reading = BoundedSemaphore(1 if users else usable_cores() + 1)

    def add(self, path: Path, given: Metadata | None) -> None:
        holdings, inside = self._holdings, self._under_a_path(path)
        file = File(str(inside or path))
        document = self._described(file, holdings.named(file.key), given, is_under=bool(inside))
        holdings.check_write(document)
        if inside and given:
            # The file belongs to whoever the library's own function says, whatever is claimed.
            own = self._described(file, None, None, is_under=True).metadata
            holdings.check_write(replace(document, metadata=given | own))
        if path.is_dir():
            raise ValueError(f"{path} is a folder, and add_file takes one file.")
        (file,) = find_files([inside or path], set(), self.formats)
        (version,) = self._read([(file, document)], no_progress)
        if reason := version[1].skip_reason:
            raise ValueError(f"{file.source} cannot be read ({reason}).")
        ((document, reading),) = holdings.prepared([version])
        with holdings.changing():
            holdings.check_write(document)
            holdings.put(document, reading)
            self._removed.pop(document.key, None)

    def leave_out(self, document: Document) -> None:
        """Keep `refresh` from bringing back the file of a document that is being removed."""
        if self._refreshing.locked():
            self._removed_meanwhile.add(document.key)
        if document.path and os.path.isfile(document.file or document.path):
            (file,) = find_files([Path(document.file or document.path)], set(), self.formats)
            self._removed[document.key] = file.stamp

    def refresh(self, limits: Sequence[DocumentLimit]) -> None:
        holdings = self._holdings
        with self._refreshing:
            with holdings.changing():
                before, self._removed_meanwhile = dict(holdings.documents), set()
            under, elsewhere = self._listing(before)
            # The index of the paths can only be replaced whole, with what a limit hides.
            index = None if limits else self._index
            shard, indexed = self._indexed(index, under, before) if index else (None, [])
            one_by_one = [
                (file, document)
                for file, document in self._wanted(
                    elsewhere if index else under + elsewhere, before
                )
                if holdings.allows(limits, before.get(file.key), document)
            ]
            versions = [*((one, None) for one in indexed), *self._updated(one_by_one, before)]
            kept = {document.key for document, _ in versions}
            listed = {file.key for file, _ in (*under, *elsewhere)}
            with holdings.changing():
                # What was added or removed in the meantime is newer than this listing.
                newer = self._removed_meanwhile | {
                    k for k in (*before, *kept) if holdings.documents.get(k) is not before.get(k)
                }
                for key, old in before.items():
                    if (
                        old.file
                        and key not in kept
                        and key not in newer
                        and holdings.allows(limits, old)
                    ):
                        holdings.drop(old)
                for document, reading in versions:
                    named = holdings.named(document.source)
                    is_free = named is None or named.key == document.key
                    if is_free and document.key not in newer:
                        holdings.put(document, reading)
                if shard:
                    holdings.use_files(shard)
                    holdings.reorder([file.key for file, _ in under])
                    for key in self._removed.keys() - listed - newer:
                        del self._removed[key]

    def _listing(self, before: Mapping[str, Document]) -> tuple[_Listing, _Listing]:
        """List the files under the paths, and then the added ones that are still there."""
        ours = {os.path.realpath(home_path() / name) for name in ("", "indexes", "models")}
        # A folder that is missing may only be unmounted, so that is an error and empties nothing.
        gone = {path for path in self._may_vanish if not self._from_here(path).exists()}
        paths = (self._from_here(path) for path in self._paths if path not in gone)
        under = find_files(paths, ours, self.formats)
        keys = {file.key for file in under}
        added = (Path(one.file) for one in before.values() if one.file and one.key not in keys)
        elsewhere = find_files(filter(Path.is_file, added), ours, self.formats)

        def described(files: list[File], *, is_under: bool) -> _Listing:
            earlier = (before.get(file.key) for file in files)
            return [
                (file, self._described(file, old, old and old.given, is_under=is_under))
                for file, old in zip(files, earlier, strict=True)
            ]

        return described(under, is_under=True), described(elsewhere, is_under=False)

    def _wanted(self, listing: _Listing, before: Mapping[str, Document]) -> _Listing:
        """Leave out what was removed, and what a text has replaced."""
        return [
            (file, document)
            for file, document in listing
            for old in [before.get(file.key)]
            if self._removed.get(file.key) != file.stamp and (old is None or old.file)
        ]

    def _indexed(
        self, index: FileIndex, listing: _Listing, before: Mapping[str, Document]
    ) -> tuple[Shard, list[Document]]:
        with self._reading:
            searcher, manifest = index.update((file for file, _ in listing), self._options)
        keys = [file.key for file, _ in listing if manifest.get(file.key, Entry()).passages]
        embedded = {}
        if embedder := self._holdings.models.embedder:
            known = [one.embedded for one in before.values() if one.file and one.embedded]
            embedded = embedder.of_index(
                searcher, keys, known, index.folder, self._options.progress
            )
        documents = [
            replace(document, entry=entry, is_in_memory=False, embedded=embedded.get(file.key))
            for file, document in self._wanted(listing, before)
            for entry in [manifest.get(file.key, Entry(skip_reason=file.skip_reason))]
        ]
        return Shard(searcher, frozenset(keys)), documents

    def _updated(
        self, listing: _Listing, before: Mapping[str, Document]
    ) -> list[tuple[Document, Reading | None]]:
        """Read the files that have changed into memory. The others only get new metadata."""
        changed: _Listing = []
        same: list[tuple[Document, Reading | None]] = []
        for file, document in listing:
            old = before.get(file.key)
            if old and file.stamp and not old.entry.is_due(file.stamp, self._options.timeout):
                same.append((replace(old, metadata=document.metadata), None))
            else:
                changed.append((file, document))
        progress = self._options.progress
        return [*same, *self._holdings.prepared(self._read(changed, progress), progress)]

    def _read(self, listing: _Listing, progress: Progress) -> list[Version]:
        options = replace(self._options, progress=progress)
        readable = (file for file, _ in listing if not file.skip_reason)
        with self._reading, closing(ReadingPool(readable, options)) as pool:
            readings = {file.key: reading for file, reading in pool}
        return [
            (
                replace(document, entry=Entry(file.stamp, timeout=options.timeout)),
                readings.get(file.key) or Reading(skip_reason=file.skip_reason),
            )
            for file, document in listing
        ]

    def _described(
        self, file: File, old: Document | None, given: Metadata | None, *, is_under: bool
    ) -> Document:
        """A file keeps the name that it has in the library, however its path is written."""
        metadata: Metadata = {}
        if self._metadata_of and (is_under or given is None):
            found = self._metadata_of(Path(old.source if old and not is_under else file.path))
            metadata = plain_metadata({} if found is None else found, "What metadata returns")
        source, absolute = old.source if old else file.source, os.path.abspath(file.path)
        metadata |= given or {}
        return Document(file.key, source, full_path(file.key), metadata, file=absolute, given=given)

    def _under_a_path(self, file: Path) -> Path | None:
        """Write a file's path as a listing would, so that a refresh or a restart finds it again."""
        real = Path(os.path.realpath(file.parent), file.name)
        for path, real_path in zip(self._paths, self._real_paths, strict=True):
            if real.is_relative_to(real_path):
                return self._from_here(path) / real.relative_to(real_path)
        return None

    def _from_here(self, path: Path) -> Path:
        opened_in = self._holdings.roots.working_folder
        return path if os.getcwd() == opened_in else Path(opened_in, path)
