"""Outline a report on a topic without a model, from the sections that a search finds."""

import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import chain, zip_longest
from pathlib import PurePath

from ..extractive.quotations import quotations_of
from ..extractive.relevance import Relevance
from ..search.library import Library
from ..search.passages import Passage
from ..search.sections import joined_headings, path_of, section_number
from ..search.view import LibraryView
from ..text.questions import find_keywords, plan_queries
from ..text.terms import index_terms, reading_length
from .planned import PlannedSection, planned_section

_SURVEYED, _MOST_QUERIES = 60, 12
_NEAR_THE_BEST, _WORTH_A_SECTION, _IN_THE_CHAPTER = 0.4, 0.25, 1.6
# These are shares of a query's weight: in a heading that names it, and in a passage about it.
_NAMED, _MENTIONED, _LEAST_COVERED = 0.75, 0.6, 0.45
_LONGEST_SECTION, _MOST_PASSAGES, _ENOUGH_NAMED = 9000, 12, 3
_FOR_A_HEADING, _FOR_MORE_HITS, _SAME_TEXT = 0.6, 0.1, 0.7
_LIST_OF_TOPICS = re.compile(r",|;|\band\b|[，；、和与及]")


@dataclass
class _Section:
    source: str
    path: tuple[str, ...]
    page: str  # Pages stand in for sections where there are no headings.
    is_named: bool = False  # Its heading, or one above it, names the topic.
    is_named_in_full: bool = False
    hits: list[int] = field(default_factory=list)
    score: float = 0.0
    number: tuple[int, ...] = ()  # This is its file's number, where a chapter has several files.

    @property
    def chapter(self) -> object:
        return (PurePath(self.source).parent, self.number[0]) if self.number else self.source


def search_topic(topic: str, library: Library, view: LibraryView) -> list[Passage]:
    """Search for the topic and for each of its parts, and interleave the best results."""
    found = _search(topic, library, view).values()
    by_rank = filter(None, chain.from_iterable(zip_longest(*found)))
    return list({(hit.source, hit.location, hit.text): hit for hit in by_rank}.values())


def outline_topic(
    topic: str, library: Library, view: LibraryView, most: int
) -> list[PlannedSection]:
    """Choose the documents' own sections that say most on the topic, in their order."""
    found = _search(topic, library, view)
    read = {s: library.read(s) for s in dict.fromkeys(p.source for p in chain(*found.values()))}
    sections = [_sections_of(q, hits, library, read) for q, hits in found.items()]
    chosen: list[tuple[_Section, list[int]]] = []
    said: list[set[str]] = []
    for section in _best_first(sections, is_one_topic=len(plan_queries(topic)) == 1):
        passages = read[section.source]
        is_taken = any(_place(section) == _place(other) for other, _ in chosen)
        if len(chosen) < most and not is_taken and (new := _unsaid(section, passages, said)):
            chosen.append((section, new))
    chapters = [section.chapter for section, _ in chosen]
    chosen.sort(key=lambda pair: (chapters.index(pair[0].chapter), pair[0].number, pair[1][0]))
    headings = _headings([section for section, _ in chosen], library, read)
    return [
        planned_section(topic, heading, [(section.source, at) for at in places])
        for heading, (section, places) in zip(headings, chosen, strict=True)
    ]


def _search(topic: str, library: Library, view: LibraryView) -> dict[str, list[Passage]]:
    """Return each query's hits, from one edition of each document that is on the subject."""
    focus = view.focus(topic)
    parts = [part for part in _LIST_OF_TOPICS.split(topic) if part.strip()]
    found: dict[str, list[Passage]] = {}
    for query in [*dict.fromkeys([*plan_queries(topic), *parts])][:_MOST_QUERIES]:
        words = focus.topic_of(query).strip()
        if not any(map(str.isalpha, words)) and found:
            continue
        hits = library.search(query, _SURVEYED, sources=view.sources, question=topic, whole=True)
        found[words if any(map(str.isalpha, words)) else query] = hits
    kept = view.best_editions(topic, [hit.source for hit in chain(*found.values())])
    found = {query: [hit for hit in hits if hit.source in kept] for query, hits in found.items()}
    return {
        query: [hit for hit in hits if hit.score >= _NEAR_THE_BEST * hits[0].score]
        for query, hits in found.items()
    }


def _sections_of(
    query: str, hits: list[Passage], library: Library, read: dict[str, list[Passage]]
) -> list[_Section]:
    relevance = Relevance(query, [], library)

    def coverage(*texts: str) -> float:
        return relevance.coverage(set(index_terms("\n".join(texts))))

    best = max((coverage(*hit.headings, hit.text) for hit in hits), default=0)
    # A match by meaning may have none of the words.
    least = 0 if library._searcher.semantic else max(_MENTIONED * best, _LEAST_COVERED)
    sections: dict[tuple[str, tuple[str, ...], str], _Section] = {}
    for hit in hits:
        passages, path = read[hit.source], path_of(hit)
        at = next((at for at, p in enumerate(passages) if p.text == hit.text), None)
        if at is None or coverage(*hit.headings, hit.text) < least:
            continue
        named = [depth for depth, heading in enumerate(path, 1) if coverage(heading) >= _NAMED]
        depth = named[0] if named else len(path)
        # A chapter on the topic is too much for one section, so its own sections are taken.
        if depth < len(path) and _size(passages, path[:depth]) > _LONGEST_SECTION:
            depth += 1
        page = hit.location if not path and hit.location.startswith(("page", "slide")) else ""
        new = _Section(hit.source, path[:depth], page, bool(named), 1 in map(coverage, path))
        section = sections.setdefault(_place(new), new)
        if not section.hits:
            section.number = section_number("".join(path_of(passages[0])[:1]))
            own = "".join(section.path[-1:])
            # "Replication" says more for a section than "Replication Message Formats" does.
            words = [term for term in find_keywords(own).wanted_terms if term.isalpha()]
            exactness = len({*words} & {*relevance.keywords.wanted_terms}) / max(len(words), 1)
            by_heading = (coverage(*section.path) + coverage(own)) / 2 + exactness
            section.score = hit.score * (1 + _FOR_A_HEADING * by_heading)
        elif len(section.hits) < _MOST_PASSAGES / 2:
            section.score += hit.score * _FOR_MORE_HITS
        section.hits.append(at)
    return list(sections.values())


def _best_first(found: list[list[_Section]], *, is_one_topic: bool) -> list[_Section]:
    """Take each query's sections in turn. The best one shows which chapter is on the topic."""
    leading = next((max(one, key=lambda s: s.score).chapter for one in found if one), None)

    def merit(section: _Section) -> float:
        return section.score * (_IN_THE_CHAPTER if section.chapter == leading else 1)

    # If a heading names all of "backup and recovery", other chapters' "recovery" is another thing.
    homes = (
        {section.chapter for section in found[0] if section.is_named_in_full}
        if is_one_topic
        else ()
    )
    rankings = []
    for at, each in enumerate(found):
        sections = [s for s in each if not (at and homes) or s.chapter in homes]
        # Where several headings name the topic, a mention under another would be padding.
        named = [section for section in sections if section.is_named]
        ranked = sorted(named if len(named) >= _ENOUGH_NAMED else sections, key=merit, reverse=True)
        rankings.append([s for s in ranked if merit(s) >= _WORTH_A_SECTION * merit(ranked[0])])
    return [*filter(None, chain.from_iterable(zip_longest(*rankings)))]


def _place(section: _Section) -> tuple[str, tuple[str, ...], str]:
    return section.source, section.path, section.page


def _size(passages: list[Passage], path: tuple[str, ...]) -> int:
    return sum(reading_length(p.text) for p in passages if path_of(p)[: len(path)] == path)


def _unsaid(section: _Section, passages: list[Passage], said: list[set[str]]) -> list[int]:
    """Choose a section's passages, and add them to `said`. Long documents repeat themselves."""
    places = section.hits
    if section.is_named:
        paths = [path_of(passage) for passage in passages]
        own = [at for at, path in enumerate(paths) if path == section.path]
        below = [at for at, path in enumerate(paths) if path[: len(section.path)] == section.path]
        is_chapter = (
            own and len(section.path) == 1 and _size(passages, section.path) > _LONGEST_SECTION
        )
        # A subsection is read from its start, wherever in it the search landed.
        starts = [paths.index(paths[hit]) for hit in section.hits]
        more = [*starts, *(at + 1 for at in starts if at + 1 in below), *section.hits]
        places = own if is_chapter else [*below[: _MOST_PASSAGES // 2], *more]
    new: list[int] = []
    for at in [*dict.fromkeys(places)][:_MOST_PASSAGES]:
        terms = set(index_terms(passages[at].text))
        is_said = any(len(terms & other) > _SAME_TEXT * len(terms | other) for other in said)
        if not is_said and any(quotations_of(vars(passages[at]), 1, set())):
            new.append(at)
    said += [set(index_terms(passages[at].text)) for at in new]
    return sorted(new)


def _headings(
    sections: list[_Section], library: Library, read: dict[str, list[Passage]]
) -> list[str]:
    """A heading such as "Notes" needs the one above it, and one of several subjects its name."""
    subjects = {one["source"]: one["subject"] for one in library.catalog()}
    has_many = len({subjects[section.source] for section in sections} - {""}) > 1
    paths = {(p.source, path_of(p)) for passages in read.values() for p in passages}
    places = {(source, path[:end]) for source, path in paths for end in range(1, len(path) + 1)}
    uses = Counter(path[-1].casefold() for _, path in places)
    headings = []
    for section in sections:
        name = PurePath(section.source).stem if library._are_files else section.source
        *above, last = section.path or [", ".join(filter(None, [name, section.page]))]
        is_vague = uses[last.casefold()] > 1
        names = [subjects[section.source] * has_many, (above or [name])[-1] * is_vague, last]
        headings.append(joined_headings(names))
    return headings
