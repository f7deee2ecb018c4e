"""Limits a run's searches to some of the libraries' documents."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ...knowledge import Library


def validate_sources(given: Any, libraries: Sequence[Library]) -> list[str] | None:
    """Return the names as text. Raise if one matches no document in any of the libraries."""
    if given is None:
        return None
    names = [given] if isinstance(given, str | os.PathLike) else given
    names = list(names) if isinstance(names, Iterable) and not isinstance(names, Mapping) else None
    if names is None or not all(isinstance(name, str | os.PathLike) for name in names):
        raise TypeError("sources must be a list of paths, folders, file names or titles.")
    if not names:
        raise ValueError("sources is empty: name a document, or leave it out to search all.")
    if not libraries:
        raise ValueError("sources limits a Library, and this graph searches none.")
    sources = [str(os.fspath(name)) for name in names]
    for name in sources:
        if not any(known_sources(library, [name]) for library in libraries):
            raise ValueError(
                f"No document matches {name!r}: give a file's path or name, a folder, or a title."
            )
    return sources


def known_sources(library: Library, sources: Sequence[str]) -> list[str]:
    """Return the names that this library knows. The others may belong to another library."""
    if _knows(library, sources):
        return list(sources)
    return [name for name in sources if _knows(library, [name])]


def _knows(library: Library, sources: Sequence[str]) -> bool:
    try:
        library.search("", 1, sources=sources)
    except ValueError:
        return False
    return True
