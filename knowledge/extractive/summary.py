"""Choose passages that stand for the whole of a document, from its start to its end."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, groupby
from pathlib import PurePath
from typing import TypeVar

from typing_extensions import TypedDict

from ..search.library import Library
from ..search.passages import Passage
from ..search.sections import path_of, section_number
from ..search.view import LibraryView
from ..text.layout import find_blocks, find_sentences
from ..text.terms import reading_length
from .quotations import is_statement
from .summary_requests import documents_to_summarise

_Item = TypeVar("_Item")

_SAMPLE, _SMALLEST_SAMPLE, _FEWEST_SAMPLES = 700, 160, 12
_ENOUGH_PROSE = 200
_MOST_DOCUMENTS = 2000
_NO_HEADING = 8
_DAMPING, _ATTACHED = 0.25, 0.15
_BACK_MATTER = re.compile(r"(?:appendix|annex|exhibit) \w|signatures\W*$|附[录件]", re.IGNORECASE)
_OVERVIEW = re.compile(
    r"\b(?:overview|abstract|introduction|highlights|conclusions?|summary$)|概述|摘要|简介|结论",
    re.IGNORECASE,
)


class Span(TypedDict):
    """The passages of `Library.read(source)` from `start` up to `end`."""

    source: str
    start: int
    end: int | None


def is_span(given: object) -> bool:
    kinds = {"source": str, "start": int, "end": int | None}
    is_dict = isinstance(given, dict) and given.keys() == kinds.keys()
    return is_dict and all(isinstance(given[key], kind) for key, kind in kinds.items())  # pyright: ignore[reportIndexIssue]


def spans_to_summarise(question: str, view: LibraryView) -> list[Span]:
    sources = _evenly(documents_to_summarise(question, view), _MOST_DOCUMENTS)
    return [{"source": source, "start": 0, "end": None} for source in sources]


def read_spans(library: Library, view: LibraryView, spans: Sequence[Span]) -> list[Passage]:
    """A span of a document that the view does not have gives nothing."""
    sources = {span["source"] for span in spans}.intersection(view.identities())
    read = {source: library.read(source) for source in sources}
    held = (span for span in spans if read.get(span["source"]))
    ordered = sorted(held, key=lambda span: _place_in_a_book(read[span["source"]][0]))
    return [p for span in ordered for p in read[span["source"]][span["start"] : span["end"]]]


def spread(passages: Sequence[Passage], room: int) -> list[Passage]:
    """Return all the passages if they fit, or else the start of the best one of each stretch."""
    if sum(reading_length(passage.text) for passage in passages) <= room:
        return list(passages)
    size = max(min(_SAMPLE, room // _FEWEST_SAMPLES), _SMALLEST_SAMPLE)
    chosen = [
        max(stretch, key=lambda p: merit(p.text, path_of(p)))
        for stretch in _stretches(passages, room // size or 1)
    ]
    openings = (replace(p, text=_opening(p.text, room // len(chosen))) for p in chosen)
    return [passage for passage in openings if passage.text]


def _evenly(items: Sequence[_Item], most: int) -> list[_Item]:
    """Thin the items out, keeping the first and the last."""
    if len(items) <= most:
        return list(items)
    return [items[round(at * (len(items) - 1) / max(most - 1, 1))] for at in range(most)]


def merit(text: str, path: Sequence[str]) -> tuple[bool, int, int]:
    """Prose that opens an overview or a high section says most about what follows it."""
    opening = text[: 2 * _SAMPLE]
    prose = sum(reading_length(s.text) for s in find_sentences(opening) if is_statement(s))
    levels = [block.level for block in find_blocks(opening) if block.kind == "heading"]
    is_overview = levels and _OVERVIEW.search("".join(path[-1:]))
    level = 0 if is_overview else min(levels, default=_NO_HEADING)
    return prose >= _ENOUGH_PROSE / 2, -level, min(prose, _ENOUGH_PROSE)


def weighed(passages: Sequence[Passage]) -> list[float]:
    """Return each passage's size. Attachments can be longer than the document, yet matter less."""
    sizes: list[float] = []
    for _, run in groupby(passages, lambda passage: passage.source):
        own = list(run)
        later = range(len(own) // 5 + 1, len(own))
        starts = (at for at in later if any(map(_BACK_MATTER.match, path_of(own[at]))))
        end = next(starts, len(own))
        sizes += [len(p.text) * (1 if at < end else _ATTACHED) for at, p in enumerate(own)]
    return sizes


def _place_in_a_book(first: Passage) -> tuple[float, ...]:
    """The files of a manual are in the order of their chapters' numbers, and not of their names."""
    if PurePath(first.source).name.lower().startswith(("index.", "readme.")):
        return ()
    return section_number("".join(path_of(first)[:1])) or (math.inf,)


def _stretches(passages: Sequence[Passage], count: int) -> list[list[Passage]]:
    """A long chapter gets more stretches than a short one, but not in proportion."""
    chapters = [(passage.source, *path_of(passage)[:2]) for passage in passages]
    sizes = Counter[tuple[str, ...]]()
    for chapter, passage in zip(chapters, passages, strict=True):
        sizes[chapter] += len(passage.text)
    each = zip(chapters, weighed(passages), strict=True)
    weights = [size / sizes[chapter] ** _DAMPING for chapter, size in each]
    *starts, total = accumulate(weights, initial=0)
    numbered = zip((int(start / total * count) for start in starts), passages, strict=True)
    return [[passage for _, passage in run] for _, run in groupby(numbered, lambda pair: pair[0])]


def _opening(text: str, room: int) -> str:
    """Cut after a sentence or a row, or failing that after a word."""
    if reading_length(text) <= room:
        return text
    sentences = [s for s in find_sentences(text[: 2 * room]) if s.kind != "heading"]
    if ends := [s.end for s in sentences if reading_length(text[: s.end]) <= room]:
        return text[: ends[-1]]
    start = text[:room]
    while reading_length(start) > room:
        start = start[: len(start) * 9 // 10]
    return start.rpartition(" ")[0] or start
