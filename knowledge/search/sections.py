"""Find one's way in a document: its outline, and the passages of a section or a page."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from typing_extensions import TypedDict

from ..text.layout import find_blocks
from ..text.navigation import is_aside_title, is_navigation_title
from ..text.terms import fold, word_terms
from .passages import Cut, Passage, joined

_LEAST_SHARED = 0.5
_PATHS_KEPT = 4096
_NUMBERING = re.compile(r"^(?:[A-Z]\.)?\d{1,3}(?:(?:\.\d+)+\.?|\.)\s+")
_NUMBER = re.compile(r"(?:\w+ |第)?(\d{1,3}(?:\.\d{1,3})*)[. 章]")


class Heading(TypedDict):
    """An entry of a document's outline. `level` is 1 for the highest headings."""

    heading: str
    level: int
    location: str


def outline_of(cuts: Sequence[Cut]) -> list[Heading]:
    return [heading for _, heading in _headings(cuts)]


def path_of(passage: Passage) -> tuple[str, ...]:
    return heading_path(passage.headings)


@lru_cache(_PATHS_KEPT)
def heading_path(headings: tuple[str, ...]) -> tuple[str, ...]:
    """Return a passage's headings once each, without its file's name and labels of asides."""
    unique = dict.fromkeys(headings[1:])
    return tuple(h for h in unique if not (is_navigation_title(h) or is_aside_title(h)))


def section_number(heading: str) -> tuple[int, ...]:
    """Return (26, 2) for "26.2. Backups" and (26,) for "Chapter 26. Backups"."""
    found = _NUMBER.match(heading)
    return tuple(map(int, found[1].split("."))) if found else ()


def joined_headings(names: Iterable[str]) -> str:
    """Write a heading after those that it needs, as in "Printing: Options"."""
    return ": ".join(dict.fromkeys(filter(None, (name.rstrip(" .:：–—") for name in names))))


def without_numbering(heading: str) -> str:
    return _NUMBERING.sub("", heading)


def wholes(cuts: Sequence[Cut]) -> list[Passage]:
    """Join the passages of each table, list and listing again."""
    groups: list[list[Cut]] = []
    for cut in cuts:
        if groups and cut.joint is not None:
            groups[-1].append(cut)
        else:
            groups.append([cut])
    return [joined(group) for group in groups]


def on_page(cuts: Sequence[Cut], page: int) -> list[Cut]:
    place = re.compile(rf"(?:page|slide) {page}\b")
    return [cut for cut in cuts if place.search(cut.passage.location)]


def in_section(cuts: Sequence[Cut], name: str) -> list[Cut]:
    """Return what is under the heading that is most like `name`, each time that it occurs."""
    headings = [*_headings(cuts)]
    likeness = [_likeness(name, heading["heading"]) for _, heading in headings]
    best = max(likeness, default=0)
    places: set[int] = set()
    for number, (start, heading) in enumerate(headings):
        if likeness[number] == best >= _LEAST_SHARED:
            later = headings[number + 1 :]
            ends = (at for at, h in later if at > start and h["level"] <= heading["level"])
            end = next(ends, len(cuts))
            # A title can be followed at once by another of its rank, such as a company's name.
            places.update(range(start, end + _has_only_headings(cuts[start:end])))
    return [cut for at, cut in enumerate(cuts) if at in places]


def _headings(cuts: Sequence[Cut]) -> Iterator[tuple[int, Heading]]:
    for at, (passage, repeated, _, is_navigation, _) in enumerate(cuts):
        text = passage.text[repeated:]
        for block in [] if is_navigation else find_blocks(text):
            if block.kind != "heading":
                break
            words = text[block.line_start : block.end].strip("*# ")
            if not is_navigation_title(words):
                yield at, {"heading": words, "level": block.level, "location": passage.location}


def _has_only_headings(cuts: Sequence[Cut]) -> bool:
    return all(block.kind == "heading" for cut in cuts for block in find_blocks(cut.passage.text))


def _likeness(name: str, heading: str) -> float:
    if fold(name).split() == fold(heading).split():
        return 2
    wanted, held = set(word_terms(name)), set(word_terms(heading))
    return (
        (len(wanted & held) / len(wanted) * 2 + len(wanted & held) / len(held)) / 3
        if wanted & held
        else 0
    )
