"""Find numbers in lower-cased text, whether in digits, English words or Chinese characters."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from text_to_num import alpha2digit

_SCALES = {"hundred": 2, "thousand": 3, "million": 6, "billion": 9, "trillion": 12}
_SCALES |= {"百": 2, "千": 3, "万": 4, "萬": 4, "亿": 8, "億": 8, "mn": 6, "bn": 9, "tn": 12}
_SCALES_IN_OTHER_LANGUAGES = {
    3: "tausend тыс тысяч тысячи тысяча ألف آلاف हजार",
    5: "लाख แสน",
    6: "millionen mio millón millones millions milione milioni miljoen milhão milhões млн миллион "
    "миллиона миллионов مليون ملايين मिलियन ล้าน",
    7: "करोड़",
    9: "milliarde milliarden mrd milliard milliards miliardo miliardi miljard bilhão bilhões млрд "
    "миллиард миллиарда миллиардов مليار مليارات अरब बिलियन พันล้าน",
    12: "billionen billón billones",
}
_OTHER_SCALES = {
    word: power for power, words in _SCALES_IN_OTHER_LANGUAGES.items() for word in words.split()
} | {"mil millones": 9}
_SCALES |= _OTHER_SCALES
_OTHER_SCALE = rf"(?:{'|'.join(_OTHER_SCALES)})(?![a-zа-я\u0621-\u064a\u0900-\u0963])"
_SCALE = (
    f"{_OTHER_SCALE}|hundred|thousand|million|billion|trillion|[mbt]n(?![a-z])"
    "|[百千万萬亿億](?![分克米瓦卡伏帕赫])"
)
# A letter is a scale only on a sum of money: "3M" is a company, and "5m" a length.
_LETTER_SCALES = {"k": 3, "m": 6, "mm": 6, "b": 9, "t": 12}
_LETTER_SCALE = re.compile(r" ?(mm|[kmbt])(?![a-z])")
_CURRENCY_BEFORE = re.compile(r"(?:[$€£¥]|usd|eur|gbp|rmb) ?\Z")
# Much of Europe separates thousands with dots and decimals with a comma: 1.234,56 and 3,5 %.
_DOTTED_THOUSANDS = (
    r"[1-9]\d{0,2}(?:(?:\.\d{3}){1,5},\d{1,2}|(?:\.\d{3}){2,5}|\.000|\.\d{3}(?= ?(?:€|eur)))"
    rf"(?![\d%]|\.\d| ?(?:{_SCALE}))"
    rf"|(?<!\d,)\d{{1,9}},\d\d?(?= ?(?:€|eur|%|prozent|million|{_OTHER_SCALE}))"
    r"|(?:(?<=\| )|(?<=\| [-(])|\A|(?<=\A-))\d{1,9},\d\d?(?=\)? \||\Z)"  # It fills a table's cell.
)
_ORDINAL = (
    "first|second|third|fifth|eighth|ninth|twelfth|(?:four|six|seven|ten|eleven)th"
    "|(?:thir|four|fif|six|seven|eigh|nine)teenth|(?:twen|thir|for|fif|six|seven|eigh|nine)tieth"
)
_CARDINAL = (
    "zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve"
    "|(?:thir|four|fif|six|seven|eigh|nine)teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty"
    "|hundred|thousand|million|billion"
)
_ENGLISH = rf"(?:{_CARDINAL}|{_ORDINAL})(?![a-z])"
_HAN = "[零〇一二两兩三四五六七八九十廿百千万萬亿億壹贰叁肆伍陆柒捌玖拾佰仟]"
_NUMBER = re.compile(
    r"(?P<percent>百分之)?(?:"
    rf"(?:(?P<dotted>{_DOTTED_THOUSANDS})"
    rf"|(?P<digits>\d{{1,40}}(?:,\d{{3}}(?!\d)){{0,12}}(?:\.\d{{1,40}}){{0,9}}))"
    r"(?:(?: ?[×x*] ?10 ?\^ ?(?P<bracket>\()?|e(?=[-+]))"
    r"(?P<exponent>[-+−]?\d\d?)(?!\d)(?(bracket)\))"
    rf"|(?:st|nd|rd|th)(?![a-z])|(?P<scale>(?:\s{{0,2}}(?:{_SCALE})){{1,2}}))?"
    rf"|(?<![a-z])(?P<english>{_ENGLISH}(?:(?:[ -]| and | point ){_ENGLISH}){{0,12}})"
    rf"|(?P<chinese>{_HAN}{{1,24}}(?:点[零一二三四五六七八九]{{1,12}}(?![十刻]))?))"
)
_MEASURE = re.compile(
    r"[ -]?(?:(?:business |working )?(?:minute|hour|day|week|month|year|dollar|euro)|per ?cent|%"
    r"|天|日|周|星期|个?(?:月|小时|星期|工作日)|年|分钟|秒|元|块|美元|岁|倍|折)"
)
_COUNTER = re.compile("[个次名位人门节章课项条份张件种本台家场届级号层米]|公[里斤]|分(?![之钟])")
_WRITERS_NUMBERING = re.compile(
    r"(?:\b(?:step|source|document|passage|quarter) |来源 ?|资料 ?|步骤 ?)\Z"
)
_PRECISION = re.compile(r"[ -]?(?:decimal|significant|位小数)")
_WRITERS_POINTS = re.compile(
    r" ?(?:(?:key|main) )?(?:conditions|requirements|criteria|things|steps|rules)"
    r"| (?:key|main) points"
    r"|[个项条大]?(?:关键|主要)?(?:条件|要求|要点|方面|步骤)|点(?=:)"
)


# A loose number may be a turn of phrase ("one of them", 一般). A tally may be the writer counting
# their own points ("two conditions").
NumberKind = Literal["number", "loose number", "tally"]


@dataclass(frozen=True)
class Numeral:
    start: int
    end: int
    value: str  # This is in plain digits with the scale applied. A version (1.2.3) is as written.
    is_percent: bool
    kind: NumberKind
    digits: str = ""  # These are as written, without separators. A number in words has none.
    scale: int = 0  # This power of ten follows the digits: 6 for "million".


def find_numerals(text: str) -> Iterator[Numeral]:
    for found in _NUMBER.finditer(text):
        if found["english"] or found["chinese"]:
            for value in _spelt_values(found):
                yield Numeral(*found.span(), value, bool(found["percent"]), _kind(found, value))
        else:
            yield _parse_digits(found)


def _parse_digits(found: re.Match[str]) -> Numeral:
    text, (start, end) = found.string, found.span()
    if found["dotted"]:
        digits = found["dotted"].replace(".", "").replace(",", ".")
    else:
        digits = found["digits"].replace(",", "")
    scale = sum(_SCALES[word] for word in re.findall(_SCALE, found["scale"] or ""))
    scale += int((found["exponent"] or "0").replace("−", "-"))
    letter = None if scale else _LETTER_SCALE.match(text, end)
    if letter and _CURRENCY_BEFORE.search(text, max(start - 4, 0), start):
        scale, end = _LETTER_SCALES[letter[1]], letter.end()
    is_version = digits.count(".") > 1
    value = digits if is_version else format_decimal(Decimal(f"{digits}e{scale}"))
    return Numeral(start, end, value, bool(found["percent"]), _kind(found, value), digits, scale)


def _spelt_values(found: re.Match[str]) -> list[str]:
    if found["chinese"]:
        return _chinese_values(found["chinese"], bool(found["percent"]))
    in_digits = alpha2digit(found["english"].replace("-", " "), "en", threshold=0)
    return [format_decimal(Decimal(number)) for number in re.findall(r"\d+(?:\.\d+)?", in_digits)]


def _chinese_values(written: str, is_percent: bool) -> list[str]:
    from cn2an import cn2an

    written = written.translate(str.maketrans("兩萬億", "两万亿"))
    if is_percent and written == "百":
        return ["100"]
    # 两三天 is "two or three days", not twenty-three.
    parts = written if re.fullmatch("[一二两三四五六七八九]{2}", written) else [written]
    try:
        return [format_decimal(Decimal(str(cn2an(part, "smart")))) for part in parts]
    except (ValueError, LookupError):  # The characters form a word, such as 千万 or 百姓.
        return []


def format_decimal(number: Decimal) -> str:
    written = f"{number:f}"
    return written.rstrip("0").rstrip(".") if "." in written else written


def _kind(found: re.Match[str], value: str) -> NumberKind:
    if value in ("2", "3", "4", "5") and _WRITERS_POINTS.match(found.string, found.end()):
        return "tally"
    return "number" if found["percent"] or _is_factual(found, value) else "loose number"


def _is_factual(found: re.Match[str], value: str) -> bool:
    """Return whether a number states a fact, unlike those in "one of them" and "step 2"."""
    text, written, end = found.string, found[0], found.end()
    before = text[max(found.start() - 5, 0) : found.start()]
    if _MEASURE.match(text, end):
        return not before.endswith(("同", "统", "这", "那", "每"))
    if _WRITERS_NUMBERING.search(text, max(found.start() - 10, 0), found.start()):
        return False
    if _PRECISION.match(text, end) or (written == "00" and before.endswith(":")):
        return False
    if before.endswith("第") and text.startswith("步", end):
        return False
    if found["english"]:
        if written in _SCALES:  # "A million" is a number, but "$ million" is a unit.
            return before.endswith(" a ") or before == "a "
        return written not in ("one", "first", "second", "third")
    if found["chinese"]:
        is_counted = _COUNTER.match(text, end) and value != "1" and written + text[end] != "十分"
        is_compound = len(written) > 1 and len(value) > 1 and written[0] not in "万千百"
        return bool(is_counted or is_compound)
    return True
