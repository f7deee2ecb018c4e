"""Find where the sentences of a paragraph end, by the rules of its language."""

import re
from collections.abc import Iterator

from sentencex import get_sentence_boundaries  # pyright: ignore[reportAttributeAccessIssue]

from .languages import detect_language

# sentencex takes quadratic time on long Chinese text, so it is given this many characters at once.
_WINDOW = 2000
_ENOUGH_TO_DETECT = 400
_BY_ENGLISH_RULES = ("en", "ja", "ko", "th", "zh")
# sentencex ends a sentence after these: a German ordinal, and an initial or a title.
_NO_END = re.compile(
    r"(?:\b(?i:am|im|vom|zum|zur|beim|de[mnrs]|das|die|seine[mnrs]?|ihre[mnrs]?) \d{1,3}"
    r"|\b\d\d?(?=\. +(?:Jahrhundert|Jh\b|und \d\d?\.|bis \d\d?\.))"
    r"|(?<![^ .(])(?:[\u0621-\u064a]|[\u0904-\u0939][\u093e-\u094c]?|प्रो))\. +"
)
# sentencex goes on after a Chinese full stop if a digit or a small letter follows it.
_CHINESE_END = re.compile(
    r"“[^“”]{0,500}”|「[^「」]{0,500}」|（[^（）]{0,500}）|《[^《》]{0,100}》"
    r"|(?P<end>(?<!\d)[。！？] *(?=[a-z\d])|(?<=\d)。 *(?=[a-z]|\d{4}年))"
)
# A short run of letters between spaces is usually a name or an item of a list.
_THAI_SPACE = re.compile("(?<=[\u0e01-\u0e4e\\d)]) +(?=[\u0e01-\u0e4e]{12})")
# These words tie a Thai clause to its neighbour: "and", "which", "if", "unless", "such as".
_THAI_LINK = "และ|หรือ|แต่|ซึ่ง|ของ|ว่า|คือ|เช่น|ได้แก่|โดย|กับ|เป็น|จาก|ถึง|เพื่อ|หาก|ถ้า|เว้นแต่|ยกเว้น"
_THAI_CONTINUES = re.compile(f"{_THAI_LINK}|ที่|จะ|จึง|ก็|ได้|มี|ให้|เท่านั้น|เพราะ")
_THAI_UNFINISHED = re.compile(f"(?:{_THAI_LINK}|ที่|ใน|ชื่อ)$")
_SHORTEST_THAI = 100
_SHORTEST_LAST_THAI = 30


def find_sentence_ends(prose: str) -> set[int]:
    """Return the offsets at which sentences end, in prose whose only white space is spaces."""
    ends = _ends_by_rules("en", prose)
    # English rules know the Latin abbreviations that every language borrows, so both must agree.
    if len(ends) > 1:
        language = detect_language(prose[:_ENOUGH_TO_DETECT])
        if language not in _BY_ENGLISH_RULES:
            ends &= _ends_by_rules(language, prose)
            ends -= {found.end() for found in _NO_END.finditer(prose)}
            ends = {end for end in ends if not prose[end : end + 1].islower()}
    ends |= {found.end() for found in _CHINESE_END.finditer(prose) if found["end"]}
    return {*ends, *_thai_ends(prose, sorted(ends)), len(prose)}


def _ends_by_rules(language: str, prose: str) -> set[int]:
    ends: set[int] = set()
    start = 0
    while start < len(prose):
        window = prose[start : start + _WINDOW]
        found = [start + found["end_index"] for found in get_sentence_boundaries(language, window)]
        if start + _WINDOW < len(prose):
            found = found[:-1] or [start + (window.rfind(" ") + 1 or _WINDOW)]
        ends.update(found)
        start = found[-1] if start + _WINDOW < len(prose) else len(prose)
    return ends


def _thai_ends(prose: str, ends: list[int]) -> Iterator[int]:
    """Thai has no full stop. It puts a space after a sentence, but also around names and clauses.

    A sentence that is found here stays whole when it is split again, as a quotation of it must.
    """
    if prose.isascii():
        return
    for start, end in zip([0, *ends], ends, strict=False):
        last = start + len(prose[start:end].rstrip()) - _SHORTEST_LAST_THAI
        for space in _THAI_SPACE.finditer(prose, start, last):
            before = prose[max(space.start() - 10, 0) : space.start()]
            is_tied = _THAI_CONTINUES.match(prose, space.end()) or _THAI_UNFINISHED.search(before)
            if space.start() - start >= _SHORTEST_THAI and not is_tied:
                start = space.end()
                yield start
