"""Recognise units of measure in English and Chinese, and convert between them."""

import re
from dataclasses import dataclass
from decimal import Decimal

# Each row gives a dimension, the unit's size within that dimension, and the unit's spellings.
_TABLE = """
    time 0.001 milliseconds? (?-i:ms) 毫秒
    time 1 seconds? secs? 秒钟?
    time 60 minutes? mins? 分钟
    time 3600 hours? hrs? h 个?小时
    time 86400 (?:calendar.)?days? 天 日(?![元圆]) 个?自然日
    time 604800 weeks? 周(?![年岁]) 个?星期
    workdays 1 (?:business|working).days? 个?工作日
    months 1 months? 个月
    months 12 years? yrs? 周?年(?!代) 周?岁
    months 120 decades?
    length 1 millimet(?:er|re)s? mm 毫米
    length 10 centimet(?:er|re)s? cm 厘米
    length 1000 met(?:er|re)s? 米 公尺
    length 1000000 kilomet(?:er|re)s? km 公里 千米
    length 25.4 inch(?:es)? 英寸
    length 304.8 f(?:oo|ee)t ft 英尺
    length 1609344 miles? mi 英里
    mass 0.001 micrograms? mcg μg 微克
    mass 1 milligrams? mg 毫克
    mass 1000 grams? (?-i:g) 克
    mass 1000000 kilo(?:gram)?s? kg 公斤 千克
    mass 1000000000 ton(?:ne)?s? 吨
    mass 453592.37 lbs? 磅
    volume 1 millilit(?:er|re)s? ml 毫升
    volume 1000 lit(?:er|re)s? 升
    data 0.001 bytes? 字节
    data 1.024 kib
    data 1048.576 mib
    data 1073741.824 gib
    data 1 kilobytes? kb
    data 1000 megabytes? mb
    data 1000000 gigabytes? gb
    data 1000000000 terabytes? tb
    share 1 percentage.points? 个?百分点 per.?cent(?:age)? %
    share 0.01 basis.points? 个?基点
    dollars 1 (?:us.)?dollars? usd 美元 美金
    hk-dollars 1 hkd 港[元币]
    euros 1 euros? eur € 欧元
    sterling 1 pounds?.sterling gbp 英镑
    pounds 1 pounds?
    yuan 1 yuan rmb cny 元(?:人民币)? 块钱?
    yen 1 yen jpy 日[元圆]
    celsius 1 °.?c (?:degrees?.)?celsius 摄氏度
    fahrenheit 1 °.?f (?:degrees?.)?fahrenheit 华氏度
"""
# The case of an SI prefix matters: 5 mW is a billionth of 5 MW.
_PREFIXES = [
    ("μ", "micro", "微", -6),
    ("m", "milli", "毫", -3),
    ("", "", "", 0),
    ("[kK]", "kilo", "千", 3),
    ("M", "mega", "兆", 6),
    ("G", "giga", "吉", 9),
    ("T", "tera", "太", 12),
]
_PREFIXED = [
    ("energy", "W[hH]", "watt.?hours?", "瓦时"),
    ("power", "[Ww]", "watts?", "瓦"),
    ("voltage", "V", "volts?", "伏"),
    ("charge", "Ah", "amp(?:ere)?.?hours?", "安时"),
    ("frequency", "H[zZ]", "hertz", "赫兹"),
    ("pressure", "Pa", "pascals?", "帕"),
    ("bit-rate", "bit/s", "bits?.per.second", "比特每秒"),
]
CURRENCIES = frozenset(["dollars", "hk-dollars", "euros", "sterling", "pounds", "yuan", "yen"])


@dataclass(frozen=True)
class Unit:
    measures: str
    size: Decimal

    @property
    def key(self) -> str:
        return f"{self.measures}*{self.size}"

    def quantity(self, value: Decimal) -> tuple[str, Decimal]:
        """Return a form of the value that is equal for "2 weeks" and "14 days"."""
        return self.measures, value * self.size


_ROWS = [line.split() for line in _TABLE.strip().splitlines()] + [
    [measures, f"1e{power}", f"(?-i:{letter}{symbol})", prefix + name, chinese_prefix + chinese]
    for measures, symbol, name, chinese in _PREFIXED
    for letter, prefix, chinese_prefix, power in _PREFIXES
]
_UNITS = [Unit(measures, Decimal(size)) for measures, size, *_ in _ROWS]
_SPELLINGS = "|".join(f"({'|'.join(row[2:])})" for row in _ROWS)
# A unit may wrap to the next line, unless that line starts with a capital.
_AFTER = re.compile(
    rf"(?:[ *_-]{{0,3}}| ?\n(?-i:(?=[a-z%])))(?:{_SPELLINGS})(?!(?<=[a-z])[a-z])", re.IGNORECASE
)
_BEFORE = re.compile(
    r"(?:(hk\$)|(?:us)?(\$)|([€£¥])|\b(usd|eur|gbp|rmb|cny|jpy|hkd))\s{0,3}\Z", re.I
)
_SIGNS = {"$": "usd", "hk$": "hkd", "£": "gbp", "¥": "cny"}
_SECONDS_IN_A_MONTH = 2_629_800
PERCENT = Unit("share", Decimal(1))


def parse_unit(name: str) -> Unit | None:
    found = _AFTER.match(_SIGNS.get(name.lower(), name))
    return _UNITS[found.lastindex - 1] if found and found.lastindex else None


# Writers often use the units of each pair interchangeably.
_INTERCHANGEABLE = [
    {parse_unit(first), parse_unit(second)}
    for first, second in [("days", "working days"), ("pounds", "gbp"), ("pounds", "lb")]
]


def units_compatible(first: Unit | None, second: Unit | None) -> bool:
    """Return whether the units are interchangeable. A missing unit matches any unit."""
    return first is None or second is None or first == second or {first, second} in _INTERCHANGEABLE


def is_share(unit: Unit | None) -> bool:
    return unit is not None and unit.measures == "share"


def unit_factor(unit: Unit | None) -> float:
    """Return the factor that a unit contributes to a calculation: 0.01 for per cent."""
    return float(unit.size) / 100 if unit and is_share(unit) else 1


def convert(value: Decimal, unit: Unit, to: Unit) -> Decimal | None:
    """Convert a value to another unit. Return None if the dimensions differ."""
    match unit.measures, to.measures:
        case first, second if first == second:
            return value * unit.size / to.size
        case "time", "months":
            return value * unit.size / _SECONDS_IN_A_MONTH / to.size
        case "months", "time":
            return value * unit.size * _SECONDS_IN_A_MONTH / to.size
        case "celsius", "fahrenheit":
            return value * 9 / 5 + 32
        case "fahrenheit", "celsius":
            return (value - 32) * 5 / 9
    return None


def find_unit(text: str, start: int, end: int) -> tuple[Unit | None, int, int]:
    """Find the unit of the number at `text[start:end]`, and the span that covers both."""
    if sign := _BEFORE.search(text, max(start - 6, 0), start):
        return parse_unit(sign[sign.lastindex or 0]), sign.start(), end
    if (found := _AFTER.match(text, end)) and found.lastindex:
        return _UNITS[found.lastindex - 1], start, found.end()
    return None, start, end
