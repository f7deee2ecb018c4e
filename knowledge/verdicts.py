"""Judge one sentence against the sources that it cites."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import pairwise
from math import inf
from typing import Literal

from .sources import Source
from .sources import address as _address
from .terms import stem
from .wording import Wording, find_urls

Verdict = Literal["supported", "unsupported", "unverified"]

_OTHERWISE_MATCHING = 0.75
_NEGATION_REACH = 3
# "Not after 7 days" can say the same as "within 7 days": where these differ, a "not" may be due.
_LIMITS = "after before within beyond until unless except only over under above below more less"
_LIMITS += " fewer most least exceed later earlier 后 前 内 外 超 低 高 满 少 多 只 仅 才 除非 须"
_LIMIT_KEYS = frozenset(map(stem, _LIMITS.split()))
# These come and go with a negation: 可以 and 不得, "any" and "no".
_HELPERS = "can will may any ever is are be 可 能 得 会 予 有 法"
_HELPER_KEYS = frozenset(map(stem, _HELPERS.split()))


def judge(text: str, cited: Sequence[Source], sources: Sequence[Source]) -> tuple[Verdict, str]:
    """The verdict on a sentence, and the reason for it."""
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
    if reason := _contradiction(claim, originals):
        return "unsupported", reason
    return "unverified", f"It is not a quotation: compare its meaning with {_marks(cited)}."


def judge_lead_in(
    text: str, cited: Sequence[Source], sources: Sequence[Source], points_below: int
) -> str | None:
    """What is wrong with a heading or lead-in, which claims nothing but its numbers and URLs."""
    claim = Wording.of(text)
    return _unknown_url(text, sources) or _unknown_number(claim, cited, sources, points_below)


def _unknown_url(text: str, sources: Sequence[Source]) -> str | None:
    for url in find_urls(text):
        if not any(_address(url) in source.addresses for source in sources):
            return f"The URL {url} is in no source: remove it, or copy the one that a source gives."
    return None


def _unknown_number(
    claim: Wording, cited: Sequence[Source], sources: Sequence[Source], points: float = inf
) -> str | None:
    for token in claim.tokens:
        is_claimed = token.kind == "number" or (token.kind == "tally" and int(token.key) > points)
        if not is_claimed or any(token.key in source.numbers for source in cited):
            continue
        reason = f"The number {token.written} is not in {_marks(cited)}"
        closest = _closest(claim, [(s, sentence) for s in cited for sentence in s.sentences])
        if closest and any(original.is_number for original in closest[0][1].tokens):
            reason += f', which says "{_abridge(closest[0][1].text)}"'
        if holders := [source for source in sources if token.key in source.numbers]:
            return f"{reason}: correct it, or cite {_marks(holders)} if that is what it rests on."
        return f"{reason}: use the source's number, or remove it."
    return None


def _contradiction(claim: Wording, originals: list[tuple[Source, Wording]]) -> str | None:
    """What sets the claim against the sentence that it otherwise repeats."""
    reasons: list[str] = []
    for source, original in _closest(claim, originals):
        fault = _changed_number(claim, original) or _changed_negation(claim, original)
        if fault is None:
            return None
        reasons.append(f'{fault}: [{source.number}] says "{_abridge(original.text)}". Follow it.')
    return reasons[0] if reasons else None


def _closest(
    claim: Wording, originals: list[tuple[Source, Wording]]
) -> list[tuple[Source, Wording]]:
    """The few sentences that tie for most words in common with the claim."""
    words = {token.key for token in claim.tokens if token.kind == "word"}
    shared = [len(words & sentence.vocabulary) for _, sentence in originals]
    most = max(shared, default=0)
    return [pair for pair, count in zip(originals, shared, strict=True) if count == most > 0][:5]


def _changed_number(claim: Wording, original: Wording) -> str | None:
    """A number that the source does hold, but says of something else."""
    ours, theirs = (["#" if t.is_number else t.key for t in w.tokens] for w in (claim, original))
    matched = _align(ours, theirs)
    if len(matched) < _OTHERWISE_MATCHING * len(ours):
        return None
    for at, their_at in matched:
        token, their_token = claim.tokens[at], original.tokens[their_at]
        in_context = " ".join(claim.keys[max(at - 1, 0) : at + 2])
        is_firm = "number" in (token.kind, their_token.kind) or len(matched) == len(ours)
        if token.key != their_token.key and is_firm and f" {in_context} " not in original.phrase:
            return f"It has {token.written} in place of {their_token.written}"
    return None


def _changed_negation(claim: Wording, original: Wording) -> str | None:
    ours, theirs = (
        [(at, key) for at, key in enumerate(w.keys) if key != "not" and key not in _HELPER_KEYS]
        for w in (claim, original)
    )
    matched = _align([key for _, key in ours], [key for _, key in theirs])
    if not matched or len(matched) < _OTHERWISE_MATCHING * len(ours):
        return None
    if (claim.vocabulary - original.vocabulary) & _LIMIT_KEYS:
        return None
    # A negation counts only between words that both sentences have: 不贵 may well mean 便宜.
    gaps = [(-1, -1), *matched, (len(ours), len(theirs))]
    added = dropped = 0
    for (left, their_left), (right, their_right) in pairwise(gaps):
        our_gap = _between(claim, ours, left, right)
        their_gap = _between(original, theirs, their_left, their_right)
        skipped = their_right - their_left - 1
        if right - left > 1 and skipped:
            continue
        # Nor does one count in a stretch of the original that the claim leaves out.
        if left < 0 and skipped >= _NEGATION_REACH:
            their_gap = _between(original, theirs, their_right - 1, their_right)
        elif skipped and (right == len(ours) or skipped >= _NEGATION_REACH):
            their_gap = []
        added += "not" in our_gap and "not" not in their_gap
        dropped += "not" in their_gap and "not" not in our_gap
    if added == dropped:
        return None
    return "It adds a negation" if added > dropped else "It drops a negation"


def _between(wording: Wording, kept: list[tuple[int, str]], left: int, right: int) -> list[str]:
    start = kept[left][0] + 1 if left >= 0 else 0
    return wording.keys[start : kept[right][0] if right < len(kept) else None]


def _align(ours: list[str], theirs: list[str]) -> list[tuple[int, int]]:
    """The positions, in each list, of the keys that both have in the same order."""
    blocks = SequenceMatcher(None, ours, theirs).get_matching_blocks()
    return [(at + step, their_at + step) for at, their_at, size in blocks for step in range(size)]


def _address(url: str) -> str:
    host, _, path = url.split("://", 1)[-1].partition("/")
    return f"{host.lower().removeprefix('www.')}/{path}".rstrip("/")


def _marks(sources: Sequence[Source]) -> str:
    return "".join(f"[{source.number}]" for source in sources) or "any source"


def _abridge(text: str) -> str:
    text = text.rstrip(".。")
    return text if len(text) <= 300 else f"{text[:300]}…"
