"""Find a name that a claim substitutes for another, in a sentence that it otherwise repeats."""

import re

from ...text.terms import is_cjk
from ...text.wording import Token, Wording
from ..sources.source import Source
from .alignment import find_replacements
from .entities import are_same_name, is_capitalised, is_common_word, is_sentence_start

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
_Swap = tuple[str, str]  # The claim's name comes first, and the source's second.


def find_swapped_name(claim: Wording, original: Wording, source: Source) -> str | None:
    for ours, theirs in find_replacements(claim, original):
        if is_cjk(claim.keys[ours[0]]):
            pair = _chinese_names(claim, ours, original, theirs)
        else:
            pair = _capitalised_names(claim, ours, original, theirs, source)
        if pair:
            return f"It has {pair[0]} in place of {pair[1]}"
    return None


def _capitalised_names(
    claim: Wording, ours: range, original: Wording, theirs: range, source: Source
) -> _Swap | None:
    new = [claim.tokens[at] for at in ours if _is_name(claim, at, source)]
    old = [original.tokens[at] for at in theirs if _is_name(original, at, source)]
    if not new or not old or len(ours) - len(new) > 1 or are_same_name(new, old):
        return None
    if abs(len(new) - len(old)) > 1:  # The claim may name one of several listed items.
        return None
    if new[0].key in original.vocabulary and not claim.content <= original.content:
        return None  # A paraphrase may move a name.
    if _are_listed(claim, new, old) and _are_listed(original, new, old):
        return None
    # "Nikola" and "Tesla" are one person where the source writes them side by side.
    is_part = f" {new[-1].key} {old[0].key} " in source.whole.phrase
    if is_part or f" {old[-1].key} {new[0].key} " in source.whole.phrase:
        return None
    return " ".join(t.written for t in new), " ".join(t.written for t in old)


def _are_listed(wording: Wording, new: list[Token], old: list[Token]) -> bool:
    """Return whether both names are in one list, where their order does not matter."""
    if not {new[0].key, old[0].key} <= wording.vocabulary:
        return False
    first, last = sorted(wording.keys.index(name[0].key) for name in (new, old))
    return all(is_capitalised(t) or t.key in ("and", "or") for t in wording.tokens[first:last])


def _is_name(wording: Wording, at: int, source: Source) -> bool:
    token = wording.tokens[at]
    if not is_capitalised(token) or not is_sentence_start(wording, at):
        return is_capitalised(token)
    uses = [t for t in source.whole.tokens if t.key == token.key]
    if any(t.written.islower() for t in uses):
        return False
    following = wording.tokens[at + 1 : at + 2]
    if any(t.gap == " " and is_capitalised(t) for t in following):
        return True
    # The first word of "Today, ..." or "Price: ..." is not a name.
    is_aside = any(t.gap.strip("* ") for t in following)
    return not is_aside and not is_common_word(token)


def _chinese_names(claim: Wording, ours: range, original: Wording, theirs: range) -> _Swap | None:
    """Find two names that span the changed characters, and may share a first or last one."""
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
