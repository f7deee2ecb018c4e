"""Find what a claim alters in a source sentence that it nearly repeats."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from ...text.quantities import are_equal, is_rounded
from ...text.terms import stem
from ...text.units import units_compatible
from ...text.wording import Token, Wording
from ..figures.figure_checker import FigureReport
from ..findings import Finding, Findings, excerpt, proved
from ..sources.source import Source, Sources, closest_sentences
from .alignment import MIN_ALIGNED_SHARE, NEGATION_REACH, align, find_replacements
from .antonyms import find_antonyms, find_pivots
from .entity_swaps import find_swapped_name

_MOST_TIES = 5
_LONGEST_OPPOSITE = 4
# "Not after 7 days" can mean "within 7 days", so adding one of these words excuses a negation.
_LIMITS = "after before within beyond until unless except only over under above below more less"
_LIMITS += " up if when"
_LIMITS += " fewer most least exceed later earlier 后 前 内 外 超 低 高 满 少 多 只 仅 才 除非 须"
_LIMIT_KEYS = frozenset(map(stem, _LIMITS.split()))
# These words come and go with a negation ("some", "no"; 可以, 不得), so they are not aligned.
_HELPERS = "can will may any ever always some with either or is are be 可 能 得 会 予 有 法 以 已"
_HELPER_KEYS = frozenset(map(stem, _HELPERS.split()))
# Two numbers are in the same place if the words at these offsets from them are the same.
_ANCHORS = ((-2, -1), (-1, 1), (1, 2))
_CLAUSE_END = re.compile(r"[,;] |[，；]| (?:and|but|while|whereas) ")


def find_alterations(claim: Wording, cited: Sources, figures: FigureReport) -> list[Finding]:
    """Report a changed number, name, comparison or negation, unless a close sentence agrees."""
    found: list[list[Finding]] = []
    for source, original in closest_sentences(claim, cited, _MOST_TIES):
        said = f"[{source.number}] says {excerpt(original.text)}"
        faults = [*_alterations(claim, original, source, figures)]
        found.append([replace(fault, reason=f"{fault.reason}: {said}.") for fault in faults])
        if not found[-1] or _matches_another_sentence(claim, original, cited):
            return []
    return found[0] if found else []


def _matches_another_sentence(claim: Wording, original: Wording, cited: Sources) -> bool:
    """Return whether the claim only borrows this wording, for another sentence's facts."""
    new = [token for token in claim.tokens if token.key not in original.vocabulary]
    words, numbers = {t.key for t in new if t.is_content}, {t.key for t in new if t.is_number}
    others = (s.vocabulary for source in cited for s in source.sentences)
    return bool(words and numbers) and any(numbers <= keys and words & keys for keys in others)


def _alterations(
    claim: Wording, original: Wording, source: Source, figures: FigureReport
) -> Findings:
    if number := _changed_number(claim, original, figures):
        yield proved(number)
    if name := find_swapped_name(claim, original, source):
        yield Finding(name, is_proved=False, is_about_name=True)
    if reversals := list(_reversals(claim, original)):
        # Two reversals cancel out: "A is over B" means "B is under A".
        if len(reversals) % 2 and claim.keys.count("not") == original.keys.count("not"):
            yield proved(reversals[0])
    elif negation := _changed_negation(claim, original):
        yield proved(negation)


def _changed_number(claim: Wording, original: Wording, figures: FigureReport) -> str | None:
    """Describe a number that the claim has in place of the original's."""
    ours, theirs = ([t for t in w.tokens if t.kind != "unit"] for w in (claim, original))
    masked = [["#" if t.is_number else t.key for t in tokens] for tokens in (ours, theirs)]
    matched = align(*masked)
    if len(matched) < MIN_ALIGNED_SHARE * len(ours) or _repeats_one_clause(claim, original):
        return None
    is_reordered = len(matched) < len(ours)
    pairs = set(matched)
    for at, their_at in matched:
        token, their_token = ours[at], theirs[their_at]
        if not token.is_number or token in figures.settled or are_equal(token, their_token):
            continue
        is_date_reordered = claim.is_date(token) and original.is_date(their_token)
        if token.is_year != their_token.is_year and (is_reordered or is_date_reordered):
            continue
        if is_reordered:
            are_firm = token.kind == their_token.kind == "number"
            is_anchored = any({(at + n, their_at + n) for n in near} <= pairs for near in _ANCHORS)
            is_alike = are_firm and units_compatible(token.unit, their_token.unit)
            is_comparable = is_alike and is_anchored
            if not is_comparable or token in figures.computed or _keeps_neighbour(ours, at, theirs):
                continue
        if token.unit == their_token.unit and is_rounded(claim, token, their_token.value or 0):
            continue
        return f"It has {token.written} in place of {their_token.written}"
    return None


def _repeats_one_clause(claim: Wording, original: Wording) -> bool:
    """Return whether the claim has exactly the numbers of one clause of the original."""
    numbers = [token.key for token in claim.numbers]
    clauses = _CLAUSE_END.split(original.text) if len(numbers) > 1 else []
    by_clause = ([token.key for token in Wording.of(clause).numbers] for clause in clauses)
    return len(clauses) > 1 and numbers in by_clause


def _keeps_neighbour(ours: list[Token], at: int, theirs: list[Token]) -> bool:
    """Return whether a number moved together with a word that says what it counts."""

    def beside(tokens: list[Token], at: int) -> set[str]:
        return {t.key for t in tokens[max(at - 2, 0) : at + 3] if t.kind == "word"}

    places = (n for n, token in enumerate(theirs) if token.amount == ours[at].amount)
    return any(beside(ours, at) & beside(theirs, n) for n in places)


def _reversals(claim: Wording, original: Wording) -> Iterator[str]:
    """Describe each word replaced by its antonym, and a comparison with its sides swapped."""
    for ours, theirs in find_replacements(claim, original) or _single_replacement(claim, original):
        if max(len(ours), len(theirs)) > _LONGEST_OPPOSITE:
            continue
        for width in (0, 1):  # A Chinese word may share a character with its antonym.
            new, old = (
                w.tokens[max(span.start - width, 0) : span.stop + width]
                for w, span in ((claim, ours), (original, theirs))
            )
            if pair := find_antonyms(new, old):
                yield f'It has "{pair[0]}" in place of "{pair[1]}"'
                break
    if _are_sides_swapped(claim, original):
        yield "It turns the comparison round"


def _single_replacement(claim: Wording, original: Wording) -> list[tuple[range, range]]:
    """Find the one word in which two sentences differ, whatever their word order."""
    ours = [at for at, key in enumerate(claim.keys) if key not in original.vocabulary]
    theirs = [at for at, key in enumerate(original.keys) if key not in claim.vocabulary]
    if len(ours) != 1 or len(theirs) != 1 or len(claim.keys) < 3:
        return []
    return [(range(ours[0], ours[0] + 1), range(theirs[0], theirs[0] + 1))]


def _are_sides_swapped(claim: Wording, original: Wording) -> bool:
    sides: list[tuple[set[str], set[str]]] = []
    for wording in (claim, original):
        pivots = find_pivots(wording.keys)
        if len(pivots) != 1:
            return False
        left, right = set(wording.keys[: pivots[0]]), set(wording.keys[pivots[0] + 1 :])
        sides.append(((left - right) & wording.content, (right - left) & wording.content))
    (our_left, our_right), (their_left, their_right) = sides
    is_same_words = len(claim.vocabulary - original.vocabulary) <= 1
    return is_same_words and bool(our_left & their_right and our_right & their_left)


def _changed_negation(claim: Wording, original: Wording) -> str | None:
    """Describe an added or dropped negation.

    The sentences are aligned without their negations, and then the gaps are compared. "Gifts are
    refunded" and "Gifts are not refunded" match at both ends, and only one gap contains a "not".
    """
    ours, theirs = (
        [(at, key) for at, key in enumerate(w.keys) if key != "not" and key not in _HELPER_KEYS]
        for w in (claim, original)
    )
    matched = align([key for _, key in ours], [key for _, key in theirs])
    if not matched or len(matched) < MIN_ALIGNED_SHARE * len(ours):
        return None
    if (claim.vocabulary - original.vocabulary) & _LIMIT_KEYS:
        return None
    # A negation counts only between words that both sentences have: 不贵 may well mean 便宜.
    gaps = [(-1, -1), *matched, (len(ours), len(theirs))]
    added = dropped = 0
    for (left, their_left), (right, their_right) in pairwise(gaps):
        our_gap = _gap_keys(claim, ours, left, right)
        their_gap = _gap_keys(original, theirs, their_left, their_right)
        is_kept = "not" in their_gap[-NEGATION_REACH:] and left >= 0
        skipped = their_right - their_left - 1
        if right - left > 1 and skipped:
            continue
        # A negation does not count in a stretch of the original that the claim leaves out.
        if left < 0 and skipped >= NEGATION_REACH:
            their_gap = _gap_keys(original, theirs, their_right - 1, their_right)
        elif skipped and (right == len(ours) or skipped >= NEGATION_REACH):
            their_gap = []
        added += "not" in our_gap and "not" not in their_gap and not is_kept
        dropped += "not" in their_gap and "not" not in our_gap
    if added == dropped:
        return None
    return "It adds a negation" if added > dropped else "It drops a negation"


def _gap_keys(wording: Wording, kept: list[tuple[int, str]], left: int, right: int) -> list[str]:
    start = kept[left][0] + 1 if left >= 0 else 0
    return wording.keys[start : kept[right][0] if right < len(kept) else None]
