"""Keep an index in step with its files, whatever is killed and whoever else is at work.

Beside the index lies a manifest of the files in it. A file is entered there with no stamp before
the index is changed, and gets its stamp after the commit, so that unfinished work is done again.
"""

import json
import os
import shutil
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import closing
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

import tantivy

from ...state.home import home_folder
from ..loaders.document import Document, UnreadableError, plain_part
from ..loaders.files import File
from ..loaders.registry import EMPTY, read_file
from .index import IndexWriter, KeywordIndex, open_index
from .passages import split_document

# Raise it with any change to what is stored, or to how text is split or made into terms.
FORMAT_VERSION = 1
# Work is saved so that a kill loses little, but less and less often, as saves must be merged.
_FIRST_SAVE_FILES = 500
_LONGEST_UNSAVED_SECONDS = 30

Progress = Callable[[str, int, int], object]
"""Gets the work (`reading` files or `embedding` passages), how many are done, and of how many."""


class Entry(NamedTuple):
    """What became of a file."""

    stamp: str = ""
    refusal: str = ""
    gap: str = ""
    passages: int = 0


Manifest = dict[str, Entry]


def index_folder(paths: Iterable[Path]) -> Path:
    """Where the index of these paths is kept."""
    names = sorted({os.fsencode(os.path.abspath(path)) for path in paths})
    digest = sha256(b"\0".join(names)).hexdigest()[:24]
    return home_folder() / "indexes" / f"v{FORMAT_VERSION}" / digest


def index_texts(texts: Mapping[str, str]) -> tuple[KeywordIndex, Manifest]:
    index = open_index(None)
    manifest: Manifest = {}
    with closing(IndexWriter(index)) as writer:
        for title, text in texts.items():
            manifest[title] = _add(writer, Document(title, title, [plain_part(text)]))
        writer.commit()
    sources = {title: title for title, entry in manifest.items() if not entry.refusal}
    return KeywordIndex(index, sources), manifest


def index_files(
    files: Iterable[File], folder: Path | None, progress: Progress
) -> tuple[KeywordIndex, Manifest]:
    """Bring the index in `folder` up to date. With no folder it is built in memory."""
    by_key = {file.key: file for file in files}
    if folder is None:
        return _update(open_index(None), {}, by_key, lambda manifest: None, progress)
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
        index, manifest = _load(folder)
        return _update(index, manifest, by_key, lambda manifest: _save(folder, manifest), progress)


def _load(folder: Path) -> tuple[tantivy.Index, Manifest]:
    """What is stored, or an empty index if that is missing or damaged."""
    try:
        stored = json.loads((folder / "manifest.json").read_bytes())
        manifest = {key: Entry(*fields) for key, fields in dict(stored).items()}
        index = open_index(folder / "passages")
        if index.searcher().num_docs >= sum(entry.passages for entry in manifest.values()):
            return index, manifest
    except (OSError, TypeError, ValueError):
        pass
    (folder / "manifest.json").unlink(missing_ok=True)
    shutil.rmtree(folder / "passages", ignore_errors=True)
    (folder / "passages").mkdir(exist_ok=True)
    return open_index(folder / "passages"), {}


def _save(folder: Path, manifest: Manifest) -> None:
    draft = folder / "manifest.new"
    with draft.open("w", encoding="utf-8") as file:
        file.write(json.dumps(manifest))
        file.flush()
        os.fsync(file.fileno())
    draft.replace(folder / "manifest.json")


def _update(
    index: tantivy.Index,
    manifest: Manifest,
    files: Mapping[str, File],
    save: Callable[[Manifest], None],
    progress: Progress,
) -> tuple[KeywordIndex, Manifest]:
    gone = [key for key in manifest if key not in files]
    changed = [key for key, file in files.items() if manifest.get(key, Entry()).stamp != file.stamp]
    if gone or changed:
        outdated = gone + [key for key in changed if key in manifest]
        manifest |= dict.fromkeys(gone + changed, Entry())
        save(manifest)
        with closing(IndexWriter(index)) as writer:
            for key in outdated:
                writer.remove(key)
            for key in gone:
                del manifest[key]
            for entries in _read_in_batches(writer, [files[key] for key in changed], progress):
                writer.commit()
                manifest |= entries
                save(manifest)
            writer.compact()
    sources = {key: file.source for key, file in files.items() if not manifest[key].refusal}
    return KeywordIndex(index, sources), manifest


def _read_in_batches(
    writer: IndexWriter, files: list[File], progress: Progress
) -> Iterable[Manifest]:
    """Adds the files, and pauses with their entries when it is time to save. Always pauses once."""
    entries: Manifest = {}
    most, saved_at = _FIRST_SAVE_FILES, time.monotonic()
    for done, file in enumerate(files):
        progress("reading", done, len(files))
        entries[file.key] = _read(writer, file)
        if len(entries) >= most or time.monotonic() - saved_at >= _LONGEST_UNSAVED_SECONDS:
            yield entries
            entries, most, saved_at = {}, most * 2, time.monotonic()
    yield entries
    if files:
        progress("reading", len(files), len(files))


def _read(writer: IndexWriter, file: File) -> Entry:
    file.wait_until_settled()
    try:
        contents = read_file(Path(file.path))
    except UnreadableError as error:
        return Entry(file.stamp, str(error))
    except OSError as error:
        # The fault may pass, so with no stamp the file is tried again next time.
        return Entry(refusal=f"unreadable: {error.strerror}")
    document = Document(file.key, Path(file.source).stem, contents.parts)
    return _add(writer, document)._replace(stamp=file.stamp, gap=contents.gap)


def _add(writer: IndexWriter, document: Document) -> Entry:
    text = document.text
    passages = list(split_document(document)) if any(map(str.isalnum, text)) else []
    writer.add(passages, text)
    return Entry(refusal="" if passages else EMPTY, passages=len(passages))
