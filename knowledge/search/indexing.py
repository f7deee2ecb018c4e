"""Keep a stored index in step with its files, even across crashes and concurrent processes.

A manifest beside the index lists its files. A file is listed without a stamp before the index is
changed, and gets its stamp after the commit, so interrupted work is done again.
"""

import json
import logging
import os
import shutil
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from tantivy import Index

from ...state.home import home_folder
from ..loaders.document import Part, ReaderError, UnreadableError, plain_part
from ..loaders.files import File
from ..loaders.registry import EMPTY
from .checksums import matches_checksums, record_checksums
from .index import IndexWriter, KeywordIndex, open_index
from .passages import split_document

# Increase this after any change to what is stored, or to how text is split into passages or terms.
FORMAT_VERSION = 1
# Saving early limits what a crash loses. Later saves are rarer, since each adds a segment to merge.
_FIRST_SAVE_FILES = 500
_LONGEST_UNSAVED_SECONDS = 30

Progress = Callable[[str, int, int], object]
"""A callback gets the work ("reading" or "embedding"), the number done and the total."""


class Entry(NamedTuple):
    """The manifest's record of one file."""

    stamp: str = ""
    skip_reason: str = ""
    warning: str = ""
    passages: int = 0


Manifest = dict[str, Entry]
_Files = dict[str, File]  # Both are keyed by `File.key`.


def no_progress(work: str, done: int, total: int) -> None:
    pass


def index_folder(paths: Iterable[Path]) -> Path:
    names = sorted({os.fsencode(os.path.abspath(path)) for path in paths})
    digest = sha256(b"\0".join(names)).hexdigest()[:24]
    return home_folder() / "indexes" / f"v{FORMAT_VERSION}" / digest


def index_texts(texts: Mapping[str, str]) -> tuple[KeywordIndex, Manifest]:
    index = open_index(None)
    manifest: Manifest = {}
    with closing(IndexWriter(index)) as writer:
        for title, text in texts.items():
            manifest[title] = _index_document(writer, title, title, [plain_part(text)])
        writer.commit()
    sources = {title: title for title, entry in manifest.items() if not entry.skip_reason}
    return KeywordIndex(index, sources), manifest


def index_files(
    files: Iterable[File], folder: Path | None, progress: Progress
) -> tuple[KeywordIndex, Manifest]:
    """Bring the index in `folder` up to date, or build one in memory if there is no folder."""
    by_key = {file.key: file for file in files if not file.skip_reason}
    if folder is None:
        return _update(open_index(None), {}, by_key, None, progress)
    from filelock import FileLock

    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock = FileLock(folder / "lock").acquire()
    except OSError as error:
        raise OSError(
            f"The index cannot be kept in {folder} ({error.strerror}): "
            "set ROLEGRAPH_HOME to a folder that you can write to."
        ) from error
    with lock:
        updated = _update(*_load(folder), by_key, folder, progress)
        record_checksums(folder)
        return updated


def _load(folder: Path) -> tuple[Index, Manifest]:
    """Open the stored index, or start an empty one if it is missing or damaged."""
    try:
        stored = json.loads((folder / "manifest.json").read_bytes())
        manifest = {key: Entry(*fields) for key, fields in dict(stored).items()}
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


def _save(folder: Path | None, manifest: Manifest) -> None:
    if folder is None:
        return
    draft = folder / "manifest.new"
    with draft.open("w", encoding="utf-8") as file:
        file.write(json.dumps(manifest))
        file.flush()
        os.fsync(file.fileno())
    draft.replace(folder / "manifest.json")


def _update(
    index: Index, manifest: Manifest, files: _Files, folder: Path | None, progress: Progress
) -> tuple[KeywordIndex, Manifest]:
    gone = [key for key in manifest if key not in files]
    changed = [key for key, file in files.items() if manifest.get(key, Entry()).stamp != file.stamp]
    if gone or changed:
        outdated = gone + [key for key in changed if key in manifest]
        manifest |= dict.fromkeys(gone + changed, Entry())
        _save(folder, manifest)
        with closing(IndexWriter(index)) as writer:
            for key in outdated:
                writer.remove(key)
            for key in gone:
                del manifest[key]
            for entries in _add_batches(writer, [files[key] for key in changed], progress):
                writer.commit()
                manifest |= entries
                _save(folder, manifest)
            writer.compact()
    sources = {key: file.source for key, file in files.items() if not manifest[key].skip_reason}
    return KeywordIndex(index, sources), manifest


def _add_batches(writer: IndexWriter, files: list[File], progress: Progress) -> Iterable[Manifest]:
    """Index the files, yielding their entries whenever a save is due, and once at the end."""
    entries: Manifest = {}
    most, saved_at = _FIRST_SAVE_FILES, time.monotonic()
    for done, file in enumerate(files):
        progress("reading", done, len(files))
        entries[file.key] = _index_file(writer, file)
        if len(entries) >= most or time.monotonic() - saved_at >= _LONGEST_UNSAVED_SECONDS:
            yield entries
            entries, most, saved_at = {}, most * 2, time.monotonic()
    yield entries
    if files:
        progress("reading", len(files), len(files))


def _index_file(writer: IndexWriter, file: File) -> Entry:
    assert file.format is not None
    file.wait_until_settled()
    try:
        contents = file.format.read(Path(file.path))
    except UnreadableError as error:
        return Entry("" if isinstance(error, ReaderError) else file.stamp, str(error))
    except OSError as error:
        # The fault may be temporary, and a file without a stamp is tried again next time.
        return Entry(skip_reason=f"unreadable: {error.strerror}")
    entry = _index_document(writer, file.key, Path(file.source).stem, contents.parts)
    return entry._replace(stamp=file.stamp, warning=contents.warning)


def _index_document(writer: IndexWriter, key: str, title: str, parts: Sequence[Part]) -> Entry:
    text = "\n\n".join(part.text for part in parts if part.text)
    passages = list(split_document(key, title, parts)) if any(map(str.isalnum, text)) else []
    writer.add(passages, text)
    return Entry(skip_reason="" if passages else EMPTY, passages=len(passages))
