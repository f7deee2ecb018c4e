"""Decide from the documents' identities which of them a question is about."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import PurePath

from ..text.editions import Editions, find_editions, with_plain_years, without_years
from ..text.terms import fold, is_cjk
from .identity import Identity
from .index import KeywordIndex
from .mentions import Mention, find_strangers, mentions_of, squeezed

# A document's weight is multiplied by these when it is a less likely edition.
_ALSO_NAMED, _NOT_NAMED, _OLDER, _TOO_NARROW, _OTHER_KIND = 0.7, 0.4, 0.8, 0.75, 0.8
_LEAST_SHARE_OF_MENTIONS, _RARE = 0.25, 0.03
_PASSAGES_FOR_SPELLING = 12


@dataclass(frozen=True)
class Focus:
    """Where to look for an answer."""

    named: list[dict[str, float]] = field(default_factory=list)
    """For each subject that is named, the weight of each of its documents."""
    others: dict[str, float] = field(default_factory=dict)
    """The weights of the other documents, where those are not 1."""
    foreign: set[str] = field(default_factory=set)
    """The documents of other subjects, of which only passages with one of the `names` count."""
    names: list[str] = field(default_factory=list)
    years: set[int] = field(default_factory=set)
    """The years that chose an edition."""

    def weight_of(self, key: str) -> float:
        named = next((group[key] + 1 for group in self.named if key in group), None)
        return named or (0 if key in self.foreign else self.others.get(key, 1))

    def is_mentioned_in(self, text: str) -> bool:
        """ "Target" is mentioned only with its capital, whichever way the question wrote it."""
        found = (use for name in self.names for use in _pattern(name).findall(text))
        return any(not use.islower() for use in found)

    def topic_of(self, query: str) -> str:
        """Take out the words that chose the documents, since those say nothing of the page."""
        query = self.without_names(query) if self.named else query
        return with_plain_years(without_years(query, self.years))

    def without_names(self, query: str) -> str:
        for name in self.names:
            query = _pattern(name).sub(" ", query)
        return query


class Catalog:
    """The identities of an index's documents, by key."""

    def __init__(self, index: KeywordIndex, identities: Mapping[str, Identity]) -> None:
        self.identities = identities
        self._index = index
        self._owners: dict[str, bool] = {}
        self._by_subject: dict[str, list[str]] = defaultdict(list)
        self._series_of: dict[str, str] = {}
        for key, identity in identities.items():
            if identity.subject:
                self._by_subject[squeezed(identity.subject)].append(key)
            if identity.date or identity.version:
                name = find_editions(PurePath(key).name).rest
                self._series_of[key] = squeezed(identity.subject) or squeezed(name)

    def focus(self, query: str, question: str, within: Collection[str] | None) -> Focus:
        """A query goes by the names and dates of its `question` unless it has its own."""
        if not (self._by_subject or self._series_of):
            return Focus()
        subjects = {
            subject: allowed
            for subject, keys in self._by_subject.items()
            if (allowed := [key for key in keys if within is None or key in within])
        }
        named = self._named(query, subjects) or self._named(question, subjects)
        asked = find_editions(query) or find_editions(question)
        names = [mention.text for mention in named.values()]
        if subjects and not named:
            names = find_strangers(question or query, lambda name: self._spellings(name, within))
        rivals = [s for s in subjects if names and s not in named and self._owns_its_name(s)]
        foreign = {key for subject in rivals for key in subjects[subject]}
        words = f"{query} {question}"
        groups = [self._weights(subjects[subject], asked, words) for subject in named]
        series: dict[str, list[str]] = defaultdict(list)
        for key, name in self._series_of.items():
            if (within is None or key in within) and key not in foreign and name not in named:
                series[name].append(key)
        others: dict[str, float] = {}
        for keys in series.values():
            others |= self._weights(keys, asked, words) if len(keys) > 1 else {}
        chosen = [
            key for group in (*groups, others) for key, weight in group.items() if weight == 1
        ]
        years = {year for key in chosen if (year := _year(self.identities[key])) in asked.years}
        return Focus(groups, others, foreign, names, years)

    def are_editions(self, one: str, other: str) -> bool:
        """Check whether two documents are the same one at different dates or versions."""
        series = self._series_of.get(one)
        if series is None or series != self._series_of.get(other):
            return False
        return _age(self.identities[one]) != _age(self.identities[other])

    def differ_in_subject(self, one: str, other: str) -> bool:
        subjects = {squeezed(self.identities[key].subject) for key in (one, other)}
        return len(subjects) == 2 and all(subjects)

    def _owns_its_name(self, subject: str) -> bool:
        """A name that is all over the documents, as "SQL" is in a manual, singles out none."""
        if subject not in self._owners:
            keys = self._by_subject[subject]
            inside, outside = self._index.count_mentions(self.identities[keys[0]].subject, keys)
            is_mostly_inside = inside + 1 >= (inside + outside + 1) * _LEAST_SHARE_OF_MENTIONS
            self._owners[subject] = is_mostly_inside or outside < len(self._index) * _RARE
        return self._owners[subject]

    def _spellings(self, name: str, within: Collection[str] | None) -> list[str]:
        """Return how the documents write a word, since capitals show whether it is a name."""
        pattern = re.compile(rf"(?<![\w./]){re.escape(name)}", re.IGNORECASE)
        texts = self._index.texts_with(name, within, _PASSAGES_FOR_SPELLING)
        return [found for text in texts for found in pattern.findall(text)]

    def _named(self, text: str, subjects: Mapping[str, list[str]]) -> dict[str, Mention]:
        found: dict[str, Mention] = {}
        for spelling in ("subject", "full_name"):
            names = {
                (subject, name)
                for subject, keys in subjects.items()
                for name in (getattr(self.identities[key], spelling) for key in keys)
                if name
            }
            for subject, _, mention in mentions_of(sorted(names), text):
                if self._owns_its_name(subject):
                    found[subject] = mention
            if found:
                break
        return found

    def _weights(self, keys: list[str], asked: Editions, words: str) -> dict[str, float]:
        editions = {key: self.identities[key] for key in keys}
        by_year = _year_weights({_year(one) for one in editions.values()}, asked.years)
        has_version = any(_has_version(one, asked) for one in editions.values())
        latest = max(map(_age, editions.values()))
        said = {squeezed(word) for word in fold(words).split()}
        kinds = {key: len(_kind_words(key, one) & said) for key, one in editions.items()}
        weights: dict[str, float] = {}
        for key, one in editions.items():
            weight = by_year[_year(one)] * _period_weight(one, asked)
            if has_version:
                weight *= 1 if _has_version(one, asked) else _NOT_NAMED
            elif not asked.years and (one.date or one.version) and _age(one) != latest:
                weight *= _OLDER
            weights[key] = weight * (1 if kinds[key] == max(kinds.values()) else _OTHER_KIND)
        best = max(weights.values())
        return {key: round(weight / best, 2) for key, weight in weights.items()}


def _pattern(name: str) -> re.Pattern[str]:
    words = r"[\s-]*".join(map(re.escape, re.split(r"[\s-]+", name)))
    start, end = ("", "") if is_cjk(name) else (r"(?<![a-z\d])", r"(?![a-z\d])(?:['’]s?)?")
    return re.compile(start + words + end, re.IGNORECASE)


def _year(identity: Identity) -> int:
    return int(identity.date[:4] or 0)


def _age(identity: Identity) -> tuple[int, list[int], str]:
    version = [int(number) for number in identity.version.split(".") if number]
    quarter = identity.date.partition(" Q")[2]
    in_year = f"{_year(identity)}-{int(quarter) * 3:02}" if quarter else identity.date
    return _year(identity), version, in_year if len(in_year) > 4 else "whole year"


def _has_version(identity: Identity, asked: Editions) -> bool:
    return any(f"{identity.version}.".startswith(f"{version}.") for version in asked.versions)


def _year_weights(held: set[int], asked: Collection[int]) -> dict[int, float]:
    """An edition also tells of the years before it, so the last year that is named comes first."""
    if not asked:
        return dict.fromkeys(held, 1.0)
    later = sorted(year for year in held if year > min(asked))
    best = max(held.intersection(asked), default=later[0] if later else max(held))
    weights = {year: _ALSO_NAMED if year in asked or not year else _NOT_NAMED for year in held}
    return weights | {best: 1.0}


def _period_weight(identity: Identity, asked: Editions) -> float:
    """A report on a day or a quarter is the best source for it, and a poor one for the year."""
    if {identity.date, identity.first_page_day}.intersection(asked.days):
        return 1 / _NOT_NAMED if len(identity.date) > 4 else 1 / _TOO_NARROW
    quarter = identity.date.partition(" Q")[2]
    if quarter and int(quarter) in asked.quarters:
        return 1 / _ALSO_NAMED
    return _TOO_NARROW if len(identity.date) > 4 and asked.years else 1


def _kind_words(key: str, identity: Identity) -> set[str]:
    words = re.split(r"[\s_,]+", f"{find_editions(PurePath(key).stem).rest} {identity.kind}")
    return {squeezed(word) for word in words} - {"", *map(squeezed, identity.subject.split())}
