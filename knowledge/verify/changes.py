"""What a sentence changes in another that it otherwise repeats."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from ..text.quantities import are_equal, is_rounded
from ..text.terms import stem
from ..text.units import may_be_same
from ..text.wording import Token, Wording
from .alignment import NEGATION_REACH, OTHERWISE_MATCHING, align, find_replacements
from .figures import FigureReport
from .findings import Finding, excerpt, proved, suspected
from .opposites import are_opposite, find_pivots
from .periods import is_date
from .sources import Source, closest_sentences
from .swapped_names import swapped_name

_MOST_TIES = 5
_LONGEST_OPPOSITE = 4
# "Not after 7 days" can say the same as "within 7 days": where these differ, a "not" may be due.
_LIMITS = "after before within beyond until unless except only over under above below more less"
_LIMITS += " up if when"
_LIMITS += " fewer most least exceed later earlier 后 前 内 外 超 低 高 满 少 多 只 仅 才 除非 须"
_LIMIT_KEYS = frozenset(map(stem, _LIMITS.split()))
# These come and go with a negation: 可以 and 不得, "some" and "no".
_HELPERS = "can will may any ever always some with either or is are be 可 能 得 会 予 有 法 以 已"
_HELPER_KEYS = frozenset(map(stem, _HELPERS.split()))
# Two numbers stand in the same place if the words at these distances from them are the same.
_ANCHORS = ((-2, -1), (-1, 1), (1, 2))
_CLAUSE_END = re.compile(r"[,;] |[，；]| (?:and|but|while|whereas) ")


def find_changes(claim: Wording, cited: Sequence[Source], figures: FigureReport) -> list[Finding]:
    """What sets the claim against each of the sentences that it is closest to.

    `figures` tells which of its numbers have been judged by other means, such as a calculation.
    """
    found: list[list[Finding]] = []
    for source, original in closest_sentences(claim, cited, _MOST_TIES):
        said = f"[{source.number}] says {excerpt(original.text)}"
        faults = [*_changes(claim, original, source, figures)]
        found.append([replace(fault, reason=f"{fault.reason}: {said}.") for fault in faults])
        if not found[-1] or _follows_another(claim, original, cited):
            return []
    return found[0] if found else []


def _follows_another(claim: Wording, original: Wording, cited: Sequence[Source]) -> bool:
    """Whether it borrows the original's wording for another sentence's subject and number."""
    new = [token for token in claim.tokens if token.key not in original.vocabulary]
    words, numbers = {t.key for t in new if t.is_content}, {t.key for t in new if t.is_number}
    others = (s.vocabulary for source in cited for s in source.sentences)
    return bool(words and numbers) and any(numbers <= keys and words & keys for keys in others)


def _changes(
    claim: Wording, original: Wording, source: Source, figures: FigureReport
) -> Iterator[Finding]:
    if number := _changed_number(claim, original, figures):
        yield proved(number)
    if name := swapped_name(claim, original, source):
        yield suspected(name)
    if turned := list(_turned_round(claim, original)):
        # Two turns make the same claim again: "A is over B" is "B is under A".
        if len(turned) % 2 and claim.keys.count("not") == original.keys.count("not"):
            yield proved(turned[0])
    elif negation := _changed_negation(claim, original):
        yield proved(negation)


def _changed_number(claim: Wording, original: Wording, figures: FigureReport) -> str | None:
    """A number that the source does hold, but says of something else."""
    ours, theirs = ([t for t in w.tokens if t.kind != "unit"] for w in (claim, original))
    masked = [["#" if t.is_number else t.key for t in tokens] for tokens in (ours, theirs)]
    matched = align(*masked)
    if len(matched) < OTHERWISE_MATCHING * len(ours):
        return None
    if _repeats_one_clause(claim, original):
        return None
    is_reordered = len(matched) < len(ours)
    pairs = set(matched)
    for at, their_at in matched:
        token, their_token = ours[at], theirs[their_at]
        if not token.is_number or token in figures.settled or are_equal(token, their_token):
            continue
        is_alike = may_be_same(token.unit, their_token.unit)
        is_date_reordered = is_date(claim, token) and is_date(original, their_token)
        if token.is_year != their_token.is_year and (is_reordered or is_date_reordered):
            continue
        if is_reordered and token in figures.computed:
            continue
        if is_reordered and not (is_alike and token.kind == their_token.kind == "number"):
            continue
        if is_reordered and _keeps_neighbour(ours, at, theirs):
            continue
        is_anchored = any({(at + n, their_at + n) for n in near} <= pairs for near in _ANCHORS)
        if is_reordered and not is_anchored:
            continue
        if token.unit == their_token.unit and is_rounded(claim, token, their_token.value or 0):
            continue
        return f"It has {token.written} in place of {their_token.written}"
    return None


def _repeats_one_clause(claim: Wording, original: Wording) -> bool:
    """Whether its numbers are those of one clause, such as the second year's of two."""
    numbers = [token.key for token in claim.tokens if token.is_number]
    clauses = _CLAUSE_END.split(original.text) if len(numbers) > 1 else []
    return len(clauses) > 1 and any(
        numbers == [token.key for token in Wording.of(clause).tokens if token.is_number]
        for clause in clauses
    )


def _keeps_neighbour(ours: list[Token], at: int, theirs: list[Token]) -> bool:
    """Whether a number moved together with a word that says what it counts."""

    def beside(tokens: list[Token], at: int) -> set[str]:
        return {t.key for t in tokens[max(at - 2, 0) : at + 3] if t.kind == "word"}

    places = (n for n, token in enumerate(theirs) if token.amount == ours[at].amount)
    return any(beside(ours, at) & beside(theirs, n) for n in places)


def _turned_round(claim: Wording, original: Wording) -> Iterator[str]:
    """Each word that is replaced by its opposite, and a comparison whose sides change places."""
    for ours, theirs in find_replacements(claim, original) or _opposed_in_place(claim, original):
        if max(len(ours), len(theirs)) > _LONGEST_OPPOSITE:
            continue
        for width in (0, 1):  # a Chinese word may share a character with its opposite
            new, old = (
                w.tokens[max(span.start - width, 0) : span.stop + width]
                for w, span in ((claim, ours), (original, theirs))
            )
            if pair := are_opposite(new, old):
                yield f'It has "{pair[0]}" in place of "{pair[1]}"'
                break
    if _sides_change_places(claim, original):
        yield "It turns the comparison round"


def _opposed_in_place(claim: Wording, original: Wording) -> list[tuple[range, range]]:
    """Where two sentences of the same words but one differ, whatever their order."""
    ours = [at for at, key in enumerate(claim.keys) if key not in original.vocabulary]
    theirs = [at for at, key in enumerate(original.keys) if key not in claim.vocabulary]
    if len(ours) != 1 or len(theirs) != 1 or len(claim.keys) < 3:
        return []
    return [(range(ours[0], ours[0] + 1), range(theirs[0], theirs[0] + 1))]


def _sides_change_places(claim: Wording, original: Wording) -> bool:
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
    """The two are aligned without their negations, and each gap between matches is compared.

    "Gifts are refunded" and "Gifts are not refunded" match at "gifts" and "refunded", and only
    the second has a negation in the gap.
    """
    ours, theirs = (
        [(at, key) for at, key in enumerate(w.keys) if key != "not" and key not in _HELPER_KEYS]
        for w in (claim, original)
    )
    matched = align([key for _, key in ours], [key for _, key in theirs])
    if not matched or len(matched) < OTHERWISE_MATCHING * len(ours):
        return None
    if (claim.vocabulary - original.vocabulary) & _LIMIT_KEYS:
        return None
    # A negation counts only between words that both sentences have: 不贵 may well mean 便宜.
    gaps = [(-1, -1), *matched, (len(ours), len(theirs))]
    added = dropped = 0
    for (left, their_left), (right, their_right) in pairwise(gaps):
        our_gap = _between(claim, ours, left, right)
        their_gap = _between(original, theirs, their_left, their_right)
        is_kept = "not" in their_gap[-NEGATION_REACH:] and left >= 0
        skipped = their_right - their_left - 1
        if right - left > 1 and skipped:
            continue
        # Nor does one count in a stretch of the original that the claim leaves out.
        if left < 0 and skipped >= NEGATION_REACH:
            their_gap = _between(original, theirs, their_right - 1, their_right)
        elif skipped and (right == len(ours) or skipped >= NEGATION_REACH):
            their_gap = []
        added += "not" in our_gap and "not" not in their_gap and not is_kept
        dropped += "not" in their_gap and "not" not in our_gap
    if added == dropped:
        return None
    return "It adds a negation" if added > dropped else "It drops a negation"


def _between(wording: Wording, kept: list[tuple[int, str]], left: int, right: int) -> list[str]:
    start = kept[left][0] + 1 if left >= 0 else 0
    return wording.keys[start : kept[right][0] if right < len(kept) else None]
