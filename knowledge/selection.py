"""Which documents a user means by a path, a folder, a file name or a title."""

import os
from collections import defaultdict
from collections.abc import Iterable
from pathlib import PurePath

StrPath = str | os.PathLike[str]


class SourceNames:
    """Every name by which each of the `sources` can be called."""

    def __init__(self, sources: Iterable[str], are_files: bool) -> None:
        self._exact = set(sources)
        self._by_path: dict[PurePath, set[str]] = defaultdict(set)
        self._by_ending: dict[PurePath, set[str]] = defaultdict(set)
        for source in self._exact if are_files else ():
            path = PurePath(os.path.abspath(source))
            for place in (path, *path.parents):
                self._by_path[place].add(source)
            self._by_ending[PurePath(path.stem)].add(source)
            self._by_ending[PurePath(path.name)].add(source)

    def select(self, names: StrPath | Iterable[StrPath]) -> set[str]:
        given = [names] if isinstance(names, str | os.PathLike) else list(names)
        if not given:
            raise ValueError("sources is empty: name a document, or leave it out to search all.")
        return {source for name in given for source in self._called(os.fspath(name))}

    def _called(self, name: str) -> set[str]:
        if name in self._exact:
            return {name}
        path = PurePath(os.path.abspath(os.path.expanduser(name)))
        if name and (found := self._by_path.get(path) or self._by_ending.get(PurePath(name))):
            return found
        raise ValueError(
            f"No document in the library matches {name!r}: "
            "give a file's path or name, a folder, or a title."
        )
