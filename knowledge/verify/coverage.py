"""Measure how much of a claim its sources hold, with no model.

English is measured in words, within the few sentences that hold most of them. Chinese is measured
in pairs of characters, which stand in for its words. The limits were chosen on one half of each
set in `benchmarks/claims.py`.
"""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

from ..terms import is_cjk, stem
from ..wording import Token, Wording
from .findings import Finding, suspected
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
_SENTENCES_TO_A_CLAIM = 3
_HALF = 0.5
_FEW_WORDS = 2
_FEW_PAIRS = 0.15
# A long text holds a few words of any claim by chance, so it must hold over half.
_LONG_VOCABULARY = 300
_MOST_MISSING_CHINESE_PAIRS = 10
_WORDS_TO_A_FIGURE = 2
_ROOT = 5  # letters, which "regulatory" shares with "regulation"
_WORDS_NAMED = 6


def find_unsaid(
    claim: Wording, cited: Sequence[Source], question: Source, figures: Sequence[Token]
) -> Finding | None:
    """A suspicion, if the sources hold too little. `figures` are its amounts that they give."""
    tokens = _telling(claim.tokens)
    if len(tokens) < 2 or any(source.is_foreign_to(claim.text) for source in cited):
        return None
    if sum(is_cjk(token.key) for token in tokens) > len(tokens) / 2:
        missing = _missing_chinese(tokens, cited, question, figures)
    else:
        missing = _missing_english(tokens, cited, question, figures)
    if not missing:
        return None
    named = ", ".join(f'"{words}"' for words in list(dict.fromkeys(missing))[:_WORDS_NAMED])
    return suspected(f"Too little of it is in {marks(cited)}, which does not speak of {named}.")


def share_held(claim: Wording, cited: Sequence[Source]) -> float:
    """The share of its words that the closest sentences of the sources hold."""
    words = {_root(token) for token in _telling(claim.tokens)}
    return len(_held(words, cited)) / len(words) if words else 0


def _missing_english(
    tokens: list[Token], cited: Sequence[Source], question: Source, figures: Sequence[Token]
) -> list[str]:
    words = {_root(token) for token in tokens}
    held = _held(words, cited)
    # An answer repeats the question's words, which its source need not use.
    missing = words - held - ({_root(token) for token in question.tokens} if held else set())
    missing -= {_root(token) for token in tokens if token.key in _FILLER_KEYS}
    count = len(held) + len(figures) * _WORDS_TO_A_FIGURE
    if any(len(source.vocabulary) > _LONG_VOCABULARY for source in cited):
        is_thin = count <= len(missing)
    else:
        # Figures and names have checks of their own, which know their other spellings.
        missing -= {_root(t) for t in tokens if t.is_number or (t.start and t.written[0].isupper())}
        is_thin = count <= _FEW_WORDS and len(missing) >= max(count, 2)
        pairs = _pairs(tokens)
        is_thin = is_thin and len(pairs & _pairs_of(cited, gaps=(1, 2))) < _FEW_PAIRS * len(pairs)
    return [token.written for token in tokens if _root(token) in missing] if is_thin else []


def _missing_chinese(
    tokens: list[Token], cited: Sequence[Source], question: Source, figures: Sequence[Token]
) -> list[str]:
    pairs = _pairs(tokens)
    held = pairs & _pairs_of(cited)
    missing = pairs - held - (_pairs_of([question]) if held else set())
    if len(missing) > _MOST_MISSING_CHINESE_PAIRS:
        is_thin = len(held) < _HALF * (len(held) + len(missing))
    else:
        is_thin = not held and not figures and len(missing) > _FEW_WORDS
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
