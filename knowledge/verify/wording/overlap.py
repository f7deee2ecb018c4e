"""Measure the lexical overlap between a claim and its sources, without a model.

English is measured in words, within the few sentences that match best. Chinese is measured in
bigrams. The thresholds were tuned on one half of each data set in `benchmarks/claims.py`.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

from ...text.terms import is_cjk, stem
from ...text.wording import Token, Tokens, Wording
from ..findings import Finding, suspected
from ..sources.source import Source, Sources, citation_marks
from .entities import has_variant, is_abbreviation, is_capitalised

# These words join or hedge a sentence, and say nothing about its subject.
_FILLERS = """
    according additionally approximately based certain common especially essentially example
    finally furthermore generally given help important include indicate instance instead involve
    just key like mainly make mean mention moreover often overall particularly possible potentially
    provide relate several significant similarly specific suggest therefore typically usually use
    various very way well
"""
_FILLER_KEYS = frozenset(map(stem, _FILLERS.split()))
# A sentence that refers back or hedges shares fewer words with its source, so less is required.
_REFERS_BACK_OR_HEDGES = re.compile(
    r"^\W*(?:this|these|it|they|such|another|for (?:instance|example)|however|thus|also|overall"
    r"|additionally|furthermore|moreover|in addition|lastly)\b"
    r"|\b(?:may|might|can|could|should|would|will|often)\b",
    re.IGNORECASE,
)
_SENTENCES_TO_A_CLAIM = 3
_HALF = 0.5
_FEW_WORDS = 3
_FEW_PAIRS = 0.3
# A long text contains a few words of any claim by chance, so it must contain over half of them.
_LONG_VOCABULARY = 300
_MOST_MISSING_CHINESE_PAIRS = 10
_ANCHOR_WEIGHT = 3  # A matching figure or full name counts as this many words.
_ROOT = 5  # Words match on this many letters, so "regulatory" matches "regulation".
_WORDS_NAMED = 6


def check_overlap(
    claim: Wording, cited: Sources, question: Source, figures: Tokens
) -> Finding | None:
    """Suspect a claim that has too few words in its sources. `figures` were checked already."""
    tokens = _content_tokens(claim.tokens)
    if len(tokens) < 2 or any(source.is_other_language(claim.text) for source in cited):
        return None
    if sum(is_cjk(token.key) for token in tokens) > len(tokens) / 2:
        missing = _missing_runs(tokens, cited, question, figures)
    else:
        missing = _missing_words(claim, cited, question, figures)
    if not missing:
        return None
    named = ", ".join(f'"{words}"' for words in list(dict.fromkeys(missing))[:_WORDS_NAMED])
    marks = citation_marks(cited)
    return suspected(f"Too little of it is in {marks}, which does not speak of {named}.")


def word_overlap(claim: Wording, cited: Sources) -> float:
    """Return the share of the claim's words that the closest source sentences contain."""
    words = {_root(token) for token in _content_tokens(claim.tokens)}
    return len(_matched_words(words, cited)) / len(words) if words else 0


def _missing_words(claim: Wording, cited: Sources, question: Source, figures: Tokens) -> list[str]:
    """Return the English words that the sources lack, or none if the overlap is enough."""
    tokens = _content_tokens(claim.tokens)
    matched = _matched_words({_root(token) for token in tokens}, cited)
    # Words from the question are excused, since the source need not use them.
    excused = matched | ({_root(token) for token in question.whole.tokens} if matched else set())
    missing = [t for t in tokens if _root(t) not in excused and t.key not in _FILLER_KEYS]
    if any(len(source.whole.vocabulary) > _LONG_VOCABULARY for source in cited):
        is_low = len(matched) + len(figures) <= len(set(map(_root, missing)))
    else:
        # Figures and names have checks of their own, which know their other spellings.
        checked = [*figures, *(t for t in missing if t.start and t.written.istitle())]
        missing = [t for t in missing if not (t in checked or has_variant(t, claim, cited))]
        count = len(matched) + _ANCHOR_WEIGHT * (len(figures) + _has_full_name(tokens, matched))
        is_low = _is_overlap_low(claim, count, missing, cited)
    return [token.written for token in missing] if is_low else []


def _is_overlap_low(claim: Wording, matched: int, missing: list[Token], cited: Sources) -> bool:
    lacking = len(set(map(_root, missing)))
    is_too_short_to_tell = matched > 0 and matched + lacking <= _FEW_WORDS
    if is_too_short_to_tell or lacking < max(matched - 1, 2):
        return False
    if _REFERS_BACK_OR_HEDGES.search(claim.plain):
        return matched <= 1
    has_unknown_term = any(is_capitalised(t) and is_abbreviation(t, claim) for t in missing)
    if has_unknown_term and lacking > 2:
        return True
    pairs = _bigrams(_content_tokens(claim.tokens))
    is_unlike = len(pairs & _source_bigrams(cited, gaps=(1, 2))) < _FEW_PAIRS * len(pairs)
    return is_unlike and matched <= min(_FEW_WORDS, lacking)


def _has_full_name(tokens: list[Token], matched: set[str]) -> bool:
    names = [token.written.istitle() and _root(token) in matched for token in tokens]
    return any(first and second for first, second in pairwise(names))


def _missing_runs(tokens: Tokens, cited: Sources, question: Source, figures: Tokens) -> list[str]:
    """Return the runs of Chinese that the sources lack, or none if the overlap is enough."""
    pairs = _bigrams(tokens)
    matched = pairs & _source_bigrams(cited)
    missing = pairs - matched - (_source_bigrams([question]) if matched else set())
    if len(missing) > _MOST_MISSING_CHINESE_PAIRS:
        is_low = len(matched) < _HALF * (len(matched) + len(missing))
    else:
        is_low = not matched and not figures and len(missing) >= _FEW_WORDS
    runs = [""]
    for first, second in pairwise(tokens) if is_low else ():
        if (first.key, second.key) in missing and first.end == second.start:
            runs[-1] = (runs[-1] or first.written) + second.written
        elif runs[-1]:
            runs.append("")
    return sorted(filter(None, runs), key=len, reverse=True) or [tokens[0].written] * is_low


def _matched_words(words: set[str], cited: Sources) -> set[str]:
    matched = words & {_root(token) for source in cited for token in source.labels.tokens}
    in_sentences = [words & roots for source in cited for roots in _roots_by_sentence(source)]
    for _ in range(_SENTENCES_TO_A_CLAIM):
        matched = max((matched | found for found in in_sentences), key=len, default=matched)
    return matched


@lru_cache(maxsize=64)
def _roots_by_sentence(source: Source) -> list[set[str]]:
    return [set(map(_root, sentence.tokens)) for sentence in source.sentences]


def _content_tokens(tokens: Tokens) -> list[Token]:
    return [token for token in tokens if token.is_content or token.kind == "number"]


def _root(token: Token) -> str:
    return token.key if token.is_number else token.key[:_ROOT]


def _bigrams(tokens: Tokens) -> set[tuple[str, str]]:
    return set(pairwise(token.key for token in tokens))


def _source_bigrams(sources: Sources, gaps: Sequence[int] = (1,)) -> set[tuple[str, str]]:
    lists = ([token.key for token in _content_tokens(source.whole.tokens)] for source in sources)
    return {pair for keys in lists for gap in gaps for pair in zip(keys, keys[gap:], strict=False)}
