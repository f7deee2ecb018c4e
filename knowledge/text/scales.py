"""Parse the line that gives a table's scale, such as "(in thousands)", "£m" or "单位：万元"."""

import re
from dataclasses import dataclass

from .units import Unit, parse_unit

_POWERS = {"thousand": 3, "million": 6, "billion": 9, "k": 3, "m": 6, "b": 9, "0": 3}
_POWERS |= {"千": 3, "万": 4, "百万": 6, "亿": 8}
_MONEY = r"(?:[$€£¥]|\b(?:usd|eur|gbp|rmb|cny|dollars|euros))"
_WORD = "thousand|million|billion"
_SCALE = re.compile(
    rf"(?:\bin |\( ?|{_MONEY} ?|^ *)({_WORD})s?\b(?! of (?!{_MONEY}|u\.?s\b|shares|yuan|yen))"
    rf"|{_MONEY} ?(?:(k|m|b)[mn]?\b|'?(0)00s?\b)|[('](0)00s?\b"
    r"|(?:单位:? ?|\(|人民币)(?:人民币)?(千|万|百万|亿)",
    re.IGNORECASE,
)
_CURRENCY = re.compile(rf"{_MONEY}|[美港欧日]?元", re.IGNORECASE)
_NAMES = {3: "thousands", 4: "万", 6: "millions", 8: "亿", 9: "billions"}


@dataclass(frozen=True)
class Scale:
    powers: tuple[int, ...] = ()  # "In millions, except shares in thousands" gives (6, 3).
    currency: Unit | None = None
    has_exceptions: bool = False

    def __bool__(self) -> bool:
        return bool(self.powers)

    def __str__(self) -> str:
        return _NAMES[self.powers[0]]


def parse_scale(line: str) -> Scale:
    named = (found[found.lastindex or 0].lower() for found in _SCALE.finditer(line))
    powers = tuple(dict.fromkeys(_POWERS[name] for name in named))
    if not powers:
        return Scale()
    currency = _CURRENCY.search(line)
    has_exceptions = re.search("except|除", line, re.IGNORECASE) is not None
    return Scale(powers, parse_unit(currency[0]) if currency else None, has_exceptions)
