"""Merge what the searches found into one list of evidence, within its size."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from typing_extensions import TypedDict

from ...knowledge import Library
from ...knowledge.extractive.relevance import headings_above
from ...knowledge.search.view import edition_of
from ...knowledge.text.terms import reading_length

MAX_EVIDENCE = 32_000
# With little damping, each query's best passages come before those that several half match.
_RANK_DAMPING = 3
_MOST_THAT_DO_NOT_FIT = 3


class Evidence(TypedDict):
    """A passage that an answer can cite."""

    source: str
    location: str
    text: str
    metadata: dict[str, Any]
    """What the library or the retriever knows of it, such as its `url`, `id` or `page`."""


def key_of(passage: Mapping[str, Any]) -> tuple[str, str, str]:
    """Metadata is no part of what a passage is, since a retriever can put a score there."""
    return passage["source"], passage["location"], passage["text"]


def not_among(passages: Iterable[Evidence], known: Iterable[Evidence]) -> list[Evidence]:
    keys = set(map(key_of, known))
    return [passage for passage in passages if key_of(passage) not in keys]


def ranked(found: Iterable[list[Evidence]]) -> list[Evidence]:
    """Merge the queries' results by reciprocal rank, since their scores cannot be compared."""
    scores: dict[tuple[str, str, str], float] = defaultdict(float)
    first: dict[tuple[str, str, str], Evidence] = {}
    for passages in found:
        for rank, passage in enumerate(passages):
            first.setdefault(key := key_of(passage), passage)
            scores[key] += 1 / (_RANK_DAMPING + rank)
    best = (first[key] for key in sorted(scores, key=lambda key: -scores[key]))
    # A run that an earlier release stored has passages without metadata.
    return [{**passage, "metadata": passage.get("metadata", {})} for passage in best]


def size_of(passages: Iterable[Evidence]) -> int:
    return sum(reading_length(passage["text"]) for passage in passages)


def fitted(passages: Iterable[Evidence], room: int) -> list[Evidence]:
    """Take passages in order, each once, while they fit. Only the first is ever shortened."""
    kept: list[Evidence] = []
    misses = 0
    for passage in passages:
        if not kept and size_of([passage]) > room:
            passage = passage.copy()
            passage["text"] = _opening(passage["text"], room)
        if key_of(passage) in map(key_of, kept) or not passage["text"]:
            continue
        if size_of([passage]) <= room:
            kept.append(passage)
            room -= size_of([passage])
        elif (misses := misses + 1) > _MOST_THAT_DO_NOT_FIT:
            break
    return kept


def extended(known: list[Evidence], found: list[Evidence], cited: int, room: int) -> list[Evidence]:
    """Add passages at the end. Room is made only after the first `cited`, whose numbers hold."""
    free = room - size_of(known[:cited])
    wanted = fitted(found, min(free, max(room // 3, room - size_of(known))))
    kept = list(known)
    while len(kept) > cited and size_of([*kept, *wanted]) > room:
        kept.pop()
    return kept + wanted


def with_headings(
    evidence: Sequence[Evidence], libraries: Sequence[Library]
) -> list[dict[str, Any]]:
    """Add to each passage its document's title and the headings above it, where known."""
    libraries = [library._frozen() for library in libraries]
    return [
        {
            **passage,
            "headings": next(filter(None, (_above(passage, one) for one in libraries)), ()),
        }
        for passage in evidence
    ]


def _above(passage: Evidence, library: Library) -> tuple[str, ...]:
    title, *sections = headings_above(passage, library) or [""]
    edition = edition_of(library, passage["source"])
    return (title, *filter(None, [edition]), *sections) if title else ()


def _opening(text: str, room: int) -> str:
    """Cut at the end of a line or a sentence if there is one, so that no figure is cut in two."""
    start = text[: max(room, 0) * len(text) // reading_length(text)]
    while reading_length(start) > max(room, 0):
        start = start[: len(start) * 9 // 10]
    end = max(start.rfind("\n"), start.rfind(". ") + 1, start.rfind("。") + 1)
    return start[: end if end > 0 else start.rfind(" ") + 1 or len(start)].rstrip()
