"""Outline a report without a model, from the passages that a search for the topic finds."""

import re
from collections import Counter
from collections.abc import Sequence
from math import log

from ..search.library import Library
from ..search.passages import Passage
from ..text.citations import defuse_citations
from ..text.questions import find_keywords, plan_queries
from ..text.terms import is_cjk, stem

_SURVEYED = 24
_NEAR_THE_BEST = 0.4
_HEADING_WORDS = 3
_WORD = re.compile(r"[A-Za-z]{4,}")
_PLACE = re.compile(r"(?:page|slide|lines?) (\d+)")
_LONGEST_RUN = 6
_LIST_OF_TOPICS = re.compile(r",|;|\band\b|[，；、和与及]")


def search_topic(
    topic: str, library: Library, sources: Sequence[str] | None = None
) -> list[Passage]:
    """Search for the topic and for each of its parts, and interleave the best results."""
    parts = [part for part in _LIST_OF_TOPICS.split(topic) if part.strip()]
    found: list[list[Passage]] = []
    for query in dict.fromkeys([*plan_queries(topic), *parts[:_SURVEYED]]):
        hits = library.search(query, _SURVEYED, sources=sources)
        found.append([hit for hit in hits if hit.score >= _NEAR_THE_BEST * hits[0].score])
    by_rank = (hits[rank] for rank in range(_SURVEYED) for hits in found if rank < len(hits))
    return list({(hit.source, hit.location, hit.text): hit for hit in by_rank}.values())[:_SURVEYED]


def outline_sections(passages: Sequence[Passage], most: int) -> list[dict[str, str]]:
    """Make a section for each heading, and for further passages if there are few headings."""
    headings = [_heading(passage) for passage in passages]
    firsts = {heading: at for at, heading in reversed(list(enumerate(headings)))}
    others = [at for at in range(len(passages)) if at not in firsts.values()]
    chosen = _in_reading_order(sorted([*sorted(firsts.values()), *others][:most]), passages)
    shared = Counter(headings[at] for at in chosen)
    frequency = Counter(word.casefold() for passage in passages for word in set(_keywords(passage)))
    sections = []
    for at in chosen:
        heading = question = headings[at]
        if shared[heading] > 1:
            words = _distinctive_words(passages[at], frequency, len(passages))
            heading, question = f"{heading}: {', '.join(words)}", " ".join([heading, *words])
        sections.append({"heading": heading, "question": question})
    return sections


def _in_reading_order(chosen: list[int], passages: Sequence[Passage]) -> list[int]:
    files = [passages[at].source for at in chosen]

    def place(at: int) -> tuple[int, int]:
        number = _PLACE.match(passages[at].location)
        return files.index(passages[at].source), int(number[1]) if number else 0

    return sorted(chosen, key=place)


def _heading(passage: Passage) -> str:
    return defuse_citations(passage.headings[-1] if passage.headings else passage.source)


def _keywords(passage: Passage) -> list[str]:
    """Return the passage's keywords, spelt as they are in the passage."""
    subject = find_keywords(passage.text).subject
    spelt = [word for word in _WORD.findall(passage.text) if stem(word.casefold()) in subject]
    return spelt + [run for run in subject if is_cjk(run) and 1 < len(run) <= _LONGEST_RUN]


def _distinctive_words(passage: Passage, frequency: Counter[str], passages: int) -> list[str]:
    """Pick the words that best tell this passage from the others, by TF-IDF."""
    counts = Counter(word.casefold() for word in _keywords(passage))
    spelling = {word.casefold(): word for word in _keywords(passage)}
    heading = _heading(passage).casefold()
    weights = {
        word: count * log(1 + passages / frequency[word])
        for word, count in counts.items()
        if word not in heading
    }
    best = sorted(weights, key=lambda word: -weights[word])[:_HEADING_WORDS]
    return [spelling[word] for word in best]
