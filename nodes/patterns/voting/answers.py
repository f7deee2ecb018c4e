"""Decides when two answers are the same answer."""

import json
import re
import unicodedata
from decimal import Decimal
from fractions import Fraction
from typing import Any

from ....knowledge.text.numerals import find_numerals, format_decimal
from ....knowledge.text.wording import Wording
from ....models import Section

ASK_FOR_FINAL_ANSWER = Section.rule(
    "How to answer", 'If you reason first, end with "Final answer:" and then the answer alone.'
)

_ASKED_FOR = re.compile(r"(?:\bfinal answer|最终答案)[*_ ]*[:：](?:\*\*|__)?", re.IGNORECASE)
_CUSTOMARY = re.compile(
    r"(?:^\W{0,4}(?:answer\W{0,2}|(?-i:A))[:：]|^####|\banswer is:?(?! not)|答案\s?[是为:：]+)(.+)",
    re.IGNORECASE | re.MULTILINE,
)
_BOXED = re.compile(r"\\boxed\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*)\}")
_LATEX_LAYOUT = re.compile(r"\\(?:left|right|[!,; ()\[\]])")
_LATEX_TEXT = re.compile(r"\\(?:text|textbf|mathrm|mathbf)\{([^{}]*)\}")
_LATEX_SYMBOLS = {r"\pi": "π", r"^\circ": "°", r"^{\circ}": "°", r"\%": "%", r"\$": "$", "{,}": ","}
_LATEX_ROOT = re.compile(r"\\sqrt ?(?:\{(\d+)\}(?!\d)|(\d)(?!\d))")
# Only a fraction of two single terms reads the same with a slash, and not after a whole number.
_TERM = r"\d+|\d*(?:[a-zπ]|√\d+)"
_LATEX_FRACTION = re.compile(rf"(?<!\d)\\frac(?:\{{({_TERM})\}}\{{(\d+|[a-zπ])\}}|(\d)(\d))(?!\w)")
_NUMBER = re.compile(
    r"(?<![\w.,])(?:\d{1,3}(?:,\d{3})+|\d{1,3}(?: \d{3})+|\d+)(?:\.\d+)?(?![.,]?\d)", re.ASCII
)
_ONE_NUMBER = re.compile(r"[-+]?(?:\d{1,30}/[1-9]\d{0,30}|\d{0,30}\.?\d{1,30}(?:e[-+]?\d{1,2})?)")
_SPACE_NOT_BETWEEN_DIGITS = re.compile(r"(?<!\d) | (?!\d)")
_ENDS_IN_ZERO = re.compile(r"\d\.[1-9]\d?0*0(?!\d)")
_LONGEST_SPELT_NUMBER = 60


def strip_reasoning(reply: Any) -> Any:
    """Return what follows "Final answer:", or the whole reply if it has no such marker."""
    if not isinstance(reply, str):
        return reply
    return _ASKED_FOR.split(reply)[-1].strip() or reply


def final_answer(reply: Any) -> Any:
    """Return the answer, whether it is marked as we ask or in a usual way such as `#### 42`."""
    if not isinstance(text := strip_reasoning(reply), str):
        return text
    last_line = text.strip().rpartition("\n")[2]
    for line in reversed(text.splitlines()):
        if boxes := _BOXED.findall(line):
            return ", ".join(dict.fromkeys(box.strip() for box in boxes))
    found = _CUSTOMARY.findall(last_line)
    return found[-1].strip() if found else text


def key_of(reply: Any) -> str:
    """Return a key that ignores an answer's case, spacing, last punctuation and number format."""
    return _key(final_answer(reply))


def _key(answer: Any) -> str:
    if isinstance(answer, dict):
        return json.dumps({name: _key(value) for name, value in answer.items()}, sort_keys=True)
    if isinstance(answer, list):
        return json.dumps([_key(value) for value in answer])
    whole = " ".join(unicodedata.normalize("NFKC", str(answer)).casefold().split())
    text = _without_latex(whole.replace("−", "-"))
    text = text.lstrip("\"'“‘*`$ ").rstrip("\"'”’*`$ .!?,;:。") or whole
    for numeral in find_numerals(text) if len(text) <= _LONGEST_SPELT_NUMBER else ():
        if text[0].isalpha() and (numeral.start, numeral.end) == (0, len(text)):
            text = numeral.value + "%" * numeral.is_percent
            break
    if _may_be_version(str(answer), text):
        return text.replace(" ", "")
    text = _SPACE_NOT_BETWEEN_DIGITS.sub("", _NUMBER.sub(_without_separators, text))
    return str(Fraction(text)) if _ONE_NUMBER.fullmatch(text) else text


def _without_latex(text: str) -> str:
    if "\\" not in text and "{" not in text:
        return text
    text = _LATEX_TEXT.sub(r"\1", _LATEX_LAYOUT.sub("", re.sub(r"\\[dt]frac", r"\\frac", text)))
    for written, symbol in _LATEX_SYMBOLS.items():
        text = text.replace(written, symbol)
    return _LATEX_FRACTION.sub(r"\1\3/\2\4", _LATEX_ROOT.sub(r"√\1\2", text))


def _may_be_version(answer: str, text: str) -> bool:
    """Check whether a trailing zero matters, as in "Python 3.10" but not in "2.50"."""
    if not _ENDS_IN_ZERO.search(text) or len(answer) > _LONGEST_SPELT_NUMBER:
        return False
    numbers = Wording.of(answer).numbers
    is_alone = re.fullmatch(r"[1-9]\d?\.[12]0", text) and not any(n.unit for n in numbers)
    return bool(is_alone) or any(number.is_version for number in numbers)


def _without_separators(found: re.Match[str]) -> str:
    return format_decimal(Decimal(re.sub("[, ]", "", found[0])))
