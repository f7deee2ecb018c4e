"""Limits on the documents that code may see, which hold for everything that the code calls."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from typing import Any, NamedTuple, Self

from .documents import Document
from .metadata import matches, plain_metadata
from .source_filter import Roots

_in_force: ContextVar[tuple["DocumentLimit", ...]] = ContextVar("rolegraph_limits", default=())


class DocumentLimit(NamedTuple):
    """Only the documents that `sources` names and whose metadata match `where`.

    `None` leaves that side open, and an empty `sources` allows no document.
    """

    sources: list[str] | None = None
    where: dict[str, Any] | None = None

    @classmethod
    def of(cls, sources: Any = None, where: Any = None) -> Self:
        """Make a limit of plain data. Raise `TypeError` for a value that would limit nothing."""
        return cls(_names(sources), None if where is None else plain_metadata(where, "where"))


Limits = tuple[DocumentLimit, ...]
"""Limits that all hold at once. So a further one can narrow a run, and never widen it."""


def joined(*groups: Iterable[DocumentLimit]) -> Limits:
    kept: list[DocumentLimit] = []
    for limit in (limit for group in groups for limit in group):
        if limit not in kept and limit != DocumentLimit():
            kept.append(limit)
    return tuple(kept)


def limited_to(sources: Any = None, where: Any = None) -> AbstractContextManager[None]:
    """Within this `with` block, every library shows only the documents that the limit allows.

    Limits add up, so code inside the block can narrow this one but never widen it. The limit
    reaches runs and asyncio tasks that start in the block, but not a thread that your code starts.

    Args:
        sources: Exact titles, or files and folders. An empty list allows no document.
        where: The metadata that a document must have, such as `{"tenant": "acme"}`.

    Raises:
        ValueError: Neither limits anything, as when a lookup of a user's documents gave `None`.
    """
    if sources is None and not DocumentLimit.of(where=where).where:
        raise ValueError("limited_to with no sources and no where would allow everything.")
    return narrowed_to(sources, where)


def narrowed_to(sources: Any = None, where: Any = None) -> AbstractContextManager[None]:
    """As `limited_to`, for a limit that is optional."""
    return enforcing([DocumentLimit.of(sources, where)])


@contextmanager
def enforcing(limits: Iterable[DocumentLimit]) -> Iterator[None]:
    token = _in_force.set(joined(_in_force.get(), limits))
    try:
        yield
    finally:
        _in_force.reset(token)


def limits_in_force() -> Limits:
    return _in_force.get()


def allowed_by(
    limits: Iterable[DocumentLimit], documents: Sequence[Document], roots: Roots
) -> Sequence[Document]:
    for sources, where in limits:
        if where:
            documents = [document for document in documents if matches(document.metadata, where)]
        if sources is not None:
            documents = list(filter(roots.test_for(sources), documents))
    return documents


def _names(given: Any) -> list[str] | None:
    if given is None:
        return None
    names = [given] if isinstance(given, str | os.PathLike) else given
    names = list(names) if isinstance(names, Iterable) and not isinstance(names, Mapping) else None
    if names is None or not all(isinstance(name, str | os.PathLike) for name in names):
        raise TypeError("sources must be a list of paths, folders, file names or titles.")
    return [str(os.fspath(name)) for name in names]
