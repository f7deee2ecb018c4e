"""What a sentence changes in another that it otherwise repeats."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import pairwise

from ..quantities import are_equal, is_rounded
from ..terms import is_cjk, stem
from ..units import may_be_same
from ..wording import Token, Wording
from .figures import FigureReport
from .findings import Finding, excerpt, proved, suspected
from .names import are_one_name, is_capitalised, is_ordinary, opens
from .opposites import are_opposite, find_pivots
from .periods import is_date
from .sources import Source, closest_sentences

_MOST_TIES = 5
_OTHERWISE_MATCHING = 0.75
_NEGATION_REACH = 3
_LONGEST_OPPOSITE = 4
# "Not after 7 days" can say the same as "within 7 days": where these differ, a "not" may be due.
_LIMITS = "after before within beyond until unless except only over under above below more less"
_LIMITS += " up if when"
_LIMITS += " fewer most least exceed later earlier 后 前 内 外 超 低 高 满 少 多 只 仅 才 除非 须"
_LIMIT_KEYS = frozenset(map(stem, _LIMITS.split()))
# These come and go with a negation: 可以 and 不得, "some" and "no".
_HELPERS = "can will may any ever always some with either or is are be 可 能 得 会 予 有 法 以 已"
_HELPER_KEYS = frozenset(map(stem, _HELPERS.split()))
_SURNAMES = "王李张刘陈杨黄赵吴周徐孙朱胡郭何林罗郑梁谢宋唐韩冯邓曹彭萧蔡潘董袁蒋魏吕丁沈姚卢姜崔谭"
_PLACES = """
    中国 美国 英国 法国 德国 日本 韩国 俄罗斯 印度 意大利 西班牙 加拿大 澳大利亚 巴西 台湾 香港 澳门
    北京 上海 天津 重庆 广州 深圳 南京 杭州 武汉 成都 西安 广东 广西 湖南 湖北 河南 河北 山东 山西
    江苏 浙江 安徽 福建 江西 四川 贵州 云南 陕西 甘肃 青海 辽宁 吉林 黑龙江 海南 西藏 新疆
"""
_CHINESE_NAME = re.compile(
    rf"[{_SURNAMES}]\w{{1,2}}|{'|'.join(_PLACES.split())}"
    r"|\w{2,4}?(?:[省市县镇村州岛]|大学|公司|集团|银行)"
)
_LONGEST_CHINESE_NAME = 6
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
    if name := _changed_name(claim, original, source):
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
    matched = _align(*masked)
    if len(matched) < _OTHERWISE_MATCHING * len(ours):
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


def _changed_name(claim: Wording, original: Wording, source: Source) -> str | None:
    for ours, theirs in _replacements(claim, original):
        if is_cjk(claim.keys[ours[0]]):
            pair = _chinese_names(claim, ours, original, theirs)
        else:
            pair = _capitalised_names(claim, ours, original, theirs, source)
        if pair:
            return f"It has {pair[0]} in place of {pair[1]}"
    return None


def _capitalised_names(
    claim: Wording, ours: range, original: Wording, theirs: range, source: Source
) -> tuple[str, str] | None:
    new = [claim.tokens[at] for at in ours if _is_name(claim, at, source)]
    old = [original.tokens[at] for at in theirs if _is_name(original, at, source)]
    if not new or not old or len(ours) - len(new) > 1 or are_one_name(new, old):
        return None
    if abs(len(new) - len(old)) > 1:  # one of a list, in place of several
        return None
    if new[0].key in original.vocabulary and not claim.content <= original.content:
        return None  # a rewording may move a name
    if _are_listed(claim, new, old) and _are_listed(original, new, old):
        return None
    # "Nikola" and "Tesla" are one person where the source writes them side by side.
    is_part = f" {new[-1].key} {old[0].key} " in source.phrase
    if is_part or f" {old[-1].key} {new[0].key} " in source.phrase:
        return None
    return " ".join(t.written for t in new), " ".join(t.written for t in old)


def _are_listed(wording: Wording, new: list[Token], old: list[Token]) -> bool:
    """Whether both names stand in one list, whose order says nothing."""
    if not {new[0].key, old[0].key} <= wording.vocabulary:
        return False
    first, last = sorted(wording.keys.index(name[0].key) for name in (new, old))
    return all(is_capitalised(t) or t.key in ("and", "or") for t in wording.tokens[first:last])


def _is_name(wording: Wording, at: int, source: Source) -> bool:
    token = wording.tokens[at]
    if not is_capitalised(token) or not opens(wording, at):
        return is_capitalised(token)
    uses = [t for t in source.tokens if t.key == token.key]
    if any(t.written.islower() for t in uses):
        return False
    following = wording.tokens[at + 1 : at + 2]
    if any(t.gap == " " and is_capitalised(t) for t in following):
        return True
    # "Today, ..." and "Price: ..." open with no name.
    is_aside = any(t.gap.strip("* ") for t in following)
    return not is_aside and not is_ordinary(token)


def _chinese_names(
    claim: Wording, ours: range, original: Wording, theirs: range
) -> tuple[str, str] | None:
    """Two names that cover the changed characters, and may share their first or last ones."""
    if max(len(ours), len(theirs)) > _LONGEST_CHINESE_NAME:
        return None
    for before in range(min(ours.start, theirs.start, 1) + 1):
        for after in range(3):
            new = "".join(claim.keys[ours.start - before : ours.stop + after])
            old = "".join(original.keys[theirs.start - before : theirs.stop + after])
            is_listed = new in original.text and old in claim.text and "、" in claim.text
            if _CHINESE_NAME.fullmatch(new) and _CHINESE_NAME.fullmatch(old) and not is_listed:
                return new, old
    return None


def _turned_round(claim: Wording, original: Wording) -> Iterator[str]:
    """Each word that is replaced by its opposite, and a comparison whose sides change places."""
    for ours, theirs in _replacements(claim, original) or _opposed_in_place(claim, original):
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


def _replacements(claim: Wording, original: Wording) -> list[tuple[range, range]]:
    """Where the claim has other words than the original, if most of the rest is the same."""
    matched = _align(claim.keys, original.keys)
    ends = (len(claim.keys), len(original.keys))
    gaps = [
        (range(left + 1, right), range(their_left + 1, their_right))
        for (left, their_left), (right, their_right) in pairwise([(-1, -1), *matched, ends])
    ]
    replaced = [(ours, theirs) for ours, theirs in gaps if ours and theirs]
    longest = min(max((len(ours) for ours, _ in replaced), default=0), len(matched))
    is_alike = len(matched) >= _OTHERWISE_MATCHING * (len(claim.keys) - longest)
    if not is_alike or len(matched) < 2:
        return []
    # Of a long stretch that the claim leaves out, only the end beside it was replaced.
    reach = _NEGATION_REACH
    return [
        (ours, theirs[-len(ours) - reach :] if ours.start == 0 else theirs[: len(ours) + reach])
        for ours, theirs in replaced
    ]


def _changed_negation(claim: Wording, original: Wording) -> str | None:
    """The two are aligned without their negations, and each gap between matches is compared.

    "Gifts are refunded" and "Gifts are not refunded" match at "gifts" and "refunded", and only
    the second has a negation in the gap.
    """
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
        is_kept = "not" in their_gap[-_NEGATION_REACH:] and left >= 0
        skipped = their_right - their_left - 1
        if right - left > 1 and skipped:
            continue
        # Nor does one count in a stretch of the original that the claim leaves out.
        if left < 0 and skipped >= _NEGATION_REACH:
            their_gap = _between(original, theirs, their_right - 1, their_right)
        elif skipped and (right == len(ours) or skipped >= _NEGATION_REACH):
            their_gap = []
        added += "not" in our_gap and "not" not in their_gap and not is_kept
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
