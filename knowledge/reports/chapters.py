"""Outline a summary of whole documents, by dividing them at their highest headings."""

from itertools import groupby, pairwise
from pathlib import PurePath
from typing import NamedTuple

from ..extractive.summary import read_spans, spans_to_summarise, weighed
from ..search.library import Library
from ..search.sections import path_of
from ..search.view import LibraryView
from .planned import PlannedSection, planned_section

# A chapter is divided if it is this many times an even share, and is too slight to name below this.
_TOO_LONG, _SLIGHT = 1.5, 0.15


class _Piece(NamedTuple):
    source: str
    at: int
    path: tuple[str, ...]  # This has the document's name, its headings, and then the place.
    size: float


class _Chapter(NamedTuple):
    name: str
    pieces: list[_Piece]
    size: float


def outline_whole(
    topic: str, library: Library, view: LibraryView, most: int
) -> list[PlannedSection]:
    """Put every passage in a section. There are none unless the topic asks for a summary."""
    if not spans_to_summarise(topic, view) and view.focus(topic).named:
        # A topic that only names a document, such as "Acme 2024", asks for all of it.
        topic = f"Summarise {topic}"
    whole = read_spans(library, view, spans_to_summarise(topic, view))
    sizes = iter(weighed(whole))
    pieces = [
        _Piece(source, at, path, next(sizes))
        for source, passages in groupby(whole, lambda p: p.source)
        for name in [PurePath(source).stem if library._are_files else source]
        for at, passage in enumerate(passages)
        for path in [(name, *(path_of(passage) or [passage.location]))]
    ]
    return [
        planned_section(topic, _heading(part), [p[:2] for chapter in part for p in chapter.pieces])
        for part in _parts(pieces, most)
    ]


def _parts(pieces: list[_Piece], most: int) -> list[list[_Chapter]]:
    """Join the shortest neighbouring chapters until few enough are left."""
    share = sum(piece.size for piece in pieces) / most
    parts = [[chapter] for chapter in _chapters(pieces, 0, share)]
    sizes = [part[0].size for part in parts]
    while len(parts) > most or (len(parts) > 1 and min(sizes) < _SLIGHT * share):
        pairs = [*pairwise(sizes)]
        at = pairs.index(min(pairs, key=lambda pair: (min(pair) >= _SLIGHT * share, sum(pair))))
        parts[at : at + 2] = [parts[at] + parts[at + 1]]
        sizes[at : at + 2] = [sizes[at] + sizes[at + 1]]
    return parts


def _chapters(pieces: list[_Piece], depth: int, share: float) -> list[_Chapter]:
    chapters: list[_Chapter] = []
    for path, run in groupby(pieces, lambda piece: piece.path[: depth + 1]):
        inside = list(run)
        size = sum(piece.size for piece in inside)
        if size > _TOO_LONG * share and any(len(piece.path) > depth + 1 for piece in inside):
            chapters += _chapters(inside, depth + 1, share)
        else:
            # A file that starts with a heading is better known by that than by its name.
            is_titled = not depth and len({piece.path[1] for piece in inside}) == 1
            has_words = is_titled and not inside[0].path[1].startswith(("line", "page", "para"))
            chapters.append(_Chapter(inside[0].path[1] if has_words else path[-1], inside, size))
    return chapters


def _heading(part: list[_Chapter]) -> str:
    largest = max(chapter.size for chapter in part)
    names = [chapter.name for chapter in part if chapter.size >= _SLIGHT * largest]
    return (" … " if len(names) > 2 else "; ").join(dict.fromkeys([names[0], names[-1]]))
