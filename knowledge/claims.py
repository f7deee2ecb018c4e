"""Check each sentence of a text against the sources that it cites."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import takewhile
from typing import Any

from .citations import CITATION, cited_numbers, without_citations
from .layout import Kind, Sentence, find_sentences
from .passages import Passage
from .sources import Source
from .terms import reading_length
from .verdicts import Verdict, judge, judge_lead_in
from .wording import Wording

MAX_CHARACTERS = 200_000
UNSUPPORTED_MARK = " [unsupported]"
_LONGEST_LEAD_IN = 120
_QUOTED_CONTEXT = 12


def check_claims(
    text: str, sources: Sequence[str | Passage | Mapping[str, Any]]
) -> list[dict[str, Any]]:
    """`{claim, cites, verdict, reason}` for each sentence of the text. `[n]` cites the nth source.

    The verdict is `supported` for a quotation, `unsupported` for a missing or wrong citation or
    a number, name, quotation, URL, negation or comparison that the source does not bear out, and
    `unverified` for a paraphrase.
    A heading or a short lead-in needs no citation, and is listed only if it is `unsupported`.
    """
    if not isinstance(text, str):
        raise TypeError(f"The text to check must be a string, not {type(text).__name__}.")
    if len(text) > MAX_CHARACTERS:
        raise ValueError(f"The text is over {MAX_CHARACTERS:,} characters: check it in parts.")
    if isinstance(sources, str | Mapping | Passage):
        raise TypeError("sources must be a list: put a single source in brackets.")
    known = [Source.of(number, source) for number, source in enumerate(sources, 1)]
    return [
        {"claim": without_citations(sentence.text), "cites": cites}
        | {"verdict": verdict, "reason": reason}
        for sentence, cites, (verdict, reason) in _check(find_sentences(text), known)
    ]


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


def _check(
    sentences: list[Sentence], sources: list[Source]
) -> Iterator[tuple[Sentence, list[int], tuple[Verdict, str]]]:
    own_cites = [_cites(sentence.text, sources) for sentence in sentences]
    from_lead_in: list[int] = []
    for at, (sentence, cites) in enumerate(zip(sentences, own_cites, strict=True)):
        # A lead-in and its list are one sentence, so a citation on either serves both.
        if sentence.is_entry:
            cites = cites or from_lead_in
        else:
            from_lead_in = cites if sentence.introduces else []
        claim = without_citations(sentence.text)
        if not cites and (scope := _scope(sentences, at)):
            cites = sorted(
                {n for below in scope for n in own_cites[below] if 0 < n <= len(sources)}
            )
            if reading_length(claim) <= _LONGEST_LEAD_IN:
                cited = [sources[number - 1] for number in cites] or sources
                if reason := judge_lead_in(claim, cited, sources, len(sentences) - at - 1):
                    yield sentence, cites, ("unsupported", reason)
                continue
        yield sentence, list(cites), _judge_cited(claim, cites, sources, sentence.kind)


def _scope(sentences: list[Sentence], at: int) -> list[int]:
    """The sentences that a heading or a lead-in stands over. Other sentences have none."""
    below = range(at + 1, min(at + 50, len(sentences)))
    if sentences[at].kind == "heading":
        return list(takewhile(lambda n: sentences[n].kind != "heading", below)) or list(below)
    if sentences[at].introduces:
        return list(takewhile(lambda n: sentences[n].is_entry, below)) or list(below[:1])
    return []


def _cites(sentence: str, sources: list[Source]) -> list[int]:
    """The sources cited, less any mark that was only copied from one of the others."""
    marks = [(mark, cited_numbers(mark[0])) for mark in CITATION.finditer(sentence)]
    named = {number for _, numbers in marks for number in numbers if 0 < number <= len(sources)}
    cites: list[int] = []
    for mark, numbers in marks:
        in_context = sentence[max(mark.start() - _QUOTED_CONTEXT, 0) : mark.end()]
        if not any(in_context in sources[other - 1].text for other in named.difference(numbers)):
            cites += numbers
    return list(dict.fromkeys(cites))


def _judge_cited(
    claim: str, cites: list[int], sources: list[Source], kind: Kind
) -> tuple[Verdict, str]:
    if not cites:
        phrase = Wording.of(claim).phrase
        if quoted := next((source for source in sources if phrase in source.phrase), None):
            return "unsupported", f"It has no citation: end it with [{quoted.number}]."
        return "unsupported", "It has no citation: add the [n] of its source, or remove it."
    if missing := [number for number in cites if not 0 < number <= len(sources)]:
        choice = f"[1] to [{len(sources)}]" if len(sources) > 1 else "[1]"
        cure = f"cite only {choice}, or remove the sentence" if sources else "remove the sentence"
        return "unsupported", f"There is no source [{missing[0]}]: {cure}."
    cited = [sources[number - 1] for number in cites]
    return judge(claim, cited, sources, is_title=kind in ("heading", "table header"))
