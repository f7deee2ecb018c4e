"""The public function that checks a text which cites nothing against a library."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from typing_extensions import TypedDict

from ..search.library import Library
from ..search.passages import Passage
from ..text.citations import format_citations, without_citations
from ..text.layout import find_sentences
from ..verify.checker import Entailment
from ..verify.claims import MAX_CHARACTERS, Claim, validate_entailment
from .assertions import Assertion, find_assertions, without_own_marks
from .bearing import Bearing
from .copies import compare_wording
from .date_checks import DateJudge
from .direction_checks import check_bare_movements
from .doubts import Doubt
from .figure_checks import FigureJudge
from .figures import MOST_FIGURES
from .lines import Fact, Line
from .name_checks import NameJudge
from .outcomes import Outcome
from .polarity import check_polarity
from .rankings import check_rankings
from .shelf import Shelf
from .workings import Workings


class CheckedDraft(TypedDict):
    """`[n]` in the result and in a claim's reason cites the nth of `evidence`."""

    result: str
    """The draft, with citations after each sentence that the documents bear on."""
    claims: list[Claim]
    evidence: list[dict[str, Any]]
    """The passages, each with `source`, `location`, `text` and `metadata`."""
    offsets: list[int]
    """Where in the draft each claim starts, in characters."""


@dataclass
class _Verdict:
    claim: Assertion
    lines: list[Line]  # These bear it out.
    doubts: list[Doubt]
    outcomes: list[Outcome]
    vouched_by: Literal["code", "entailment"] | None = None


def check_draft(
    draft: str, library: Library, *, entailment: Entailment | None = None
) -> CheckedDraft:
    """Find the evidence for each claim of a text that cites nothing, and check the claim by it.

    Args:
        draft: Markdown or plain text. Its own marks such as `[1]` cite nothing here.
        library: The documents. One that has the same text as the draft is left out.
        entailment: A model that judges paraphrases, such as `LocalEntailment()`.

    Returns:
        The cited text, a `Claim` for each sentence that is no heading or opinion, and the evidence.

    Raises:
        TypeError: An argument has the wrong type.
        ValueError: The draft is empty or has over 200,000 characters, or it is the only document.
    """
    if not isinstance(library, Library):
        raise TypeError(f"library must be a Library, not {type(library).__name__}.")
    text = without_own_marks(validate_draft(draft))
    numbers: dict[Passage, int] = {}
    verdicts = [*_verdicts(text, Shelf(library, draft), validate_entailment(entailment))]
    claims = [_as_claim(verdict, numbers) for verdict in verdicts]
    offsets = [verdict.claim.sentence.start for verdict in verdicts]
    return {
        "result": with_citations(draft, offsets, claims),
        "claims": claims,
        "evidence": [*map(as_evidence, numbers)],
        "offsets": offsets,
    }


def as_evidence(passage: Passage) -> dict[str, Any]:
    return {key: getattr(passage, key) for key in ("source", "location", "text", "metadata")}


def validate_draft(draft: object) -> str:
    if not isinstance(draft, str):
        raise TypeError(f"The draft must be a string, not {type(draft).__name__}.")
    if not draft.strip():
        raise ValueError("The draft is empty.")
    if len(draft) > MAX_CHARACTERS:
        raise ValueError(f"The draft is over {MAX_CHARACTERS:,} characters: check it in parts.")
    return draft


def _verdicts(text: str, shelf: Shelf, entailment: Entailment | None) -> Iterator[_Verdict]:
    recent: list[Fact] = []
    workings = Workings(text)
    for claim in find_assertions(text):
        if len(claim.wording.amounts) > MOST_FIGURES:
            too_many = Doubt(f"It has over {MOST_FIGURES} figures, which is too many to check.")
            yield _Verdict(claim, [], [too_many], [])
            continue
        dossier = shelf.dossier_for(claim.wording.plain, claim.setting)
        outcomes = workings.settle(claim, FigureJudge(claim, dossier, recent).outcomes(), dossier)
        moved = [*check_bare_movements(claim, dossier)]
        outcomes += [one for one in moved if one.doubt or not claim.figures]
        recent = [fact for outcome in outcomes for fact in outcome.agreeing[:1]]
        lines = [line for outcome in outcomes for line in outcome.lines]
        prose = Bearing(claim, dossier, lines)
        doubts = [outcome.doubt for outcome in outcomes if outcome.doubt]
        doubts += [*NameJudge(prose).doubts(), *DateJudge(prose).doubts()]
        doubts += [*check_rankings(claim, dossier), *check_polarity(prose)]
        if claim.is_opinion:
            doubts = [doubt for doubt in doubts if not doubt.is_lack]
            if lines or doubts:
                yield _Verdict(claim, lines, doubts, outcomes)
            continue
        is_worked = any(outcome.inputs is not None for outcome in outcomes)
        if not (lines or doubts or is_worked):
            found = prose.evidence()
            lines, doubts = ([], [found]) if isinstance(found, Doubt) else ([found], [])
        vouched_by = None
        if not doubts:
            lines, doubts, vouched_by = compare_wording(
                claim, lines, prose.closest, outcomes, entailment
            )
        yield _Verdict(claim, lines, doubts, outcomes, vouched_by)


def _as_claim(verdict: _Verdict, numbers: dict[Passage, int]) -> Claim:
    def cite(line: Line) -> int:
        return numbers.setdefault(line.passage, len(numbers) + 1)

    def told(doubt: Doubt) -> str:
        marks = {f"{{{at}}}": f"[{cite(line)}]" for at, line in enumerate(doubt.lines)}
        return re.sub(r"\{\d\}", lambda slot: marks.get(slot[0], slot[0]), doubt.reason)

    doubts = sorted(verdict.doubts, key=lambda doubt: (not doubt.is_proved, doubt.is_lack))
    lines = [*(line for doubt in doubts for line in doubt.lines), *verdict.lines]
    cites = sorted(set(map(cite, lines)))
    marks = format_citations(cites)
    worked = [o.calculation.working for o in verdict.outcomes if o.calculation]
    if doubts:
        reason = " ".join(dict.fromkeys(map(told, doubts)))
    elif verdict.vouched_by == "code":
        reason = f"{marks} says so in these words."
    elif verdict.vouched_by:
        reason = f"The entailment model finds that it follows from {marks}."
    elif any(outcome.inputs is not None for outcome in verdict.outcomes):
        reason = f"It follows from the draft's own working{f', on {marks}' * bool(marks)}."
    elif worked:
        reason = f"Its figures follow from {marks}: {'; '.join(worked)}."
    elif verdict.claim.figures and any(outcome.agreeing for outcome in verdict.outcomes):
        reason = f"Its figures agree with {marks}."
    else:
        reason = f"It passes the checks against {marks}, but is not a quotation."
    is_quoted = verdict.vouched_by == "code"
    return {
        "claim": without_citations(verdict.claim.sentence.text),
        "cites": cites,
        "verdict": "unsupported" if doubts else "supported" if is_quoted else "unverified",
        "reason": reason,
        "vouched_by": verdict.vouched_by,
        "suspected": bool(doubts) and not doubts[0].is_proved,
    }


def with_citations(draft: str, offsets: Sequence[int], claims: Sequence[Claim]) -> str:
    text = without_own_marks(draft)
    sentences = {sentence.start: sentence for sentence in find_sentences(text)}
    pieces: list[str] = []
    done = 0
    for sentence, claim in zip((sentences[at] for at in offsets), claims, strict=True):
        if claim["cites"] and sentence.kind != "code":
            # In a table, the citation goes inside the last cell.
            end = done + len(text[done : sentence.end].rstrip("| "))
            pieces += [text[done:end], f" {format_citations(claim['cites'])}"]
            done = end
    return "".join(pieces) + text[done:]
