"""Limits on the documents that code may see, which hold for everything that the code calls."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from typing import Any, NamedTuple, Self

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
        return cls(_names(sources), _conditions(where))


def limited_to(sources: Any = None, where: Any = None) -> AbstractContextManager[None]:
    """Within this `with` block, every library shows only the documents that the limit allows.

    Limits add up, so code inside the block can narrow this one but never widen it.
    """
    return enforcing([DocumentLimit.of(sources, where)])


@contextmanager
def enforcing(limits: Iterable[DocumentLimit]) -> Iterator[None]:
    known = _in_force.get()
    added = (limit for limit in limits if limit not in known and limit != DocumentLimit())
    token = _in_force.set((*known, *added))
    try:
        yield
    finally:
        _in_force.reset(token)


def limits_in_force() -> tuple[DocumentLimit, ...]:
    return _in_force.get()


def _names(given: Any) -> list[str] | None:
    if given is None:
        return None
    names = [given] if isinstance(given, str | os.PathLike) else given
    names = list(names) if isinstance(names, Iterable) and not isinstance(names, Mapping) else None
    if names is None or not all(isinstance(name, str | os.PathLike) for name in names):
        raise TypeError("sources must be a list of paths, folders, file names or titles.")
    return [str(os.fspath(name)) for name in names]


def _conditions(given: Any) -> dict[str, Any] | None:
    if given is None:
        return None
    if not (isinstance(given, Mapping) and all(isinstance(key, str) for key in given)):
        raise TypeError('where must be a dict of metadata, such as {"team": "sales"}.')
    return dict(given)
