"""Find sentences in which two sources contradict each other."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import PurePath
from typing import Any

from typing_extensions import TypedDict

from ..text.citations import defuse_citations
from ..text.layout import find_sentences
from ..text.quantities import are_equal
from ..text.questions import find_keywords
from ..text.terms import index_terms, is_cjk, stem
from ..text.wording import Token, Wording
from .contexts import FILE_KEYS, Context, in_context, is_whole
from .sources.source import SourceLike, checked_sources, text_of

MAX_SENTENCES = 1000
_LONGEST_SENTENCE = 600
_MOST_ADDED_WORDS = 2
_LONG_QUESTION = 8  # With this many keywords, one in common with a sentence is often chance.
# What such a sentence is about stands in the sentence before it.
_REFERS_BACK = re.compile(
    r"\b(?:that|such|the same) (?:date|day|time|year|period|case)\b|届时|当时|同期", re.IGNORECASE
)
# The comparison ignores interchangeable verbs.
_LIGHT = """
    give given issue offer provide grant allow permit accept available made make get receive request
    customer user take now currently always please possible 申 请 办 理 提 供 需 要 须 必 应
"""
_LIGHT_KEYS = frozenset(map(stem, _LIGHT.split()))
# In "The default is 5", only the paragraph says what has that value.
_OF_ANYTHING = re.compile(r"default|valu|set|maximum|minimum|[默认值]")
_NUMBERED = re.compile(r"day|week|quarter|step|stage|phase|level|tier|version|release|第")
_CAPTION = re.compile(r"(?:table|figure|example|[表图例]) ?[\d.\-]+[.:：]?$", re.IGNORECASE)
_PRONOUN = re.compile(r"\W*(?:(?:it|its|he|his|she|her|they|their)\b|[它他她其该])", re.IGNORECASE)
_DEFINITE = re.compile(r"\W*(?:the|this|these|there|as of|in|at)\b", re.IGNORECASE)
_FLOOR = re.compile(r"\b(?:at least|more than|over|above|from)\b|至少|以上", re.IGNORECASE)
_CONDITION = re.compile(
    r"\b(?:if|unless|except|after|before|for|when|with|without|outside)\b|[后前外若]|如果|超过",
    re.IGNORECASE,
)


class Conflict(TypedDict):
    """Two sentences that contradict each other."""

    cites: list[int]
    """The numbers of the two sources, counted from 1."""
    sentences: list[str]
    """The sentence from each source, in the same order."""
    reason: str
    """How the sentences differ, as in "[1] says 7 days where [2] says 30 days"."""


@dataclass(frozen=True)
class _Candidate:
    """A source sentence that bears on the question."""

    cite: int
    file: str
    wording: Wording
    words: list[Token]
    subject: frozenset[str]  # These terms give the passage's topic, if the sentence does not.
    context: Context


def find_conflicts(question: str, sources: Sequence[SourceLike]) -> list[Conflict]:
    """Return each pair of sentences from two sources that differ only in a number or a negation.

    Args:
        question: Only sentences that share a keyword with it are compared, up to 1,000 of them.
        sources: Strings, `Passage`s, or dicts with a `text` key. Sentences under different
            headings or lead-ins, in the text or in `headings`, are about different things.

    Raises:
        TypeError: `sources` is not a list of such sources.
    """
    asked = set(find_keywords(question).wanted_terms)
    numbered = enumerate(checked_sources(sources), 1)
    candidates = [s for cite, source in numbered for s in _candidates(cite, source, asked)]
    conflicts: dict[frozenset[str], Conflict] = {}
    for first, second in combinations(candidates[:MAX_SENTENCES], 2):
        is_comparable = _may_disagree(first, second) and _are_alike(first, second)
        reason = _difference(first, second) if is_comparable else None
        if reason and not _are_set_apart(first, second):
            cites, sentences = [first.cite, second.cite], [first.wording.text, second.wording.text]
            found = Conflict(cites=cites, sentences=sentences, reason=reason)
            conflicts.setdefault(frozenset(sentences), found)
    return list(conflicts.values())


def _candidates(cite: int, source: SourceLike, asked: set[str]) -> Iterator[_Candidate]:
    passage = defuse_citations(text_of(source))
    file, above = _field(source, "source"), [*map(str, _field(source, "headings") or ())]
    placed = [(s.text, context) for s, context in in_context(passage, above[1:])]
    prose = [text for text, _ in placed]
    headings = [s.text for s in find_sentences(passage) if s.kind == "heading"]
    titles = [*headings, PurePath(str(file or "")).stem, *above]
    mentioned = asked.union(*map(index_terms, prose))
    # A word in a title names the subject only if the question or the text uses that word too.
    subject = {key for key in _title_keys(titles) if len(key) > 1 and key in mentioned}
    opening = _names(Wording.of(prose[0])) if prose else set()
    least_shared = 1 + (sum(not is_cjk(term) for term in asked) >= _LONG_QUESTION)
    for text, context in placed:
        is_statement = len(text) <= _LONGEST_SENTENCE and not _CAPTION.match(text)
        if not is_statement or _REFERS_BACK.search(text):
            continue
        if len(asked.intersection(index_terms(text))) < least_shared:
            continue
        wording = Wording.of(text)
        words = [t for t in wording.tokens if t.is_content and t.key not in _LIGHT_KEYS]
        implied = subject | opening
        if _PRONOUN.match(text) or _DEFINITE.match(text) or len(words) < 3 * is_cjk(text):
            implied |= _title_keys(headings)
        implied -= {*index_terms(text), *wording.keys}
        if words and (implied or not _PRONOUN.match(text)):
            yield _Candidate(cite, str(file or ""), wording, words, frozenset(implied), context)


def _field(source: SourceLike, name: str) -> Any:
    return source.get(name) if isinstance(source, Mapping) else getattr(source, name, None)


def _title_keys(titles: list[str]) -> set[str]:
    terms = (term for title in titles for term in index_terms(title) if term.isalpha())
    return {t for t in terms if FILE_KEYS.isdisjoint([t, *t] if is_cjk(t) else [t])}


def _names(wording: Wording) -> set[str]:
    """Return the names in a sentence. The first word counts only in a definition: "X is a"."""
    defines = re.match(r"\S+(?: \S+){0,3} (?:is|was) an? ", wording.text)
    tokens = wording.tokens if defines else wording.tokens[1:]
    names = {token.key for token in tokens if token.is_content and token.written[0].isupper()}
    defined = re.match(r"(\w{2,12}?)(?:[（(]|是一|位于)", wording.text)
    return names | set(index_terms(defined[1]) if defined else ())


def _may_disagree(first: _Candidate, second: _Candidate) -> bool:
    """Rule out pairs from one source, and fragments of one PDF, such as headers and rows."""
    if first.cite == second.cite:
        return False
    in_one_pdf = first.file == second.file and first.file.lower().endswith(".pdf")
    return not in_one_pdf or all(is_whole(s.wording.text) for s in (first, second))


def _are_alike(first: _Candidate, second: _Candidate) -> bool:
    """Return whether only numbers, negations, stop words and a few last words differ."""
    shorter, longer = sorted((first.words, second.words), key=len)
    most_added = min(_MOST_ADDED_WORDS, len(shorter))
    known = {token.key for token in shorter}
    if len(longer) - len(shorter) > most_added or not known <= {token.key for token in longer}:
        return False
    # A word before the subject changes the subject: "express shipping" is not "shipping".
    if any(token.key not in known for token in longer[: len(shorter)]):
        return False
    if any(token.written[0].isupper() for token in longer[len(shorter) :]):
        return False
    texts = [first.wording.text, second.wording.text]
    limits = [(set(_CONDITION.findall(text.lower())), bool(_FLOOR.search(text))) for text in texts]
    is_same_subject = first.subject <= second.subject or second.subject <= first.subject
    return limits[0] == limits[1] and is_same_subject


def _are_set_apart(first: _Candidate, second: _Candidate) -> bool:
    """Return whether the same words are said of two things, such as two regions or commands."""
    if all(_OF_ANYTHING.fullmatch(token.key) for token in first.words) and (
        first.context.paragraph != second.context.paragraph
    ):
        return True
    said = {*index_terms(first.wording.text), *index_terms(second.wording.text)}
    in_one_file = bool(first.file) and first.file == second.file
    return first.context.differs_from(second.context, said, in_one_file=in_one_file)


def _difference(first: _Candidate, second: _Candidate) -> str | None:
    numbers = (first.wording.numbers, second.wording.numbers)
    ours, theirs = ([token for token in side if token.kind != "loose number"] for side in numbers)
    if len(ours) != len(theirs):
        return None
    changed = [(a, b) for a, b in zip(ours, theirs, strict=True) if not are_equal(a, b)]
    denials = [candidate.wording.keys.count("not") for candidate in (first, second)]
    if denials[0] != denials[1]:
        same_limits = len({"within" in s.wording.vocabulary for s in (first, second)}) == 1
        if changed or not same_limits or len(first.words) != len(second.words):
            return None
        denier, affirmer = (first, second) if denials[0] > denials[1] else (second, first)
        return f"[{denier.cite}] denies what [{affirmer.cite}] says."
    # If two numbers differ, one tells the cases apart: "in 2010, 500" and "in 2020, 700".
    if len(changed) != 1 or _is_label(changed[0][0], first.wording):
        return None
    our, their = changed[0]
    if our.is_year and len(ours) > 1:
        return None
    return f"[{first.cite}] says {our.written} where [{second.cite}] says {their.written}."


def _is_label(number: Token, wording: Wording) -> bool:
    """Return whether a number identifies something, as in "Room 5" or "the 1984 season"."""
    if re.match(r"\S+[ -][A-Z][a-z]+ [A-Z][a-z]", wording.plain[number.start :]):
        return True  # It is part of a name, as in "the Five Year Credit Agreement".
    at = wording.places[number]
    if at == 0 or not any(token.is_content for token in wording.tokens[:at]):
        return number.unit is None
    before = wording.tokens[at - 1]
    is_named = before.is_content and before.written[0].isupper() and "|" not in wording.text
    return number.unit is None and (is_named or bool(_NUMBERED.fullmatch(before.written)))
