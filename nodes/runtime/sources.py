"""Checks the `sources` that limit a run, and turns them into the names that a limit takes."""

from collections.abc import Sequence
from typing import Any

from ...knowledge import Library
from ...knowledge.search.limits import DocumentLimit


def validate_sources(given: Any, libraries: Sequence[Library]) -> list[str] | None:
    """Return the names in full. Raise if one matches no document that may be seen."""
    if (names := DocumentLimit.of(given).sources) is None:
        return None
    if not names:
        raise ValueError("sources is empty: name a document, or leave it out to search all.")
    if not libraries:
        raise ValueError("sources limits a Library, and this graph searches none.")
    sources: list[str] = []
    for name in names:
        if not (found := spelt_out(name, libraries)):
            raise ValueError(
                f"No document matches {name!r}: give a file's path or name, a folder, or a title."
            )
        sources += found
    return list(dict.fromkeys(sources))


def spelt_out(name: str, libraries: Sequence[Library]) -> list[str]:
    """A limit takes no short names, such as "leave" for "docs/hr/leave.md"."""
    found: list[str] = []
    for library in libraries:
        try:
            found += library._names.spelt_out(name)
        except PermissionError:  # It may not be read yet, so the name must stand as it is.
            found.append(name)
    return found
