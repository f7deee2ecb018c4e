"""Find the file that a cited passage was read from, if it is still as it was.

Anyone can name a path: a retriever, a document's metadata, a model. So a passage's `source` is
believed only if a library's stored index holds that passage for that file, and the file's stamp is
still the one that the index has.
"""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from tantivy import Query, Searcher

from ..loaders.files import File, find_files
from ..loaders.registry import formats_with
from .manifest import Manifest, load_manifest
from .passages import Cut
from .queries import all_of, any_of, exactly, with_term
from .records import stable_hash
from .schema import OPENING, open_index, to_cut
from .storage import index_folders, is_outdated, last_use

_PAGE = re.compile(r"page (\d{1,9})(?:,|$)")
_MOST_ON_A_PAGE = 1000


@dataclass(frozen=True)
class Original:
    path: Path
    stamp: str
    page: int | None = None  # Only a PDF has one, which is counted from 1.

    def read(self) -> bytes:
        """Raise `OSError` if the file has changed or gone since it was found."""
        data = self.path.read_bytes()
        if _inspect(self.path).stamp != self.stamp:
            raise OSError(f"{self.path} has changed.")
        return data


def pdf_page_named(passage: Mapping[str, Any]) -> int | None:
    found = _PAGE.match(passage["location"])
    return int(found[1]) if found and passage["source"].lower().endswith(".pdf") else None


class Originals:
    """Looks passages up in the stored indexes. Relative sources start from `folder`."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._searcher = cache(lambda index: open_index(index / "passages").searcher())

    def find(self, passage: Mapping[str, Any]) -> Original | None:
        path, page = (
            Path(os.path.abspath(self._folder / passage["source"])),
            pdf_page_named(passage),
        )
        with suppress(UnicodeError):
            key = File(str(path)).key
            for index, stamp in self._indexes_of(key):
                # An index may be damaged, or be removed or rewritten by another process meanwhile.
                with suppress(OSError, ValueError):
                    is_unchanged = _inspect(path).stamp == stamp
                    if is_unchanged and _holds(self._searcher(index), key, passage, page):
                        return Original(path, stamp, page)
        return None

    def _indexes_of(self, key: str) -> Iterator[tuple[Path, str]]:
        for index, manifest in self._manifests.items():
            if key in manifest and manifest[key].passages:
                yield index, manifest[key].stamp

    @cached_property
    def _manifests(self) -> dict[Path, Manifest]:
        manifests: dict[Path, Manifest] = {}
        for index in sorted(index_folders(), key=last_use, reverse=True):
            with suppress(OSError, TypeError, ValueError):
                if not is_outdated(index):
                    manifests[index] = load_manifest(index)
        return manifests


def _inspect(path: Path) -> File:
    """A stamp names the reader too, and a user's own reader may number pages in its own way."""
    if not path.is_file():
        raise FileNotFoundError(path)
    return find_files([path], set(), formats_with({}))[0]


def _holds(searcher: Searcher, key: str, passage: Mapping[str, Any], page: int | None) -> bool:
    def cuts(*conditions: Query) -> list[Cut]:
        query = all_of([with_term("key", key), *conditions])
        hits = searcher.search(query, _MOST_ON_A_PAGE, count=False).hits
        stored = sorted((searcher.doc(at) for _, at in hits), key=lambda one: one["number"][0])
        return [*map(to_cut, stored)]

    # The first of the cuts that a passage joins may be shorter than an opening.
    opening = passage["text"][:OPENING]
    ends = [found.start() for found in re.finditer("\n", opening)]
    opens = any_of([exactly("opening", stable_hash(opening[:end])) for end in (*ends, OPENING)])
    if page is None:
        return bool(cuts(opens))
    here = with_term("location", passage["location"])
    on_page = cuts(here) if cuts(opens, here) else []
    # A passage may join several cuts, in the middle of a line, and repeat a table's header.
    texts = [cut.passage.text for cut in on_page]
    texts.append("".join(cut.passage.text[cut.repeated :] for cut in on_page))
    held = "\0".join(map(_letters, texts))
    return bool(on_page) and all(_letters(line) in held for line in passage["text"].splitlines())


def _letters(text: str) -> str:
    """The space and the rules between two cuts are in neither."""
    return re.sub(r"[\s_=*|:]|-{2,}", "", text)
