"""The documents that a library has now, which change in whole steps while others search them.

The index of a library's paths is shared with other processes, so nothing else is written to it.
What a program adds goes to a second index, in memory, and hides any version in the first.
"""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from threading import RLock

from .documents import Document
from .index_writer import IndexWriter
from .limits import DocumentLimit, allowed_by, limits_in_force
from .manifest import Entry
from .models import SearchModels
from .reading import Progress, no_progress
from .records import Reading
from .schema import open_index
from .shard import Shard
from .snapshot import Snapshot
from .source_filter import Roots, full_path

# A commit takes as long as reading many short texts, so those wait for the next search.
_MOST_UNWRITTEN = 200

Version = tuple[Document, Reading]


class Holdings:
    """Call `put`, `drop`, `reorder` and `use_files` only while `changing`."""

    def __init__(self, roots: Roots, models: SearchModels) -> None:
        self.roots, self.models = roots, models
        self.documents: dict[str, Document] = {}
        self._keys: dict[str, str] = {}
        self._lock = RLock()
        self._snapshot: Snapshot | None = None
        self._files: Shard | None = None
        self._memory = open_index(None)
        self._written: set[str] = set()
        self._unwritten: dict[str, Reading] = {}
        self._backlog = 0
        self._has_deleted = False

    def snapshot(self) -> Snapshot:
        """The first search after some changes makes the next one, so a change need not."""
        if snapshot := self._snapshot:
            return snapshot
        with self._lock:
            snapshot = self._snapshot = self._snapshot or self._new_snapshot()
            return snapshot

    @contextmanager
    def changing(self) -> Iterator[None]:
        """Searches go on with the documents as they were, and then see every change at once."""
        with self._lock:
            try:
                yield
                if self._backlog > _MOST_UNWRITTEN:
                    self._write()
            finally:
                self._snapshot = None

    def named(self, name: str) -> Document | None:
        """Find a document by its exact source or by the path of its file, hidden or not."""
        with self._lock:
            found = self.documents.get(self._keys.get(name, name))
            return found or self.documents.get(self._keys.get(full_path(name), ""))

    def allows(self, limits: Sequence[DocumentLimit], *documents: Document | None) -> bool:
        given = [document for document in documents if document]
        return len(allowed_by(limits, given, self.roots)) == len(given)

    def check_write(self, new: Document) -> None:
        """One error serves for every cause, so that it says as little as it can of other names."""
        with self._lock:
            if not self.allows(limits_in_force(), new, *self._replaced_by(new)):
                raise PermissionError(
                    "This document cannot be added within the limit in force: "
                    "give it a name and metadata that the limit allows."
                )

    def prepared(
        self, readings: Sequence[Version], progress: Progress = no_progress
    ) -> list[Version]:
        """Complete documents with what was read. Embedding is slow, so this holds no lock."""
        embedded = {}
        if embedder := self.models.embedder:
            records = {document.key: reading.records for document, reading in readings}
            earlier = (self.documents.get(key) for key in records)
            known = [one.embedded for one in earlier if one and one.embedded]
            embedded = embedder.of_records(records, known, progress)
        return [
            (replace(one, entry=_entry(one, reading), embedded=embedded.get(one.key)), reading)
            for one, reading in readings
        ]

    def put(self, document: Document, reading: Reading | None = None) -> None:
        """Without a `reading`, its passages are in an index already."""
        for old in self._replaced_by(document):
            self._forget_names(old)
            if old.key != document.key:
                self.drop(old)
        if reading is not None or not document.is_in_memory:
            self._queue(document.key, reading or Reading())
        self.documents[document.key] = document
        self._keys |= dict.fromkeys(_names_of(document), document.key)

    def drop(self, document: Document) -> None:
        self._forget_names(document)
        del self.documents[document.key]
        self._queue(document.key, Reading())

    def reorder(self, first: Sequence[str]) -> None:
        """Order breaks ties, so files get the order that a new library would give them."""
        listed = {key: self.documents[key] for key in first if key in self.documents}
        self.documents = listed | self.documents

    def use_files(self, shard: Shard) -> None:
        self._files = shard

    def _replaced_by(self, new: Document) -> list[Document]:
        keys = dict.fromkeys([new.key, self._keys.get(new.source, new.key)])
        return [self.documents[key] for key in keys if key in self.documents]

    def _forget_names(self, document: Document) -> None:
        for name in _names_of(document):
            if self._keys.get(name) == document.key:
                del self._keys[name]

    def _queue(self, key: str, reading: Reading) -> None:
        if reading.records or key in self._written:
            self._unwritten[key] = reading
            self._backlog += len(reading.records) + 1
        else:
            self._unwritten.pop(key, None)

    def _write(self) -> None:
        outdated = self._written.intersection(self._unwritten)
        with closing(IndexWriter(self._memory)) as writer:
            for key in outdated:
                writer.remove(key)
            for key, reading in self._unwritten.items():
                writer.add(key, reading.records, reading.text)
            writer.commit()
        self._has_deleted |= bool(outdated)
        self._written -= outdated
        self._written.update(key for key, reading in self._unwritten.items() if reading.records)
        self._unwritten, self._backlog = {}, 0

    def _new_snapshot(self) -> Snapshot:
        if self._unwritten:
            self._write()
        documents = list(self.documents.values())
        written = frozenset(self._written)
        shards = [Shard(self._memory.searcher(), written, has_deleted=self._has_deleted)]
        if self._files:
            shards.append(self._files.showing({d.key for d in documents if not d.is_in_memory}))
        return Snapshot(documents, shards, self.roots, self.models)


def _entry(document: Document, reading: Reading) -> Entry:
    return document.entry.after(reading, document.entry.stamp, document.entry.timeout)


def _names_of(document: Document) -> list[str]:
    return [document.source, *filter(None, [document.path])]
