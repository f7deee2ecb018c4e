"""Check each sentence of a text against the sources that it cites."""

from collections.abc import Mapping, Sequence
from typing import Any

from ..search.passages import Passage
from ..text.citations import as_marks, without_citations
from ..text.layout import find_sentences
from .checker import Checker, Entailment, Judgement
from .sources import Source, SourceLike

MAX_CHARACTERS = 200_000
UNSUPPORTED_MARK = " [unsupported]"


def check_claims(
    text: str,
    sources: Sequence[SourceLike],
    *,
    question: str | None = None,
    entailment: Entailment | None = None,
) -> list[dict[str, Any]]:
    """`{claim, cites, verdict, reason, vouched_by, suspected}` for each sentence that claims.

    `[n]` cites the nth source. The verdict is `supported` for a sentence that a source has word
    for word, `unsupported` where a check fails, and `unverified` for a paraphrase that passes.
    Names and numbers in the `question` count as given. `entailment` scores a claim against a
    passage, as `LocalEntailment()` does.
    """
    checker = checker_for(text, sources, question, entailment)
    judged = ((statement, checker.judge(statement)) for statement in checker.statements)
    return [_as_claim(statement.text, judgement) for statement, judgement in judged if judgement]


def checker_for(
    text: str, sources: Sequence[SourceLike], question: str | None, entailment: Entailment | None
) -> Checker:
    if not isinstance(text, str):
        raise TypeError(f"The text to check must be a string, not {type(text).__name__}.")
    if len(text) > MAX_CHARACTERS:
        raise ValueError(f"The text is over {MAX_CHARACTERS:,} characters: check it in parts.")
    if sources is None or isinstance(sources, str | Mapping | Passage):
        raise TypeError("sources must be a list: put a single source in brackets.")
    if not isinstance(question, str | None):
        raise TypeError(f"question must be a string, not {type(question).__name__}.")
    known = [Source.of(number, source) for number, source in enumerate(sources, 1)]
    return Checker(text, known, question or "", checked_entailment(entailment))


def checked_entailment(entailment: Entailment | None) -> Entailment | None:
    if entailment is not None and (isinstance(entailment, type) or not callable(entailment)):
        raise TypeError(
            "entailment must be LocalEntailment(), or a function of a claim and a passage, "
            f"not {entailment!r:.60}."
        )
    return entailment


def mark_unsupported(text: str, claims: Sequence[Mapping[str, Any]]) -> str:
    """The text with ` [unsupported]` after each sentence that has that verdict in `claims`."""
    sentences = iter(find_sentences(text))
    marked: list[str] = []
    done = 0
    for claim in claims:
        sentence = next((s for s in sentences if without_citations(s.text) == claim["claim"]), None)
        if sentence is None:
            raise ValueError(
                f"{claim['claim']!r} is not the next sentence of this text: "
                "pass the claims in the order that check_claims gave them."
            )
        if claim["verdict"] == "unsupported":
            # In a table, the mark goes inside the last cell.
            end = done + len(text[done : sentence.end].rstrip("| "))
            marked += [text[done:end], UNSUPPORTED_MARK]
            done = end
    return "".join(marked) + text[done:]


def _as_claim(text: str, judgement: Judgement) -> dict[str, Any]:
    cited = as_marks(judgement.cites)
    verdict = "unverified"
    if judgement.findings:
        proved_first = sorted(judgement.findings, key=lambda finding: not finding.is_proved)
        verdict, reason = "unsupported", " ".join(finding.reason for finding in proved_first)
    elif judgement.vouched_by == "code":
        verdict, reason = "supported", f"{cited} says so in these words."
    elif judgement.vouched_by == "entailment":
        reason = f"The entailment model finds that it follows from {cited}."
    elif judgement.is_calculated:
        reason = f"Its figures follow from {cited}, and the arithmetic is right."
    else:
        reason = f"It passes the checks against {cited}, but is not a quotation."
    return {
        "claim": text,
        "cites": list(judgement.cites),
        "verdict": verdict,
        "reason": reason,
        "vouched_by": judgement.vouched_by,
        "suspected": bool(judgement.findings) and not judgement.is_proved_wrong,
    }
