"""Passes the evidence and the claims of a nested `research` up to the graphs around it.

They travel on a step of the trace, which is what already passes through tools and checkpoints.
"""

from collections.abc import Mapping, Sequence
from typing import Any, cast

from typing_extensions import TypedDict

from ...knowledge import Claim
from ...state import Step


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


def cited_in(steps: Sequence[Any], result: Any) -> CitedOutput:
    """Take those of the answer that became the result, or else of all the answers together."""
    answers = [step["cited"] for step in steps if "cited" in step]
    answers = [one for one in answers if one["result"] == result][-1:] or answers
    if len(answers) == 1:
        return {"evidence": answers[0]["evidence"], "claims": answers[0]["claims"]}
    evidence: list[Any] = []
    claims: list[Claim] = []
    for answer in answers:
        evidence += [passage for passage in answer["evidence"] if passage not in evidence]
        numbers = {n: evidence.index(one) + 1 for n, one in enumerate(answer["evidence"], 1)}
        for claim in answer["claims"]:
            claims.append(claim | {"cites": [numbers[n] for n in claim["cites"] if n in numbers]})
    return {"evidence": evidence, "claims": claims}
