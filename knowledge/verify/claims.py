"""The public functions that check a text against the sources that it cites."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

from typing_extensions import TypedDict

from ..text.citations import format_citations, without_citations
from ..text.layout import find_sentences
from .checker import Checker, Entailment, Judgement
from .sources.source import Source, SourceLike, checked_sources

MAX_CHARACTERS = 200_000
UNSUPPORTED_MARK = " [unsupported]"


class Claim(TypedDict):
    """One sentence of an answer, with the result of checking it."""

    claim: str
    """The sentence, without its citations."""
    cites: list[int]
    """The numbers of the sources that the sentence rests on, counted from 1."""
    verdict: Literal["supported", "unsupported", "unverified"]
    """A quotation is `supported`, a fault `unsupported`, and a clean paraphrase `unverified`."""
    reason: str
    """The explanation of the verdict, written for a person."""
    vouched_by: Literal["code", "entailment", "reviewer"] | None
    """Who confirmed the sentence, if anyone did. Only a graph has a reviewer."""
    suspected: bool
    """True if the verdict is `unsupported` only on a suspicion, which a reviewer may overrule."""


def check_claims(
    text: str,
    sources: Sequence[SourceLike],
    *,
    question: str | None = None,
    entailment: Entailment | None = None,
) -> list[Claim]:
    """Check the numbers, names, quotations and wording of each sentence against its sources.

    Args:
        text: The answer to check, in which `[n]` cites the nth source.
        sources: Strings, `Passage`s, or dicts with a `text` key.
        question: The question that was answered. Its names and numbers need no source.
        entailment: A model that judges paraphrases, such as `LocalEntailment()`.

    Returns:
        A `Claim` for each sentence, except those that claim nothing, such as most headings.

    Raises:
        TypeError: An argument has the wrong type.
        ValueError: The text has over 200,000 characters.
    """
    checker = make_checker(text, sources, question, entailment)
    judged = ((statement, checker.judge(statement)) for statement in checker.statements)
    return [_as_claim(statement.text, judgement) for statement, judgement in judged if judgement]


def make_checker(
    text: str, sources: Sequence[SourceLike], question: str | None, entailment: Entailment | None
) -> Checker:
    if not isinstance(text, str):
        raise TypeError(f"The text to check must be a string, not {type(text).__name__}.")
    if len(text) > MAX_CHARACTERS:
        raise ValueError(f"The text is over {MAX_CHARACTERS:,} characters: check it in parts.")
    if not isinstance(question, str | None):
        raise TypeError(f"question must be a string, not {type(question).__name__}.")
    parsed = [Source.of(n, source) for n, source in enumerate(checked_sources(sources), 1)]
    return Checker(text, parsed, question or "", validate_entailment(entailment))


def validate_entailment(entailment: Entailment | None) -> Entailment | None:
    if entailment is not None and (isinstance(entailment, type) or not callable(entailment)):
        raise TypeError(
            "entailment must be LocalEntailment(), or a function of a claim and a passage, "
            f"not {entailment!r:.60}."
        )
    return entailment


def mark_unsupported(text: str, claims: Sequence[Mapping[str, Any]]) -> str:
    """Return the text with ` [unsupported]` after each sentence that failed the check.

    Args:
        text: The text that was checked.
        claims: The claims that `check_claims` returned for that text, in the same order.

    Raises:
        ValueError: The claims do not follow the sentences of the text.
    """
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


def _as_claim(text: str, judgement: Judgement) -> Claim:
    cited = format_citations(judgement.cites)
    verdict = "unverified"
    if judgement.findings:
        proved_first = sorted(judgement.findings, key=lambda finding: not finding.is_proved)
        verdict, reason = "unsupported", " ".join(finding.reason for finding in proved_first)
    elif judgement.vouched_by == "code":
        verdict, reason = "supported", f"{cited} says so in these words."
    elif judgement.vouched_by == "entailment":
        reason = f"The entailment model finds that it follows from {cited}."
    elif judgement.figures.computed:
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
