"""Resolve `sources` (paths, folders, file names or titles) to documents.

A limit's names are taken strictly: what one allows never depends on which other documents there
are, so that nobody can widen it by naming a file. A search's names may be short for longer ones.
"""

import os
import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import PurePath

from .documents import Document

StrPath = str | os.PathLike[str]

# An empty or hostile value in a name such as f"uploads/{user}/" must not name the folder above.
_LEAVES_ITS_FOLDER = re.compile(r"[^/:]//|/\.(?:/|$)|[^/.]\.*/\.\.(?:/|$)")


def full_path(name: StrPath) -> str:
    return PurePath(os.path.abspath(name)).as_posix()


class Roots:
    """The paths that a library was opened on, and the working folder at that time."""

    def __init__(self, paths: Iterable[StrPath] = ()) -> None:
        self.working_folder = os.getcwd()
        self._paths = [full_path(path) for path in paths]

    def test_for(self, names: Iterable[str]) -> Callable[[Document], bool]:
        """Return a check of whether any of a limit's names allows a document."""
        sources = set(names)
        usable = [name for name in sources if name and not _LEAVES_ITS_FOLDER.search(name)]
        starts = tuple(name for name in usable if name.endswith("/"))
        places = tuple(_as_folder(place) for name in usable for place in self._places(name))

        def allows(document: Document) -> bool:
            if document.source in sources:
                return True
            if document.path and f"{document.path}/".startswith(places):
                return True
            is_title = not document.path
            return (is_title or "/../" not in document.source) and document.source.startswith(
                starts
            )

        return allows

    def leading_into(self, name: str) -> list[str]:
        """Read a name that starts as a root ends, such as "docs/hr" for the root /srv/docs."""
        parts = PurePath(name).parts
        return [
            PurePath(root, *parts[length:]).as_posix()
            for root in self._paths
            for length in range(1, len(parts) + 1)
            if PurePath(root).parts[-length:] == parts[:length]
        ]

    def _places(self, name: str) -> list[str]:
        """A name has one meaning: from the working folder, from above the roots, or inside them."""
        name = os.path.expanduser(name)
        here = full_path(os.path.join(self.working_folder, name))
        pairs = ((_as_folder(here), _as_folder(root)) for root in self._paths)
        is_near = any(one.startswith(other) or other.startswith(one) for one, other in pairs)
        if is_near or os.path.isabs(name) or name.startswith(".."):
            return [here]
        inside = (PurePath(root, name).as_posix() for root in self._paths)
        return [here, *(self.leading_into(name) or inside)]


class SourceNames:
    """Looks documents up by the names that a search takes."""

    def __init__(self, documents: Sequence[Document], roots: Roots) -> None:
        self._documents, self._roots = documents, roots
        self._by_source = {document.source: document for document in documents}

    def keys_of(self, names: StrPath | Iterable[StrPath]) -> set[str]:
        given = [names] if isinstance(names, str | os.PathLike) else list(names)
        if not given:
            raise ValueError("sources is empty: name a document, or leave it out to search all.")
        keys: set[str] = set()
        for name in (os.fspath(one) for one in given):
            if not (found := self._named(name)):
                raise ValueError(
                    f"No document in the library matches {name!r}: "
                    "give a file's path or name, a folder, or a title."
                )
            keys.update(document.key for document in found)
        return keys

    def spelt_out(self, name: str) -> list[str]:
        """Return the names by which a limit allows just what this one means to a search."""
        found = self._named(name)
        if found and (name in self._by_source or found == self._allowed_by(name)):
            return [name]
        folder = f"/{PurePath(name).as_posix()}/"
        whole = (
            start + folder if has_it else one.source
            for one in found
            for start, has_it, _ in [one.path.rpartition(folder)]
        )
        return list(dict.fromkeys(whole))

    def _allowed_by(self, name: str) -> list[Document]:
        return list(filter(self._roots.test_for([name]), self._documents))

    def _named(self, name: str) -> list[Document]:
        if name in self._by_source:
            return [self._by_source[name]]
        full = _as_folder(full_path(os.path.expanduser(name)))
        ending = f"/{PurePath(name).as_posix()}"
        matchers: list[Callable[[str], bool]] = [
            lambda path: f"{path}/".startswith(full),
            lambda path: path.endswith(ending),
            lambda path: f"{ending}/" in path or os.path.splitext(path)[0].endswith(ending),
        ]
        if name.endswith("/"):
            if (found := self._allowed_by(name)) or self._roots.leading_into(name):
                return found
            matchers[1:] = [lambda path: f"{ending}/" in path]
        for matches in matchers if name else ():
            if found := [one for one in self._documents if one.path and matches(one.path)]:
                return found
        return []


def _as_folder(path: str) -> str:
    return f"{path.rstrip('/')}/"
