"""Resolve the `sources` of a search (paths, folders, file names or titles) to documents."""

import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import PurePath

StrPath = str | os.PathLike[str]


class SourceNames:
    """Looks documents up by name. `sources` maps each index key to the name that users see."""

    def __init__(self, sources: Mapping[str, str], are_files: bool) -> None:
        self._by_source = {source: key for key, source in sources.items()}
        self._paths = {key: _full_path(key) for key in sources if are_files}

    def keys_of(self, names: StrPath | Iterable[StrPath]) -> set[str]:
        given = [names] if isinstance(names, str | os.PathLike) else list(names)
        if not given:
            raise ValueError("sources is empty: name a document, or leave it out to search all.")
        return {key for name in given for key in self._keys_named(os.fspath(name))}

    def _keys_named(self, name: str) -> set[str]:
        if name in self._by_source:
            return {self._by_source[name]}
        full = _full_path(os.path.expanduser(name)).rstrip("/")
        ending = f"/{PurePath(name).as_posix()}"
        matchers: list[Callable[[str], bool]] = [
            lambda path: f"{path}/".startswith(f"{full}/"),
            lambda path: path.endswith(ending),
            lambda path: f"{ending}/" in path or os.path.splitext(path)[0].endswith(ending),
        ]
        for matches in matchers if name else ():
            if found := {key for key, path in self._paths.items() if matches(path)}:
                return found
        raise ValueError(
            f"No document in the library matches {name!r}: "
            "give a file's path or name, a folder, or a title."
        )


def _full_path(name: str) -> str:
    return PurePath(os.path.abspath(name)).as_posix()
