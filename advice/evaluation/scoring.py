"""How good one result is, from 0 to 1."""

import re
from collections.abc import Callable
from typing import Any
from unicodedata import normalize

from ...graphs import review_loop
from ...nodes import Member, TeamGraph
from ...nodes.patterns.voting.answers import key_of
from ...state import as_text

Scorer = Callable[[Any, dict[str, Any]], float]
"""Takes a result and its case."""


def make_scorer(score: Any, context: Any) -> Scorer:
    if isinstance(score, Member | TeamGraph):
        return lambda result, case: _judged(score, result, case, context)
    if callable(score):
        return lambda result, case: _called(score, result, case["expected"])
    if score not in ("exact", "contains"):
        raise ValueError(f'score is "exact", "contains", a function or a judge, not {score!r}.')
    matches = _is_exactly if score == "exact" else _contains
    return lambda result, case: float(
        any(matches(result, one) for one in _accepted(case["expected"], result))
    )


def _accepted(expected: Any, result: Any) -> list[Any]:
    """A list of expected answers means any of them, unless the result is a list too."""
    return expected if isinstance(expected, list) and not isinstance(result, list) else [expected]


def _is_exactly(result: Any, expected: Any) -> bool:
    return key_of(result) == key_of(expected)


def _contains(result: Any, expected: Any) -> bool:
    """Find the answer as a whole word or number, so that 4 is not found in 42 or in 4.5."""
    text, wanted = (
        " ".join(normalize("NFKC", as_text(value)).casefold().split())
        for value in (result, expected)
    )
    alone = rf"(?<![a-z0-9])(?<!\d[.,]){re.escape(wanted)}(?![a-z0-9])(?![.,]\d)"
    pattern = alone if wanted.isascii() else re.escape(wanted)
    return re.search(pattern, text) is not None or _is_exactly(result, expected)


def _called(function: Any, result: Any, expected: Any) -> float:
    try:
        score = function(result, expected)
    except Exception as error:
        raise ValueError(f"The score function raised {error!r} on {result!r:.200}.") from error
    if not (isinstance(score, int | float) and 0 <= score <= 1):
        raise ValueError(f"A score is a bool or a number from 0 to 1, not {score!r}.")
    return float(score)


def _judged(judge: Any, result: Any, case: dict[str, Any], context: Any) -> float:
    """The judge reviews the result as a draft, without being told whose it is."""
    task = as_text(case["input"]["task"])
    if case["expected"] not in (None, ""):
        task += f"\n\nThe right answer is: {as_text(case['expected'])}"
    given: Any = {"task": task, "vars": case["input"].get("vars")}
    run = review_loop(lambda _: result, judge, max_rounds=0).invoke(given, context=context)
    if not run["reviews"]:
        raise ValueError(f"The judge gave no verdict. {run['issues'][0]['message']}")
    review = run["reviews"][0]
    return float(review["approved"]) if review["score"] is None else (review["score"] - 1) / 9
