"""Rewrite LaTeX and financial shorthand as plain text: "FY21" becomes "FY 2021"."""

import re

_GROUP = r"\{([^{}]*)\}"
_DEEPEST_NESTING = 10
_WITH_ARGUMENTS = [
    (re.compile(rf"\\[dt]?frac\s*{_GROUP}\s*{_GROUP}"), r"((\1) / (\2))"),
    (re.compile(rf"\\sqrt\s*{_GROUP}"), r"((\1) ^ (1 / 2))"),
    (re.compile(rf"\\(?:text|math|boxed|operator)[a-z]*\s*{_GROUP}"), r" \1 "),
    (re.compile(rf"\\(?:begin|end){_GROUP}"), " "),
    (re.compile(rf"\^{_GROUP}"), r" ^ (\1)"),
    (re.compile(rf"_{_GROUP}"), r" \1 "),
]
_SYMBOLS = {"times": " × ", "cdot": " × ", "div": " / ", "approx": " ≈ ", "%": "%", "$": "$"}
_SYMBOL = re.compile(r"\\(times|cdot|div|approx|[%$]|left|right|q?quad|[,;:! ()\[\]\\])|&(?= ?=)")
_MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split()  # noqa: SIM905
_NUMBER = r"\d[\d,]*(?:\.\d+)?"
_SHORTHAND = [
    (
        re.compile(r"\b((?:19|20)\d\d)-(0[1-9]|1[0-2])-([0-3]\d)(?!\d)"),
        lambda date: f"{date[1]} {_MONTHS[int(date[2]) - 1]} {date[3]} ",
    ),
    (
        re.compile(r"\b(?:FY|fy) ?'?(?:(\d{4})|(\d\d))(?!\d)"),
        lambda m: f"FY {m[1] or '20' + m[2]} ",
    ),
    (re.compile(r"\b(?:Q([1-4])(?=\d{4}|\D|$)|([1-4])Q(?![a-z]))"), r"quarter \1\2 "),
    # Contracts give a number twice, as in "ninety (90) days", so the second is dropped.
    (re.compile(r"(?<=[a-z]) \(\d{1,3}\)(?= (?:\w+ )?(?:hour|day|week|month|year)s?\b)"), ""),
    # Accountants write a minus sign as brackets: $(1,577) million, (3.2)%.
    (re.compile(rf"([$€£¥])\s{{0,3}}\( ?({_NUMBER}) ?\)"), r" -\1\2"),
    (re.compile(rf"\( ?({_NUMBER}) ?\)(?= ?%| (?:thousand|million|billion))"), r" -\1"),
]


def normalize_notation(text: str) -> str:
    if "\\" in text or "^{" in text:
        text = _without_latex(text)
    for pattern, plain in _SHORTHAND:
        text = pattern.sub(plain, text)
    return text


def _without_latex(text: str) -> str:
    text = re.sub(r"(?<=\d)(?:\{,\}|,\\!|\\,)(?=\d{3})", ",", text).replace("$$", " ")
    text = _SYMBOL.sub(lambda found: _SYMBOLS.get(found[1], " "), text)
    for _ in range(_DEEPEST_NESTING):
        for pattern, plain in _WITH_ARGUMENTS:
            text = pattern.sub(plain, text)
    return re.sub(r"(?<=\S) {2,}", " ", text)
