"""Find sentences in which two sources contradict each other."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import PurePath
from typing import Any

from ..search.passages import Passage
from ..text.citations import defuse_citations
from ..text.layout import find_sentences
from ..text.quantities import are_equal
from ..text.questions import find_keywords
from ..text.terms import index_terms, is_cjk, stem
from ..text.wording import Token, Wording
from .sources import text_of

MAX_SENTENCES = 1000
_LONGEST_SENTENCE = 600
_MOST_ADDED_WORDS = 2
# Verbs that one policy puts in place of another's, and words that say what kind of file it is.
_LIGHT = """
    give given issue offer provide grant allow permit accept available made make get receive request
    customer user take now currently always please possible 申 请 办 理 提 供 需 要 须 必 应
"""
_KINDS_OF_FILE = """
    policy faq handbook manual guide terms rules notes notice memo update old new current draft help
    version copy page docs readme 政 策 手 册 指 南 规 定 则 说 明 通 知 常 见 问 题 新 旧 版
"""
_LIGHT_KEYS = frozenset(map(stem, _LIGHT.split()))
_FILE_KEYS = frozenset(map(stem, _KINDS_OF_FILE.split()))
_PRONOUN = re.compile(r"\W*(?:(?:it|its|he|his|she|her|they|their)\b|[它他她其该])", re.IGNORECASE)
_DEFINITE = re.compile(r"\W*(?:the|this|these|there|as of|in|at)\b", re.IGNORECASE)
_FULL_STOP = re.compile(r"[.!;。！；]\W{0,3}(?:⟦\d+⟧)*$")
_FLOOR = re.compile(r"\b(?:at least|more than|over|above|from)\b|至少|以上", re.IGNORECASE)
_CONDITION = re.compile(
    r"\b(?:if|unless|except|after|before|for|when|with|without|outside)\b|[后前外若]|如果|超过",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class _Statement:
    cite: int
    file: str
    wording: Wording
    words: list[Token]
    subject: frozenset[str]
    """What its passage is about, as far as the sentence leaves that unsaid."""

    @property
    def numbers(self) -> list[Token]:
        return [t for t in self.wording.tokens if t.is_number and t.kind != "loose number"]


def find_conflicts(
    question: str, sources: Sequence[str | Passage | Mapping[str, Any]]
) -> list[dict[str, Any]]:
    """`{cites, sentences, reason}` for each pair of sentences that contradict each other.

    They come from two sources, bear on the question, say nearly the same of the same subject, and
    differ in one number or a negation. The first 1,000 sentences on the question are compared.
    """
    if isinstance(sources, str | Mapping | Passage):
        raise TypeError("sources must be a list: put a single source in brackets.")
    asked = set(find_keywords(question).wanted_terms)
    statements = [
        statement
        for cite, source in enumerate(sources, 1)
        for statement in _statements(cite, source, asked)
    ]
    conflicts: dict[frozenset[str], dict[str, Any]] = {}
    for first, second in combinations(statements[:MAX_SENTENCES], 2):
        if _may_disagree(first, second) and _are_alike(first, second):
            sentences = [first.wording.text, second.wording.text]
            if reason := _difference(first, second):
                found = {"cites": [first.cite, second.cite], "sentences": sentences}
                conflicts.setdefault(frozenset(sentences), found | {"reason": reason})
    return list(conflicts.values())


def _statements(
    cite: int, source: str | Passage | Mapping[str, Any], asked: set[str]
) -> Iterator[_Statement]:
    sentences = find_sentences(defuse_citations(text_of(source)))
    prose = [s.text for s in sentences if s.kind not in ("heading", "table header")]
    headings = [s.text for s in sentences if s.kind == "heading"]
    file = source.get("source") if isinstance(source, Mapping) else getattr(source, "source", "")
    titles = [*headings, PurePath(str(file or "")).stem, *getattr(source, "headings", ())]
    mentioned = asked.union(*map(index_terms, prose))
    # A title names a subject, and not just a file, if the question or the text uses it too.
    subject = {key for key in _title_keys(titles) if len(key) > 1 and key in mentioned}
    opening = _names(Wording.of(prose[0])) if prose else set()
    for text in prose:
        if len(text) > _LONGEST_SENTENCE or asked.isdisjoint(index_terms(text)):
            continue
        wording = Wording.of(text)
        words = [t for t in wording.tokens if t.is_content and t.key not in _LIGHT_KEYS]
        unsaid = subject | opening
        if _PRONOUN.match(text) or _DEFINITE.match(text) or len(words) < 3 * is_cjk(text):
            unsaid |= _title_keys(headings)
        unsaid -= {*index_terms(text), *wording.keys}
        if words and (unsaid or not _PRONOUN.match(text)):
            yield _Statement(cite, str(file or ""), wording, words, frozenset(unsaid))


def _title_keys(titles: list[str]) -> set[str]:
    return {
        term
        for title in titles
        for term in index_terms(title)
        if term.isalpha() and _FILE_KEYS.isdisjoint([term, *term] if is_cjk(term) else [term])
    }


def _names(wording: Wording) -> set[str]:
    """The names in a sentence. Its first word is one if the sentence says what that is."""
    defines = re.match(r"\S+(?: \S+){0,3} (?:is|was) an? ", wording.text)
    tokens = wording.tokens if defines else wording.tokens[1:]
    names = {token.key for token in tokens if token.is_content and token.written[0].isupper()}
    defined = re.match(r"(\w{2,12}?)(?:[（(]|是一|位于)", wording.text)
    return names | set(index_terms(defined[1]) if defined else ())


def _may_disagree(first: _Statement, second: _Statement) -> bool:
    """Within one PDF, lines that are no sentences are page headers or the rows of a table."""
    if first.cite == second.cite:
        return False
    in_one_pdf = first.file == second.file and first.file.lower().endswith(".pdf")
    return not in_one_pdf or all(_FULL_STOP.search(s.wording.text) for s in (first, second))


def _are_alike(first: _Statement, second: _Statement) -> bool:
    """Whether only numbers, negations, grammar and a few last words set the two apart."""
    shorter, longer = sorted((first.words, second.words), key=len)
    most_added = min(_MOST_ADDED_WORDS, len(shorter))
    if len(longer) - len(shorter) > most_added:
        return False
    known = {token.key for token in shorter}
    if not known <= {token.key for token in longer}:
        return False
    # A word before the subject makes it another one: "express shipping" is not "shipping".
    if any(token.key not in known for token in longer[: len(shorter)]):
        return False
    if any(token.written[0].isupper() for token in longer[len(shorter) :]):
        return False
    if len({_sets_a_floor(s.wording) for s in (first, second)}) > 1:
        return False
    conditions = [set(_CONDITION.findall(s.wording.text.lower())) for s in (first, second)]
    if conditions[0] != conditions[1]:
        return False
    return first.subject <= second.subject or second.subject <= first.subject


def _sets_a_floor(wording: Wording) -> bool:
    return _FLOOR.search(wording.text) is not None


def _difference(first: _Statement, second: _Statement) -> str | None:
    ours, theirs = first.numbers, second.numbers
    if len(ours) != len(theirs):
        return None
    changed = [(a, b) for a, b in zip(ours, theirs, strict=True) if not are_equal(a, b)]
    denials = [statement.wording.keys.count("not") for statement in (first, second)]
    if denials[0] != denials[1]:
        same_limits = len({"within" in s.wording.vocabulary for s in (first, second)}) == 1
        if changed or not same_limits or len(first.words) != len(second.words):
            return None
        denier, affirmer = (first, second) if denials[0] > denials[1] else (second, first)
        return f"[{denier.cite}] denies what [{affirmer.cite}] says."
    # With two numbers changed, one tells the cases apart: "in 2010, 500" and "in 2020, 700".
    if len(changed) != 1 or _is_label(changed[0][0], first.wording):
        return None
    our, their = changed[0]
    if our.is_year and len(ours) > 1:
        return None
    return f"[{first.cite}] says {our.written} where [{second.cite}] says {their.written}."


def _is_label(number: Token, wording: Wording) -> bool:
    """Whether a number says which thing is meant, as in "Room 5", 第5章 or "the 1984 season"."""
    at = next(at for at, token in enumerate(wording.tokens) if token is number)
    if at == 0 or not any(token.is_content for token in wording.tokens[:at]):
        return number.unit is None
    before = wording.tokens[at - 1]
    is_named = before.is_content and before.written[0].isupper() and "|" not in wording.text
    return number.unit is None and (is_named or before.key == "第")
