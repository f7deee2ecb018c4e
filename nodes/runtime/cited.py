"""Passes the evidence and the claims of a nested `research` up to the graphs around it.

They travel on a step of the trace, which is what already passes through tools and checkpoints.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from difflib import SequenceMatcher
from typing import Any, cast

from typing_extensions import TypedDict

from ...knowledge import Claim
from ...knowledge.text.citations import (
    cited_numbers,
    find_citations,
    format_citations,
    without_citations,
)
from ...knowledge.text.layout import find_sentences
from ...state import Step
from ...state.content import digest_of

_Uses = dict[int, dict[str, int]]
"""For a number that answers cite, each claim that cites it, with that passage's new number."""


class CitedOutput(TypedDict):
    """The keys that a graph adds to its output when it has a `research` in it."""

    evidence: list[Any]
    claims: list[Claim]


def with_answer(steps: Sequence[Step], output: Mapping[str, Any]) -> list[Step]:
    """Put a team's cited answer on its last step, in place of those that it was made from."""
    plain = without_answers(steps)
    if plain and output["evidence"]:
        answer = {key: output[key] for key in ("result", *CitedOutput.__annotations__)}
        plain[-1] = cast(Step, {**plain[-1], "cited": answer})
    return plain


def without_answers(steps: Sequence[Step]) -> list[Step]:
    return [cast(Step, {k: v for k, v in step.items() if k != "cited"}) for step in steps]


def cited_in(steps: Sequence[Any], result: Any) -> dict[str, Any]:
    """Return the evidence and claims of the answer that became the result, or else of them all.

    All together, they are numbered anew, and so the `result` is returned too.
    """
    answers = [step["cited"] for step in steps if "cited" in step]
    answers = [one for one in answers if one["result"] == result][-1:] or answers
    if len(answers) == 1:
        return {"evidence": answers[0]["evidence"], "claims": answers[0]["claims"]}
    evidence: dict[str, tuple[int, Any]] = {}
    claims: list[Claim] = []
    uses: _Uses = defaultdict(dict)
    for answer in answers:
        numbers = {
            n: evidence.setdefault(digest_of(passage), (len(evidence) + 1, passage))[0]
            for n, passage in enumerate(answer["evidence"], 1)
        }
        for claim in answer["claims"]:
            cites = [n for n in claim["cites"] if n in numbers]
            claims.append(claim | {"cites": [numbers[n] for n in cites]})
            for number in cites:
                uses[number].setdefault(without_citations(claim["claim"]).strip(), numbers[number])
    cited = {"evidence": [passage for _, passage in evidence.values()], "claims": claims}
    return cited | {"result": _renumbered(result, uses)} if uses else cited


def _renumbered(value: Any, uses: _Uses) -> Any:
    if isinstance(value, dict):
        return {key: _renumbered(part, uses) for key, part in value.items()}
    if isinstance(value, list):
        return [_renumbered(part, uses) for part in value]
    if not isinstance(value, str):
        return value
    for sentence in reversed(find_sentences(value)):
        said = without_citations(sentence.text).strip()
        for mark in reversed(find_citations(value[sentence.start : sentence.end])):
            old = cited_numbers(mark[0])
            new = [_likeliest(said, uses[number]) if number in uses else number for number in old]
            if new != old:
                start, end = (sentence.start + at for at in mark.span())
                value = value[:start] + format_citations(new) + value[end:]
    return value


def _likeliest(sentence: str, uses: Mapping[str, int]) -> int:
    if sentence not in uses:
        sentence = max(uses, key=lambda claim: SequenceMatcher(None, sentence, claim).ratio())
    return uses[sentence]
