"""Keep a stored index in step with its files, even across crashes and concurrent processes.

A manifest beside the index lists its files. A file is listed without a stamp before the index is
changed, and gets its stamp after the commit, so interrupted work is done again.
"""

import logging
import shutil
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from pathlib import Path

from tantivy import Index, Searcher

from ..loaders.files import File
from .checksums import matches_checksums, record_checksums
from .index_writer import IndexWriter
from .manifest import Entry, Manifest, load_manifest, save_manifest
from .reading import ReadingPool, ReadOptions
from .records import Reading
from .schema import open_index
from .storage import index_folder, opened_folder

# Saving early limits what a crash loses. Later saves are rarer, since each adds a segment to merge.
_FIRST_SAVE_FILES = 500
_LONGEST_UNSAVED_SECONDS = 30

_Files = dict[str, File]  # It is keyed by `File.key`.


class FileIndex:
    """The index of the files under `roots`. It is stored, or kept in memory if that is `None`."""

    def __init__(self, roots: Sequence[Path] | None) -> None:
        self._roots = None if roots is None else [root.absolute() for root in roots]
        self.folder = None if roots is None else index_folder(roots)
        self._in_memory: tuple[Index, Manifest] = (open_index(None), {})

    def update(self, files: Iterable[File], options: ReadOptions) -> tuple[Searcher, Manifest]:
        """Read the files that have changed. Later changes do not reach the searcher."""
        by_key = {file.key: file for file in files if not file.skip_reason}
        if self._roots is None:
            return _update(*self._in_memory, by_key, None, options)
        with opened_folder(self._roots) as folder:
            updated = _update(*_load(folder), by_key, folder, options)
            record_checksums(folder)
            return updated


def _load(folder: Path) -> tuple[Index, Manifest]:
    """Open the stored index, or start an empty one if it is missing or damaged."""
    try:
        manifest = load_manifest(folder)
        if matches_checksums(folder):
            index = open_index(folder / "passages")
            if index.searcher().num_docs >= sum(entry.passages for entry in manifest.values()):
                return index, manifest
    except (KeyError, OSError, TypeError, ValueError):
        pass
    if (folder / "manifest.json").exists():
        logging.getLogger("rolegraph").warning("The index was damaged, and is being rebuilt.")
    (folder / "checksums.json").unlink(missing_ok=True)
    (folder / "manifest.json").unlink(missing_ok=True)
    shutil.rmtree(folder / "passages", ignore_errors=True)
    (folder / "passages").mkdir(exist_ok=True)
    return open_index(folder / "passages"), {}


def _update(
    index: Index, manifest: Manifest, files: _Files, folder: Path | None, options: ReadOptions
) -> tuple[Searcher, Manifest]:
    gone = [key for key in manifest if key not in files]
    before = {key: manifest.get(key, Entry()) for key in files}
    changed = [key for key in files if before[key].is_due(files[key].stamp, options.timeout)]
    if gone or changed:
        outdated = gone + [key for key in changed if key in manifest]
        manifest |= dict.fromkeys(gone + changed, Entry())
        save_manifest(folder, manifest)
        pool = ReadingPool([files[key] for key in changed], options)
        with closing(IndexWriter(index)) as writer:
            for key in outdated:
                writer.remove(key)
            for key in gone:
                del manifest[key]
            with closing(pool):
                for entries in _add_batches(writer, pool, before, options.timeout):
                    writer.commit()
                    manifest |= entries
                    save_manifest(folder, manifest)
            if changed:
                options.progress("reading", len(changed), len(changed))
            writer.compact()
    index.reload()
    return index.searcher(), manifest


def _add_batches(
    writer: IndexWriter, readings: Iterable[tuple[File, Reading]], before: Manifest, timeout: float
) -> Iterator[Manifest]:
    """Index the files, yielding their entries whenever a save is due, and once at the end."""
    entries: Manifest = {}
    most, saved_at = _FIRST_SAVE_FILES, time.monotonic()
    for file, reading in readings:
        key = file.key
        writer.add(key, reading.records, reading.text)
        entries[key] = before[key].after(reading, file.stamp, timeout)
        if len(entries) >= most or time.monotonic() - saved_at >= _LONGEST_UNSAVED_SECONDS:
            yield entries
            entries, most, saved_at = {}, most * 2, time.monotonic()
    yield entries
