"""Recognise antonyms and comparisons, whose change reverses the meaning of a sentence."""

import re
from collections.abc import Sequence

from ...text.terms import stem
from ...text.wording import Tokens

# On each line, the words before the bar are opposite to those after it.
_ANTONYMS = """
    more greater higher larger bigger longer over above exceed beyond 高 多 大 长 超 上 | \
    less fewer lower smaller shorter under below within 低 少 小 短 下 内
    most highest largest biggest greatest longest maximum 至多 | \
    least fewest lowest smallest shortest minimum 至少
    increase rise rose risen grow grew raise gain 增 升 涨 | \
    decrease fall fell fallen decline drop reduce shrink shrank 减 降 跌
    before earlier prior 前 早 | after later 后 晚
    within | after outside
    high large 高 | low small 低
    faster quicker 快 | slower 慢
    better best | worse worst
    older oldest | younger youngest newer newest
    stronger strongest 强 | weaker weakest 弱
    heavier 重 | lighter 轻
    warmer hotter | colder cooler
    majority | minority
    positive | negative
    > ≥ | < ≤
"""
_SIDES = [
    [frozenset(map(stem, side.split())) for side in line.split("|")]
    for line in _ANTONYMS.strip().splitlines()
]
_NEGATING_PREFIX = re.compile("un|in|im|il|ir|dis")
_SHORTEST_NEGATED = 5
_RELATIONS = frozenset(["than", "比", "于"])
_COMPARING = frozenset().union(*(side for sides in _SIDES for side in sides))


def find_antonyms(ours: Tokens, theirs: Tokens) -> tuple[str, str] | None:
    """Return a word from each list, as written, such that the two are antonyms."""
    for new in ours:
        for old in theirs:
            is_opposed = _are_antonyms(new.key, old.key) or _are_antonyms(old.key, new.key)
            if is_opposed and all(token.key != new.key for token in theirs):
                return new.written, old.written
    return None


def find_pivots(keys: Sequence[str]) -> list[int]:
    """Return the positions of the words that split a comparison in two: "than", 比, 高于."""
    return [
        at
        for at, key in enumerate(keys)
        if key in _RELATIONS and (key != "于" or keys[at - 1] in _COMPARING)
    ]


def _are_antonyms(first: str, second: str) -> bool:
    if len(second) >= _SHORTEST_NEGATED and first.endswith(second):
        return _NEGATING_PREFIX.fullmatch(first.removesuffix(second)) is not None
    return any(first in up and second in down for up, down in _SIDES)
