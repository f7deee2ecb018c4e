"""A library as one run may see it, described briefly enough for a prompt."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice
from pathlib import PurePath

from ..text.languages import language_name
from ..text.terms import index_terms
from .catalog import Focus
from .identity import Identity
from .library import Library
from .mentions import squeezed
from .sections import Heading

_LONGEST_LINE, _LONGEST_HEADING, _MOST_HITS, _MOST_LANGUAGES = 220, 90, 30, 8
_MOST_REPEATS = 2
_PASSAGES_OF_A_TINY_LIBRARY, _PASSAGES_OF_A_LONG_DOCUMENT = 8, 20


class LibraryView:
    """Shows the documents that the limits in force allow, or those of them in `sources`."""

    def __init__(self, library: Library, sources: Sequence[str] | None = None) -> None:
        self.library = library = library._frozen()
        """The library as it was when the view was made, whatever has changed since."""
        self.sources = sources
        self._index, self._catalog = library._index, library._catalog
        self._within = None if sources is None else library._names.keys_of(sources)
        self._keys = [k for k in self._index.sources if self._within is None or k in self._within]

    def is_empty(self) -> bool:
        return not self._keys

    def focus(self, question: str) -> Focus:
        return self._catalog.focus(question, "", self._within)

    def likeliest(self, question: str) -> list[str]:
        """Return the best edition of each subject that a question names, or the only document."""
        keys = [max(group, key=group.__getitem__) for group in self.focus(question).named]
        return [self._index.sources[key] for key in (self._keys if len(self._keys) == 1 else keys)]

    def identities(self) -> dict[str, Identity]:
        return {self._index.sources[key]: self._catalog.identities[key] for key in self._keys}

    def best_editions(self, question: str, sources: Sequence[str]) -> set[str]:
        """Of these documents, keep one edition of each, and none about another subject."""
        focus, kept = self.focus(question), list[str]()
        keys = [self._index.keys[source] for source in dict.fromkeys(sources)]
        for key in sorted(keys, key=lambda key: -focus.weight_of(key)):
            is_edition = any(self._catalog.are_editions(key, other) for other in kept)
            if key not in focus.foreign and not is_edition:
                kept.append(key)
        return {self._index.sources[key] for key in kept}

    def is_tiny(self) -> bool:
        sizes = map(self._index.size, self._keys)
        return len(self._keys) <= _PASSAGES_OF_A_TINY_LIBRARY >= sum(islice(sizes, _MOST_HITS))

    def is_long(self, source: str) -> bool:
        return self._index.size(self._index.keys[source]) > _PASSAGES_OF_A_LONG_DOCUMENT

    def needs_aiming(self) -> bool:
        """Check for long or look-alike documents. Among short notes, a plain search does."""
        identities = (self._catalog.identities[key] for key in self._keys)
        sources = (self._index.sources[key] for key in self._keys[:_MOST_HITS])
        return any(one.subject for one in identities) or any(map(self.is_long, sources))

    def sources_named(self, name: str) -> list[str]:
        """Return the documents that a planner means by a name from `listing`, or by a subject."""
        with suppress(ValueError):
            keys = self.library._names.keys_of([name.strip()])
            return [self._index.sources[key] for key in self._keys if key in keys]
        return self.likeliest(name.replace("_", " "))

    def listing(self, question: str, room: int) -> str:
        """List the documents, those that bear on the question first, within `room` characters."""
        identities = self._catalog.identities
        counts = Counter(identities[key].language for key in self._keys)
        languages = (f"{language_name(c)} ({n})" for c, n in counts.most_common(_MOST_LANGUAGES))
        lines = [f"Documents: {len(self._keys)}. Languages: {', '.join(languages)}."]
        for at, key in enumerate(self._by_relevance(question)):
            line = self._line(key, with_language=len(counts) > 1)
            if (room := room - len(line) - 1) < 0:
                lines.append(f"And {len(self._keys) - at} more, which queries search too.")
                break
            lines.append(line)
        return "\n".join(lines)

    def outline(self, source: str, room: int, about: str = "") -> str:
        """List a document's headings. If they do not all fit, keep the largest and the nearest."""
        headings = _without_repeats(self.library.outline(source))
        wanted = set(index_terms(about))
        terms = [wanted.intersection(index_terms(heading["heading"])) for heading in headings]
        counts = Counter(term for found in terms for term in found)
        nearness = [sum(1 / counts[term] for term in found) for found in terms]
        nearest = sorted(range(len(headings)), key=lambda at: -nearness[at])[: room // 200]
        sizes = _section_sizes(headings)
        largest = sorted(range(len(headings)), key=lambda at: (-sizes[at], headings[at]["level"]))
        lines: dict[int, str] = {}
        for at in dict.fromkeys([*(at for at in nearest if nearness[at]), *largest]):
            line = _outline_line(headings[at])
            if (room := room - len(line) - 1) < 0:
                break
            lines[at] = line
        more = f", {len(lines)} of its {len(headings)} headings" * (len(lines) < len(headings))
        listed = [lines[at] for at in sorted(lines)] or ["It has no headings."]
        return "\n".join([f"{self.name_of(source)}{more}:", *listed])

    def name_of(self, source: str) -> str:
        """Leave out the folders, which a model need not see, unless they tell files apart."""
        path = PurePath(source)
        if not self._index.by_key[self._index.keys[source]].path:
            return source
        return path.name if self._file_names[path.name] == 1 else "/".join(path.parts[-2:])

    @cached_property
    def _file_names(self) -> Counter[str]:
        return Counter(PurePath(self._index.sources[key]).name for key in self._keys)

    def _by_relevance(self, question: str) -> list[str]:
        focus = self.focus(question)
        named = [key for group in focus.named for key in sorted(group, key=lambda k: -group[k])]
        hits = self.library._searcher.unranked(question, _MOST_HITS, self._within)
        found = [self._index.keys[passage.source] for passage in self._index.passages(hits)]
        return list(dict.fromkeys([*named, *found, *self._keys]))

    def _line(self, key: str, *, with_language: bool) -> str:
        one, name = self._catalog.identities[key], self.name_of(self._index.sources[key])
        dated = one.first_page_day if one.date and one.first_page_day != one.date else ""
        facts = [
            *(fact for fact in (one.subject, one.kind) if fact.lower() not in one.title.lower()),
            one.date,
            dated and f"dated {dated}",
            one.version and f"version {one.version}",
            language_name(one.language) * with_language,
        ]
        told = "; ".join(filter(None, [one.title * (one.title != PurePath(name).stem), *facts]))
        return " ".join(f"- {name}{': ' * bool(told)}{told}".split())[:_LONGEST_LINE]


def edition_of(library: Library, source: str) -> str:
    """Say whose a document is and from when, as far as its name does not."""
    index = library._index
    if source not in index.keys:
        return ""
    one, name = index.by_key[index.keys[source]].identity, squeezed(PurePath(source).name)
    facts = (one.subject, one.date, one.version)
    return " ".join(fact for fact in facts if squeezed(fact) not in name)


def may_differ(library: Library, one: str, other: str) -> bool:
    """Check whether two sources are editions of one document, or are about different subjects."""
    library = library._frozen()
    keys, catalog = library._index.keys, library._catalog
    if one not in keys or other not in keys:
        return False
    pair = keys[one], keys[other]
    return catalog.are_editions(*pair) or catalog.differ_in_subject(*pair)


def _without_repeats(headings: Sequence[Heading]) -> list[Heading]:
    """A heading that keeps coming back heads the page, or says too little to choose by."""
    seen: Counter[str] = Counter()
    kept: list[Heading] = []
    for heading in headings:
        seen[heading["heading"]] += 1
        kept += [heading] if seen[heading["heading"]] <= _MOST_REPEATS else []
    return kept


def _section_sizes(headings: Sequence[Heading]) -> list[int]:
    """Count the headings under each one."""
    sizes = [0] * len(headings)
    above: list[int] = []
    for at, heading in enumerate(headings):
        above = [other for other in above if headings[other]["level"] < heading["level"]]
        for other in above:
            sizes[other] += 1
        above.append(at)
    return sizes


def _outline_line(heading: Heading) -> str:
    place = heading["location"] if heading["location"].startswith(("page", "slide")) else ""
    words = " ".join(heading["heading"].split())[:_LONGEST_HEADING]
    return f"{'#' * heading['level']} {words}{f' ({place})' if place else ''}"
