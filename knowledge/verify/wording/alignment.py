"""Align a claim with a source sentence that it nearly repeats."""

from difflib import SequenceMatcher
from itertools import pairwise

from ...text.wording import Wording

MIN_ALIGNED_SHARE = 0.75
NEGATION_REACH = 3


def align(ours: list[str], theirs: list[str]) -> list[tuple[int, int]]:
    """Return the pairs of positions at which both lists have the same keys in the same order."""
    blocks = SequenceMatcher(None, ours, theirs).get_matching_blocks()
    return [(at + step, their_at + step) for at, their_at, size in blocks for step in range(size)]


def find_replacements(claim: Wording, original: Wording) -> list[tuple[range, range]]:
    """Return the spans in which the claim replaces words, if it otherwise matches."""
    matched = align(claim.keys, original.keys)
    ends = (len(claim.keys), len(original.keys))
    gaps = [
        (range(left + 1, right), range(their_left + 1, their_right))
        for (left, their_left), (right, their_right) in pairwise([(-1, -1), *matched, ends])
    ]
    replaced = [(ours, theirs) for ours, theirs in gaps if ours and theirs]
    longest = min(max((len(ours) for ours, _ in replaced), default=0), len(matched))
    is_alike = len(matched) >= MIN_ALIGNED_SHARE * (len(claim.keys) - longest)
    if not is_alike or len(matched) < 2:
        return []
    # If the claim omits a long stretch, only the end next to the matching text counts as replaced.
    reach = NEGATION_REACH
    return [
        (ours, theirs[-len(ours) - reach :] if ours.start == 0 else theirs[: len(ours) + reach])
        for ours, theirs in replaced
    ]
