"""Units of measure, however they are spelt, and the quantities that are equal in two of them."""

import re
from dataclasses import dataclass
from decimal import Decimal

# What is measured, the unit's size in the least unit of that kind, and its spellings.
_TABLE = """
    time 1 seconds? secs? 秒钟?
    time 60 minutes? mins? 分钟
    time 3600 hours? hrs? h 个?小时
    time 86400 (?:calendar.)?days? 天 日 个?自然日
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
    mass 1 milligrams? mg 毫克
    mass 1000 grams? g 克
    mass 1000000 kilo(?:gram)?s? kg 公斤 千克
    mass 1000000000 ton(?:ne)?s? 吨
    volume 1 millilit(?:er|re)s? ml 毫升
    volume 1000 lit(?:er|re)s? 升
    data 1 kilobytes? kb
    data 1000 megabytes? mb
    data 1000000 gigabytes? gb
    data 1000000000 terabytes? tb
    share 1 per.?cent(?:age)? %
    dollars 1 (?:us.)?dollars? usd 美元 美金
    euros 1 euros? eur 欧元
    pounds 1 pounds? gbp lbs? 英镑 磅
    yuan 1 yuan rmb cny yen 元(?:人民币)? 块钱? 日元
    celsius 1 °.?c (?:degrees?.)?celsius 摄氏度
    fahrenheit 1 °.?f (?:degrees?.)?fahrenheit 华氏度
"""


@dataclass(frozen=True)
class Unit:
    measures: str
    size: Decimal

    @property
    def key(self) -> str:
        return f"{self.measures}*{self.size}"

    def quantity(self, value: Decimal) -> tuple[str, Decimal]:
        """Equal for "2 weeks" and "14 days"."""
        return self.measures, value * self.size


_ROWS = [line.split() for line in _TABLE.strip().splitlines()]
_UNITS = [Unit(measures, Decimal(size)) for measures, size, *_ in _ROWS]
_SPELLINGS = "|".join(f"({'|'.join(row[2:])})" for row in _ROWS)
_AFTER = re.compile(rf"[ *_-]{{0,3}}(?:{_SPELLINGS})(?!(?<=[a-z])[a-z])")
_BEFORE = re.compile(r"(?:(?:us)?(\$)|([€£¥])|\b(usd|eur|gbp|rmb|cny)) ?$")
_SIGNS = {"$": "usd", "€": "eur", "£": "gbp", "¥": "cny"}
DAYS = {Unit("time", Decimal(86400)), Unit("workdays", Decimal(1))}
PERCENT = Unit("share", Decimal(1))


def unit_around(text: str, start: int, end: int) -> tuple[Unit | None, int, int]:
    """The unit of the number at `text[start:end]`, in lower case text, and the span of both."""
    if sign := _BEFORE.search(text, max(start - 4, 0), start):
        written = sign[sign.lastindex or 0]
        return unit_around(_SIGNS.get(written, written), 0, 0)[0], sign.start(), end
    if (found := _AFTER.match(text, end)) and found.lastindex:
        return _UNITS[found.lastindex - 1], start, found.end()
    return None, start, end
