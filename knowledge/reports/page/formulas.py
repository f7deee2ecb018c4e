"""Show a calculation that a model wrote in LaTeX as the plain text that the checks read."""

import re

from ...text.notation import normalize_notation

_LATEX = re.compile(r"\\(?:[dt]?frac|text|times|approx|div|cdot|left|sqrt|math[a-z]+)\b|\\[(\[]\s")
_TERM = r"\( ?([^()+*/×\-]*?) ?\)"
# A fraction is read with brackets around both of its parts, which a single term does not need.
_NEEDLESS_BRACKETS = re.compile(rf"(?<=\(){_TERM}(?= /)|(?<=/ ){_TERM}(?=\))")


def plain_formulas(text: str) -> str:
    return tidied(" ".join(normalize_notation(text).split())) if _LATEX.search(text) else text


def tidied(formula: str) -> str:
    return _NEEDLESS_BRACKETS.sub(r"\1\2", formula)
