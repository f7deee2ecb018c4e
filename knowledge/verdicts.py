"""Judge one sentence against the sources that it cites."""

from collections.abc import Sequence
from math import inf
from typing import Literal

from .changes import find_change
from .names import unknown_name, unknown_quotation
from .quantities import bears_out
from .sources import Source, address, marks
from .wording import Wording, find_urls

Verdict = Literal["supported", "unsupported", "unverified"]

_MOST_TIES = 5
_LONGEST_EXCERPT = 300


def judge(
    text: str, cited: Sequence[Source], sources: Sequence[Source], is_title: bool = False
) -> tuple[Verdict, str]:
    """The verdict on a sentence, and the reason for it. In a title, capitals show no names."""
    claim = Wording.of(text)
    if reason := _unknown_url(text, sources):
        return "unsupported", reason
    originals = [(source, sentence) for source in cited for sentence in source.sentences]
    for source, sentence in originals:
        if claim.phrase == sentence.phrase:
            return "supported", f"[{source.number}] says so in these words."
    if reason := _unknown_number(claim, cited, sources):
        return "unsupported", reason
    for source, sentence in originals:
        # A part of a sentence is not safe if the rest of it holds a negation.
        same_negations = claim.keys.count("not") == sentence.keys.count("not")
        if claim.phrase in sentence.phrase and same_negations:
            return "supported", f"[{source.number}] says so in these words."
    if reason := (
        _contradiction(claim, cited)
        or unknown_quotation(claim, cited)
        or (None if is_title else unknown_name(claim, cited, sources))
    ):
        return "unsupported", reason
    return "unverified", f"It is not a quotation: compare its meaning with {marks(cited)}."


def judge_lead_in(
    text: str, cited: Sequence[Source], sources: Sequence[Source], points_below: int
) -> str | None:
    """What is wrong with a heading or lead-in, which claims nothing but its numbers and URLs."""
    claim = Wording.of(text)
    return _unknown_url(text, sources) or _unknown_number(claim, cited, sources, points_below)


def _unknown_url(text: str, sources: Sequence[Source]) -> str | None:
    for url in find_urls(text):
        if not any(address(url) in source.addresses for source in sources):
            return f"The URL {url} is in no source: remove it, or copy the one that a source gives."
    return None


def _unknown_number(
    claim: Wording, cited: Sequence[Source], sources: Sequence[Source], points: float = inf
) -> str | None:
    for token in claim.tokens:
        is_claimed = token.kind == "number" or (token.kind == "tally" and int(token.key) > points)
        if not is_claimed or any(bears_out(source, claim, token) for source in cited):
            continue
        reason = f"The {'quantity' if token.unit else 'number'} {token.written}"
        reason += f" is not in {marks(cited)}"
        closest = _closest(claim, cited)
        if closest and any(original.is_number for original in closest[0][1].tokens):
            reason += f', which says "{_abridge(closest[0][1].text)}"'
        if holders := [source for source in sources if bears_out(source, claim, token)]:
            return f"{reason}: correct it, or cite {marks(holders)} if that is what it rests on."
        return f"{reason}: use the source's number, or remove it."
    return None


def _contradiction(claim: Wording, cited: Sequence[Source]) -> str | None:
    """What sets the claim against the sentence that it otherwise repeats."""
    reasons: list[str] = []
    for source, original in _closest(claim, cited):
        fault = find_change(claim, original, source)
        if fault is None or _follows_another(claim, original, cited):
            return None
        reasons.append(f'{fault}: [{source.number}] says "{_abridge(original.text)}". Follow it.')
    return reasons[0] if reasons else None


def _follows_another(claim: Wording, original: Wording, cited: Sequence[Source]) -> bool:
    """Whether it borrows the original's wording for another sentence's subject and number."""
    new = [token for token in claim.tokens if token.key not in original.vocabulary]
    words, numbers = {t.key for t in new if t.is_content}, {t.key for t in new if t.is_number}
    others = (s.vocabulary for source in cited for s in source.sentences)
    return bool(words and numbers) and any(numbers <= keys and words & keys for keys in others)


def _closest(claim: Wording, cited: Sequence[Source]) -> list[tuple[Source, Wording]]:
    """The few sentences that tie for most words in common with the claim."""
    originals = [(source, sentence) for source in cited for sentence in source.sentences]
    words = {token.key for token in claim.tokens if token.kind == "word"}
    shared = [len(words & sentence.vocabulary) for _, sentence in originals]
    most = max(shared, default=0)
    tied = [pair for pair, count in zip(originals, shared, strict=True) if count == most > 0]
    return tied[:_MOST_TIES]


def _abridge(text: str) -> str:
    text = text.rstrip(".。")
    return text if len(text) <= _LONGEST_EXCERPT else f"{text[:_LONGEST_EXCERPT]}…"
