"""Choose the documents that a sentence of a draft is about, and never the draft itself."""

from collections.abc import Iterator
from functools import lru_cache

from ..reports.page.words import words_in
from ..search.library import Library
from ..search.limits import narrowed_to
from ..search.passages import Passage
from ..search.view import LibraryView
from ..text.layout import find_sentences
from ..text.terms import words_and_runs
from .dossier import Dossier
from .lines import Line, read_lines, usual_scale
from .vocabulary import terms_of, with_usual_terms

_HITS, _BEST_HITS, _MOST_DOCUMENTS, _MOST_EDITIONS = 30, 5, 4, 3
_MOST_PASSAGES_READ = 3000  # Of a longer document, only what a search finds is read.
_LONGEST_QUERY = 1000
_LIKELY_EDITION = 0.75
_MOST_OF_IT = 0.7
_SAME_TEXT = 0.95
_KEPT = 8


class Shelf:
    def __init__(self, library: Library, draft: str) -> None:
        whole = library._frozen()
        copies = set(_copies_of(draft, whole))
        with narrowed_to([s for s in whole._index.keys if s not in copies] if copies else None):
            self._library = library._frozen()
        self._view = LibraryView(self._library)
        if self._view.is_empty():
            raise ValueError("There is no document to check against, other than the draft itself.")
        self._identities = self._view.identities()
        self._titles = {source: terms_of(one.title) for source, one in self._identities.items()}
        self._lines_of = lru_cache(_KEPT * _MOST_PASSAGES_READ)(read_lines)
        self._dossier = lru_cache(_KEPT)(self._assemble)

    def dossier_for(self, sentence: str, setting: str) -> Dossier:
        """`setting` is what the draft has said of its subject and its year."""
        chosen, index = self.sources_for(sentence, setting), self._library._index
        long = [s for s in chosen if index.size(index.keys[s]) > _MOST_PASSAGES_READ]
        excerpts = self.search(sentence, _HITS, long)
        return self._dossier(tuple(s for s in chosen if s not in long), tuple(excerpts))

    def search(self, text: str, count: int, sources: list[str]) -> list[Passage]:
        query = with_usual_terms(text[:_LONGEST_QUERY])
        return self._library.search(query, count, sources=sources) if sources else []

    def sources_for(self, sentence: str, setting: str) -> list[str]:
        query = with_usual_terms(sentence[:_LONGEST_QUERY])
        texts = (setting, sentence, f"{sentence} {setting}")
        named = [source for text in texts for source in self._named(text)]
        hits = self._library.search(query, _HITS, question=setting)
        sources = [hit.source for hit in hits]
        if named:  # A note that has no subject of its own may be about this one.
            found = [one for one in sources[:_BEST_HITS] if not self._identities[one].subject]
        elif titled := self._titled(setting):
            found = [*titled, *(hit.source for hit in hits[:1] if _has_most_of(hit, sentence))]
        else:
            on_topic = [hit.source for hit in self._library.search(setting, _BEST_HITS)]
            is_small = len(self._identities) <= _MOST_DOCUMENTS
            found = [*self._identities] if is_small else [*on_topic[:1], *sources, *on_topic]
            current = self._view.best_editions(f"{sentence} {setting}", found)
            found = [source for source in found if source in current] or found
        return sorted({*named, *[*dict.fromkeys(found)][:_MOST_DOCUMENTS]})

    def _named(self, text: str) -> Iterator[str]:
        """Yield the likeliest editions of each subject that a text names."""
        sources = self._library._index.sources
        for weights in self._view.focus(text[:_LONGEST_QUERY]).named:
            likely = [key for key, weight in weights.items() if weight >= _LIKELY_EDITION]
            likely.sort(key=lambda key: -weights[key])
            yield from (sources[key] for key in likely[:_MOST_EDITIONS])

    def _titled(self, setting: str) -> list[str]:
        """Return the documents of a large library whose title the draft has taken for its own."""
        if len(self._identities) <= _MOST_DOCUMENTS:
            return []
        heads = [head for line in setting.splitlines() if (head := terms_of(line))]
        return [source for source, title in self._titles.items() if title in heads]

    def _assemble(self, sources: tuple[str, ...], excerpts: tuple[Passage, ...]) -> Dossier:
        passages = [passage for source in sources for passage in self._library.read(source)]
        identities = {p.source: self._identities[p.source] for p in (*passages, *excerpts)}
        owners = {source: terms_of(one.subject) for source, one in identities.items()}
        lines: list[Line] = []
        for source in identities:
            own = [passage for passage in (*passages, *excerpts) if passage.source == source]
            usual = usual_scale(own)
            lines += [line for passage in own for line in self._lines_of(passage, usual)]
        years = {source: int(one.date[:4] or 0) for source, one in identities.items()}
        subjects = set(filter(None, owners.values()))
        return Dossier(lines, subjects.pop() if len(subjects) == 1 else frozenset(), years)


def _has_most_of(passage: Passage, sentence: str) -> bool:
    terms = terms_of(sentence)
    return len(terms & terms_of(passage.text)) > _MOST_OF_IT * len(terms)


def _copies_of(draft: str, library: Library) -> Iterator[str]:
    """Yield the documents that are the draft, in any format, or the page of a checked one."""
    ours = _sentences(draft)
    hits = library.search(draft[:_LONGEST_QUERY], _HITS)
    for source in dict.fromkeys(hit.source for hit in hits):
        index = library._index
        if source.lower().endswith((".html", ".htm")) and _is_our_page(library.read(source)):
            yield source
        elif len(ours) > 1 and index.size(index.keys[source]) <= 2 * len(ours):
            theirs = _sentences("\n\n".join(passage.text for passage in library.read(source)))
            if len(ours & theirs) >= _SAME_TEXT * max(len(ours), len(theirs)):
                yield source


def _is_our_page(passages: list[Passage]) -> bool:
    labels = tuple(f"{words_in(language).kinds['checked']} ·" for language in ("en", "zh"))
    return any(passage.text.startswith(labels) for passage in passages[:1])


def _sentences(text: str) -> set[str]:
    return {" ".join(words_and_runs(sentence.text)) for sentence in find_sentences(text)}
