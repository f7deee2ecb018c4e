"""Keep quotations to the subject and the edition that a question asks about."""

from collections.abc import Sequence, Set

from ..search.catalog import Focus
from ..search.library import Library
from ..text.editions import find_editions
from .relevance import Relevance

_ENOUGH_BESIDE_A_MENTION = 0.8


class Subjects:
    def __init__(self, question: str, library: Library | None) -> None:
        self._library = library
        self._keys = library._index.keys if library else {}
        self._focus = library._catalog.focus(question, "", None) if library else Focus()
        self._years = tuple(map(str, find_editions(question).years))

    def topic_of(self, query: str) -> str:
        """The name and the year that chose a document are true of all its sentences."""
        topic = self._focus.topic_of(query)
        return topic if any(map(str.isalpha, topic)) else query

    def sources_by_subject(self, sources: Sequence[str]) -> list[set[str]]:
        """Group the sources to quote, so that each subject of a comparison gets its answer."""
        kept = self._right_editions(sources)
        if len(self._focus.named) < 2:
            return [kept]
        return [{s for s in kept if self._keys.get(s) in group} for group in self._focus.named]

    def admits(self, source: str, sentence: str, terms: Set[str], query: str) -> bool:
        """Check a sentence, whose `terms` include those of its headings and its table's header."""
        key = self._keys.get(source)
        if key is None or self._library is None:
            return True
        identity = self._library._catalog.identities[key]
        is_of_another_year = (
            self._years and identity.date and not identity.date.startswith(self._years)
        )
        if is_of_another_year and identity.kind and terms.isdisjoint(self._years):
            return False
        if key not in self._focus.foreign:
            return True
        # Another subject's document answers only where it says this very thing of the name.
        if self._focus.named or not self._focus.is_mentioned_in(sentence):
            return False
        rest = Relevance(self._focus.without_names(query), [terms], self._library)
        return rest.coverage(terms) >= _ENOUGH_BESIDE_A_MENTION

    def _right_editions(self, sources: Sequence[str]) -> set[str]:
        """Keep the edition that was found first, and any other whose year the question names."""
        if self._library is None:
            return set(sources)
        catalog, kept = self._library._catalog, []
        for key in dict.fromkeys(self._keys[source] for source in sources if source in self._keys):
            is_named = catalog.identities[key].date.startswith(self._years)
            if is_named or not any(catalog.are_editions(key, other) for other in kept):
                kept.append(key)
        return {s for s in sources if s not in self._keys or self._keys[s] in kept}
