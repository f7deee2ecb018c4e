"""Measure how much of a claim its sources hold, with no model.

English is measured in words, within the few sentences that hold most of them. Chinese is measured
in pairs of characters, which stand in for its words. The limits were chosen on one half of each
set in `benchmarks/claims.py`.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

from ..text.terms import is_cjk, stem
from ..text.wording import Token, Wording
from .findings import Finding, suspected
from .names import is_abbreviation, is_capitalised, is_spelt_otherwise
from .sources import Source, marks

# Words that join or hedge a sentence, and say nothing of its subject.
_FILLERS = """
    according additionally approximately based certain common especially essentially example
    finally furthermore generally given help important include indicate instance instead involve
    just key like mainly make mean mention moreover often overall particularly possible potentially
    provide relate several significant similarly specific suggest therefore typically usually use
    various very way well
"""
_FILLER_KEYS = frozenset(map(stem, _FILLERS.split()))
# A sentence that leans on the one before it, or that hedges, has fewer words of its own source.
_LEANS_OR_HEDGES = re.compile(
    r"^\W*(?:this|these|it|they|such|another|for (?:instance|example)|however|thus|also|overall"
    r"|additionally|furthermore|moreover|in addition|lastly)\b"
    r"|\b(?:may|might|can|could|should|would|will|often)\b",
    re.IGNORECASE,
)
_SENTENCES_TO_A_CLAIM = 3
_HALF = 0.5
_FEW_WORDS = 3
_FEW_PAIRS = 0.3
# A long text holds a few words of any claim by chance, so it must hold over half.
_LONG_VOCABULARY = 300
_MOST_MISSING_CHINESE_PAIRS = 10
_WORDS_TO_AN_ANCHOR = 3  # what a figure or a full name counts for
_ROOT = 5  # letters, which "regulatory" shares with "regulation"
_WORDS_NAMED = 6


def find_unsaid(
    claim: Wording, cited: Sequence[Source], question: Source, figures: Sequence[Token]
) -> Finding | None:
    """A suspicion, if the sources hold too little. `figures` are its amounts that are settled."""
    tokens = _telling(claim.tokens)
    if len(tokens) < 2 or any(source.is_foreign_to(claim.text) for source in cited):
        return None
    if sum(is_cjk(token.key) for token in tokens) > len(tokens) / 2:
        missing = _missing_chinese(tokens, cited, question, figures)
    else:
        missing = _missing_english(claim, cited, question, figures)
    if not missing:
        return None
    named = ", ".join(f'"{words}"' for words in list(dict.fromkeys(missing))[:_WORDS_NAMED])
    return suspected(f"Too little of it is in {marks(cited)}, which does not speak of {named}.")


def share_held(claim: Wording, cited: Sequence[Source]) -> float:
    """The share of its words that the closest sentences of the sources hold."""
    words = {_root(token) for token in _telling(claim.tokens)}
    return len(_held(words, cited)) / len(words) if words else 0


def _missing_english(
    claim: Wording, cited: Sequence[Source], question: Source, figures: Sequence[Token]
) -> list[str]:
    tokens = _telling(claim.tokens)
    held = _held({_root(token) for token in tokens}, cited)
    # An answer repeats the question's words, which its source need not use.
    excused = held | ({_root(token) for token in question.tokens} if held else set())
    missing = [t for t in tokens if _root(t) not in excused and t.key not in _FILLER_KEYS]
    if any(len(source.vocabulary) > _LONG_VOCABULARY for source in cited):
        is_thin = len(held) + len(figures) <= len(set(map(_root, missing)))
    else:
        # Figures and names have checks of their own, which know their other spellings.
        checked = [*figures, *(t for t in missing if t.start and t.written.istitle())]
        missing = [t for t in missing if not (t in checked or is_spelt_otherwise(t, claim, cited))]
        count = len(held) + _WORDS_TO_AN_ANCHOR * (len(figures) + _has_full_name(tokens, held))
        is_thin = _is_thin(claim, count, missing, cited)
    return [token.written for token in missing] if is_thin else []


def _is_thin(claim: Wording, held: int, missing: list[Token], cited: Sequence[Source]) -> bool:
    lacking = len(set(map(_root, missing)))
    is_too_short_to_tell = held > 0 and held + lacking <= _FEW_WORDS
    if is_too_short_to_tell or lacking < max(held - 1, 2):
        return False
    if _LEANS_OR_HEDGES.search(claim.plain):
        return held <= 1
    has_unknown_term = any(is_capitalised(t) and is_abbreviation(t, claim) for t in missing)
    if has_unknown_term and lacking > 2:
        return True
    pairs = _pairs(_telling(claim.tokens))
    is_unlike = len(pairs & _pairs_of(cited, gaps=(1, 2))) < _FEW_PAIRS * len(pairs)
    return is_unlike and held <= min(_FEW_WORDS, lacking)


def _has_full_name(tokens: list[Token], held: set[str]) -> bool:
    names = [token.written.istitle() and _root(token) in held for token in tokens]
    return any(first and second for first, second in pairwise(names))


def _missing_chinese(
    tokens: list[Token], cited: Sequence[Source], question: Source, figures: Sequence[Token]
) -> list[str]:
    pairs = _pairs(tokens)
    held = pairs & _pairs_of(cited)
    missing = pairs - held - (_pairs_of([question]) if held else set())
    if len(missing) > _MOST_MISSING_CHINESE_PAIRS:
        is_thin = len(held) < _HALF * (len(held) + len(missing))
    else:
        is_thin = not held and not figures and len(missing) >= _FEW_WORDS
    runs = [""]
    for first, second in pairwise(tokens) if is_thin else ():
        if (first.key, second.key) in missing and first.end == second.start:
            runs[-1] = (runs[-1] or first.written) + second.written
        elif runs[-1]:
            runs.append("")
    return sorted(filter(None, runs), key=len, reverse=True) or [tokens[0].written] * is_thin


def _held(words: set[str], cited: Sequence[Source]) -> set[str]:
    held = words & {_root(token) for source in cited for token in source.labels.tokens}
    in_sentences = [words & roots for source in cited for roots in _roots_by_sentence(source)]
    for _ in range(_SENTENCES_TO_A_CLAIM):
        held = max((held | found for found in in_sentences), key=len, default=held)
    return held


@lru_cache(maxsize=64)
def _roots_by_sentence(source: Source) -> list[set[str]]:
    return [set(map(_root, sentence.tokens)) for sentence in source.sentences]


def _telling(tokens: Sequence[Token]) -> list[Token]:
    return [token for token in tokens if token.is_content or token.kind == "number"]


def _root(token: Token) -> str:
    return token.key if token.is_number else token.key[:_ROOT]


def _pairs(tokens: Sequence[Token]) -> set[tuple[str, str]]:
    return set(pairwise(token.key for token in tokens))


def _pairs_of(sources: Sequence[Source], gaps: Sequence[int] = (1,)) -> set[tuple[str, str]]:
    lists = ([token.key for token in _telling(source.tokens)] for source in sources)
    return {pair for keys in lists for gap in gaps for pair in zip(keys, keys[gap:], strict=False)}
