"""Score passages by BM25 with the statistics of some of an index's documents.

tantivy takes its statistics from a whole index, with what is hidden or deleted. It still finds the
candidates, and these functions then score them as it would if there were nothing else.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

_SATURATION, _LENGTH_WEIGHT = 1.2, 0.75
_EXACT_LENGTHS, _LENGTH_BITS = 24, 4


class Terms(NamedTuple):
    """Some terms of one field. A passage scores for any of them, or only if it has them all."""

    terms: Sequence[str]
    field: str = "terms"
    weight: float = 1.0
    needs_all: bool = False


def idf(with_term: int, passages: int) -> float:
    return math.log(1 + (passages - with_term + 0.5) / (with_term + 0.5))


def scorer(
    clauses: Sequence[Terms], idf_of: Callable[[str, str], float], lengths: Mapping[str, float]
) -> Callable[[Mapping[str, list[str]]], float]:
    """Return a function of a passage's terms by field. `lengths` has each field's average."""
    weighted = [
        (clause, [(t, clause.weight * idf_of(clause.field, t)) for t in clause.terms])
        for clause in clauses
    ]

    def score(fields: Mapping[str, list[str]]) -> float:
        total = 0.0
        for clause, weights in weighted:
            held = fields[clause.field]
            counts = [(count, weight) for term, weight in weights if (count := held.count(term))]
            if counts and (len(counts) == len(weights) or not clause.needs_all):
                share = _rounded(len(held)) / lengths[clause.field]
                damping = _SATURATION * (1 - _LENGTH_WEIGHT + _LENGTH_WEIGHT * share)
                total += sum(w * n * (_SATURATION + 1) / (n + damping) for n, w in counts)
        return total

    return score


def _rounded(length: int) -> int:
    """tantivy keeps a length in one byte, as Lucene does."""
    excess = max(length - _EXACT_LENGTHS, 0)
    return length - excess % 2 ** max(excess.bit_length() - _LENGTH_BITS, 0)
